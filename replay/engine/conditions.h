#pragma once
#include <algorithm>
#include <vector>

#include "core/results.h"
#include "hashmap/outages.h"
#include "replay/engine/dispatcher.h"
#include "replay/engine/periods.h"
#include "replay/engine/rounds.h"

namespace ampflow::engine {

// What changes with the clock and not with the work: the windows of the day, and the faults.
class Conditions {
 public:
  struct Parts {
    Crew& crew;
    Bynet& bynet;
    StepTraffic& traffic;
    Rounds& rounds;
    Periods& periods;
    Dispatcher& dispatcher;
  };

  Conditions(const System& system, const hashmap::Outages& outages, const Parts& parts);

  [[nodiscard]] Nanos next_change_ns() const {
    return std::min(next_fault_change_ns_, next_window_change_ns_);
  }
  // For the first arrival's time, and then for each next_change_ns(), before all else at that instant.
  void change(Nanos now_ns);
  // For a system that is empty until then. The windows are then brought up to date in one change.
  void skip_windows_before(Nanos at_ns) { next_window_change_ns_ = std::max(next_window_change_ns_, at_ns); }
  // For when a group has woken or fallen asleep.
  void reshare(Nanos now_ns);

  // Some AMP that has missed writes is yet to come back.
  [[nodiscard]] bool catch_up_to_come() const;
  [[nodiscard]] const std::vector<Stop>& stops() const { return stops_; }

 private:
  [[nodiscard]] bool is_stopped() const { return !stops_.empty() && stops_.back().until_ns == kNever; }
  void stop(Stop::Cause cause, Nanos now_ns);

  const System& system_;
  const hashmap::Outages& outages_;
  Parts parts_;
  std::vector<bool> down_for_good_;  // by AMP
  hashmap::Health health_;
  const Regime* regime_ = nullptr;
  Nanos next_fault_change_ns_ = kNever;
  Nanos next_window_change_ns_ = kNever;
  std::vector<Stop> stops_;
};

}  // namespace ampflow::engine
