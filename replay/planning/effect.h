#pragma once
#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "replay/planning/json.h"

namespace ampflow::planning {

// Where the time of some requests went, summed over them.
struct TimeSpent {
  TimeSpent() = default;
  // Of a `result`, or of one of its workloads.
  explicit TimeSpent(const Json& scored);

  [[nodiscard]] double waiting_s() const { return inside_s + outside_s; }
  // The packs of a TPump job wait side by side, and so for longer in all than the job takes.
  [[nodiscard]] double removable_s() const { return std::min(waiting_s(), turnaround_s); }

  double turnaround_s = 0;  // from arrival in the trace to the answer
  double inside_s = 0;      // waiting for AWTs, gates, locks or a restart
  double outside_s = 0;     // waiting in the delay queue, or for the session
  double awt_s = 0;         // of inside_s: AWTs and gates
  double lock_s = 0;
  double delay_s = 0;  // of outside_s
  double p95_s = 0;
};

// What a change did, measured against the run without it.
struct Effect {
  // From the best to the worst. The first four are recommended.
  enum Kind : std::uint8_t {
    kRestores,
    kHelps,
    kProtects,
    kMeetsGoals,
    kMovesTheWait,
    kNone,
    kHarms,
    kLosesRequests
  };

  struct Workload {
    std::string name;
    TimeSpent before;
    TimeSpent after;

    // In its turnaround, as a share of it.
    [[nodiscard]] double change() const { return after.turnaround_s / before.turnaround_s - 1; }
  };

  // `by_waiting` is false where nothing waited, and only the turnaround can improve.
  Effect(const Json& result_before, const Json& result_after, bool by_waiting);

  [[nodiscard]] bool recommended() const { return kind <= kMeetsGoals; }
  [[nodiscard]] const char* name() const;
  // Of the waiting. A run that lost requests is no measure, so after one it is of the remedy's own
  // turnaround.
  [[nodiscard]] double left_share() const {
    return kind == kRestores && after.turnaround_s > 0 ? after.removable_s() / after.turnaround_s
                                                       : 1 - removed_share;
  }

  Kind kind = kNone;
  // Of the waiting. It never counts more than the turnaround fell, so a wait that has only moved counts as 0.
  double removed_share = 0;
  std::int64_t restored_requests = 0;  // fewer failed or rejected
  TimeSpent before;
  TimeSpent after;
  std::vector<Workload> gainers;  // the most first
  std::vector<Workload> payers;
};

// Those that failed or were rejected.
std::int64_t lost_requests(const Json& result);

}  // namespace ampflow::planning
