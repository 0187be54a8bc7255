#pragma once
#include <cstdint>
#include <limits>
#include <vector>

#include "core/load_rules.h"
#include "core/request.h"
#include "core/settings.h"
#include "core/share_rules.h"
#include "core/timetable.h"

namespace ampflow {

struct WorkloadRules {
  Priority priority = Priority::kMedium;
  bool expedited = false;
  ShareClass share_class = kTimeshareClass;
};

struct ThrottleRules {
  bool all_amp_only = false;
  std::vector<bool> exempt;  // by workload
};

inline constexpr int kNoThrottle = -1;
inline constexpr int kNoLimit = std::numeric_limits<int>::max();

// The rules that may change by time of day, as they are at one time.
struct Regime {
  std::vector<WorkloadRules> workloads;  // by the trace's numbers
  std::vector<int> throttle_limits;
  LoadRules loads;
  ShareRules shares;
};

// Workload management: who may start, and who gets the CPU.
struct Management {
  // Throws InputError for settings that cannot hold together.
  Management(const Settings& settings, const TraceNames& names, std::int64_t origin_day);

  [[nodiscard]] const Regime& regime_at(Nanos at_ns) const { return regimes[timetable.regime_at(at_ns)]; }

  Timetable timetable;
  std::vector<Regime> regimes;  // one, unless there are windows
  // Those that have a limit at some time. The three below are indexes into it, or kNoThrottle.
  std::vector<ThrottleRules> throttles;
  int system_throttle = kNoThrottle;
  std::vector<int> workload_throttles;
  std::vector<int> table_throttles;
};

}  // namespace ampflow
