#pragma once
#include <array>
#include <span>
#include <vector>

#include "traces/log/calibration/timeline.h"

namespace ampflow::traces {

// AWTs on the one AMP that stands for the system, as averages over a run's time.
struct AwtUse {
  double new_work = 0;  // Work00, or Work08
  double all = 0;
  bool queues = false;  // false for a run that keeps to other AMPs, which have room
};

// AWTs in use on that AMP, or asked of it.
class AwtPool {
 public:
  explicit AwtPool(const LoggedSystem& system) : system_(system) {}

  void add(const AwtUse& use, bool expedited, double sign = 1) {
    new_work_[expedited ? 1 : 0] += sign * use.new_work;
    all_[expedited ? 1 : 0] += sign * use.all;
  }
  // Of the tightest limit on that sort of work, the share that is taken with `more`.
  [[nodiscard]] double fullness(bool expedited, const AwtUse& more = {}) const {
    const double by_type = (new_work_[expedited ? 1 : 0] + more.new_work) / system_.new_work_limit;
    const double past_reserve = all_[1] - system_.expedited_reserve;
    if (expedited && past_reserve + more.all <= 0) return by_type;
    return std::max(by_type, (all_[0] + std::max(0.0, past_reserve) + more.new_work) / pool_size());
  }

 private:
  // Receivers have a reserve, which new work cannot take.
  [[nodiscard]] double pool_size() const {
    constexpr double kReserve = 3;
    return system_.pool_awts - kReserve + std::min(kReserve, all_[0] - new_work_[0]);
  }

  const LoggedSystem& system_;
  std::array<double, 2> new_work_{};
  std::array<double, 2> all_{};
};

// What the runs ask of the AWTs, waiting or not. An all-AMP step ends with its slowest AMP, so they are
// counted on the AMP with the most work; where the log does not name AMPs, on an average one.
struct AwtLoad {
  // Sets each run's met_queue.
  AwtLoad(std::span<Run> runs, const Timeline& timeline, const LoggedSystem& system);

  // Whether it certainly had its AWTs from the first.
  [[nodiscard]] bool never_waited(std::size_t run) const { return quiet[run]; }

  std::vector<AwtUse> uses;  // by run
  std::vector<bool> quiet;
  double fullness_peak = 0;
  double excess_s = 0;  // new work beyond the limits, over time
};

// From this share of a limit on, some AMP may be at it.
inline constexpr double kNearlyFull = 0.9;

}  // namespace ampflow::traces
