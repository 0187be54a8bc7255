#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace ampflow::test {

// A trace in which AWTs run out for one known reason, among innocent work.
struct Planted {
  std::string name;
  std::string cause;
  std::string trace;
  std::string settings;  // as options
  // The workload "guilty" is the culprit unless the cause is a failure. These are empty if they do not apply.
  std::string request{};
  std::string evidence{};  // JSON that the diagnosis's evidence must contain
};

// Each of the six causes in several ways, with sizes, times and places drawn from the seed.
std::vector<Planted> plant_causes(std::uint64_t seed);

}  // namespace ampflow::test
