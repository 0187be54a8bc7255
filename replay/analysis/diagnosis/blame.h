#pragma once
#include <array>
#include <cstdint>
#include <string_view>

#include "replay/analysis/diagnosis/suspects.h"

namespace ampflow::analysis {

enum Cause : std::uint8_t { kConcurrency, kCpuShortage, kSkew, kLocks, kLoads, kFailure, kCauses };
inline constexpr auto kCauseNames =
    std::to_array<std::string_view>({"concurrency", "cpu", "skew", "locks", "loads", "failure"});

// The AWT time that one cause accounts for.
struct Charge {
  double weight = 0;
  double tipped_s = 0;  // the time in which the queue would have fitted in its AWTs
  Suspects culprits;
  Votes places;  // for skew the AMP, for CPU the Resource, for a failure its index in System::faults
  Votes tables;
};

// Why AWTs were held on saturated AMPs. Weights are in seconds of saturation, times AWTs.
struct Blame {
  double seen_s = 0;
  unsigned waiting_types = 0;
  Suspects holders;
  std::array<Charge, kCauses> charges{};
  double speed_weight = 0;  // over the weight of kCpuShortage, the mean speed of the slowed

  void add(const Blame& more) {
    seen_s += more.seen_s;
    waiting_types |= more.waiting_types;
    speed_weight += more.speed_weight;
    holders.add(more.holders);
    for (int cause = 0; cause < kCauses; ++cause) {
      charges[cause].weight += more.charges[cause].weight;
      charges[cause].tipped_s += more.charges[cause].tipped_s;
      charges[cause].culprits.add(more.charges[cause].culprits);
      charges[cause].places.add(more.charges[cause].places);
      charges[cause].tables.add(more.charges[cause].tables);
    }
  }

  void shrink_to(std::size_t requests) {
    holders.shrink_to(requests);
    for (Charge& charge : charges) charge.culprits.shrink_to(requests);
  }
};

}  // namespace ampflow::analysis
