#pragma once
#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/management.h"
#include "traces/log/records.h"

namespace ampflow::traces {

inline constexpr double kForever = std::numeric_limits<double>::infinity();

// The system that a log came from, as far as it shapes the demands.
struct LoggedSystem {
  int all_amps = 1;  // a request with this many ran on all
  double amps_per_node = 1;
  double cores = kForever;  // of all nodes
  double cpu_speed = 1;
  Nanos latency_ns = 0;
  int new_work_limit = 0;
  int pool_awts = 0;  // the most that ordinary work holds on an AMP
  int expedited_reserve = 0;
  int queue_limit = 0;
  double awts_per_request = 1;  // of an all-AMP request whose own are not logged
  Nanos origin_ns = 0;          // the log's time at the trace's 0
  std::vector<WorkloadRules> workloads{};
  bool workloads_logged = false;
};

// A quantity that is known only roughly.
struct Estimate {
  double low = 0;
  double likely = 0;
  double high = kForever;

  [[nodiscard]] bool known() const { return high < kForever; }
  // Its usual error, as a share of it.
  [[nodiscard]] double doubt() const {
    return known() && low > 0 ? std::min(1.0, 0.01 + (high / low - 1) / 8) : 1;
  }
  [[nodiscard]] Estimate times(double factor) const { return {low * factor, likely * factor, high * factor}; }
};

// What calibration finds for one LoggedWork.
struct Shape {
  float demand_share = 1;  // of its logged time, what it would need alone
  float even_share = 1;    // of that, what every AMP needs; the rest is on the busiest
  float held_share = 1;    // of that, the time in which it holds any AWT
  float awts = 1;          // on each of its AMPs, on average
  float working_awts = 1;  // those that are not receivers
};

// The waits that a run is known to have been free of.
enum class Quiet : std::uint8_t { kOfNone, kOfAwts, kOfAll };

// A LoggedWork as calibration sees it. Times are seconds, and leave out its messages.
struct Run {
  double from_s = 0;
  double to_s = 0;
  double cpu_s = 0;
  double busiest_cpu_s = 0;
  double awt_s = 0;            // 0 if not logged
  double lock_s = 0;           // of its time, what it waited for a lock
  std::uint64_t position = 0;  // in the log
  std::uint32_t stream = 0;    // of a pack
  std::uint32_t likeness = 0;
  std::uint16_t amps = 1;
  std::uint16_t busiest_amp = kUnknownAmp;
  std::uint16_t workload = 0;
  std::uint8_t steps = 1;  // one after another, each of which queues
  Priority priority = Priority::kMedium;
  bool expedited = false;
  bool steps_known = false;
  bool never_queues = false;
  bool background = false;
  bool scattered = false;   // single rows all over the system, as of a TPump pack; `amps` counts their AWTs
  bool skew_waits = false;  // the busiest AMP waits longer too, in proportion to its CPU
  float least_awts = 1;     // as far as the log shows them without ReqAWTTime
  float least_working_awts = 1;

  // From requests like it in quiet times: its time alone for each second of its busiest AMP's CPU, and its
  // hold for each second of AWT time on an average AMP.
  Estimate cpu_stretch{};
  Estimate awt_stretch{};

  Shape shape{};
  double wait_s = 0;
  double cpu_share = 0;  // of a core, wanted on its busiest AMP; 0 unless CPU was short
  Quiet quiet = Quiet::kOfNone;
  bool met_queue = false;
  bool speed_hidden = false;

  [[nodiscard]] double length_s() const { return to_s - from_s; }
  [[nodiscard]] double work_s() const { return std::max(0.0, length_s() - lock_s - wait_s); }
  // Its time on all AMPs, in units of that on the busiest.
  [[nodiscard]] double spread() const { return 1 + (amps - 1) * double{shape.even_share}; }
  [[nodiscard]] double demand_s() const {
    return cpu_share > 0 ? std::min(cpu_s / spread() / cpu_share, work_s()) : work_s();
  }
  // Zero CPU says nothing of a request's size, so such requests are compared by their times.
  [[nodiscard]] double cpu_basis_s() const { return std::max(busiest_cpu_s, 1e-3); }

  // Sets `shape`, but for its demand_share, as it is if the run worked for `work_s` and needs `demand_s`.
  void fit_shape(double work_s, double demand_s);
};

// Part of a log. Between the two times, it has every run that was there.
struct Stretch {
  std::vector<Run> runs;
  double seen_from_s = -kForever;
  double seen_to_s = kForever;
  // It settles the runs that begin between these two, which are nearly all that remain before own_end.
  double own_from_s = -kForever;
  double own_to_s = kForever;
  std::uint64_t own_end = 0;  // a position

  [[nodiscard]] bool owns(const Run& run) const { return run.from_s >= own_from_s && run.from_s < own_to_s; }
  [[nodiscard]] bool sees_all_of(const Run& run) const {
    return run.from_s >= seen_from_s && run.to_s <= seen_to_s;
  }
};

}  // namespace ampflow::traces
