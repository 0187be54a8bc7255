#pragma once
#include <string>
#include <vector>

#include "replay/suite/timing.h"

namespace ampflow::suite {

// What `ampflow bench` prints.
struct Scores {
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;

  std::string release;
  std::string simd;
  const numa::Topology& topology;
  std::vector<Timing> timings;
};

}  // namespace ampflow::suite
