#pragma once
#include <vector>

#include "core/settings.h"
#include "traces/log/ordered_log.h"

namespace ampflow::traces {

// Throttles that account for a log's DelayTime. A limit of 0 is none.
struct InferredThrottles {
  int system_limit = 0;
  bool system_all_amp_only = false;
  bool exempts_undelayed = false;  // the workloads that have no DelayTime
  struct Workload {
    int limit = 0;
    bool all_amp_only = false;
    bool explained = false;  // these throttles put its delays back
  };
  std::vector<Workload> workloads;
};

// A throttle shows as a number of running requests that is never passed, at which delayed ones start as
// others end. `delayed` tells the workloads with any DelayTime, and `open` those whose delays want a cause.
InferredThrottles infer_throttles(const OrderedLog& log, int all_amps, const std::vector<bool>& delayed,
                                  const std::vector<bool>& open, bool system_declared);

// Whether more requests were in their steps at once than a throttle in `described` lets run.
bool passes_a_throttle(const OrderedLog& log, int all_amps, const std::vector<std::string>& workloads,
                       const Settings& described);

}  // namespace ampflow::traces
