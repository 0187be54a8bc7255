#pragma once
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "replay/report/summary.h"

// What a summary says of faults, of the nodes' resources, and of the moves of tables.
namespace ampflow::report {

// Each is that of the worst node in its worst period.
struct NodePeaks {
  struct Memory {
    double free_mb = 0;
    int node = 0;
    int nodes_low = 0;
    int nodes_critical = 0;
  };

  NodePeaks(const System& system, const analysis::Score& of_replay);

  std::array<double, kResources> busy{};  // from 0 to 1
  std::array<double, kResources> mb_per_s{};
  std::optional<Memory> memory;
};

// Such as "AMP 3".
std::string part_name(const Fault& fault);
// Between the first arrival and the last response.
Nanos stopped_ns(const Outcome& outcome);

// These add paragraphs, if there is something to say.
void remark_on_outages(const Summary& summary, std::vector<std::string>& remarks);
void remark_on_nodes_and_moves(const Summary& summary, std::vector<std::string>& remarks);
// Settings that had no effect, or not the one that may be expected.
std::vector<std::string> condition_notes(const Summary& summary);

}  // namespace ampflow::report
