#pragma once
#include <algorithm>

#include "core/settings.h"
#include "core/time.h"

namespace ampflow {

// When a gate closes, and how long a refused sender waits.
struct FlowRules {
  explicit FlowRules(const Settings& settings)
      : queue_limit(settings.flow_control.queue_limit > 0
                        ? settings.flow_control.queue_limit
                        : std::max(20, static_cast<int>(settings.nodes()) + 5)),
        first_wait_ns(round_nanos(settings.flow_control.retry_ms * kMillisecond)),
        longest_wait_ns(round_nanos(settings.flow_control.retry_max_ms * kMillisecond)) {}

  // The wait that follows one of `last_wait_ns`, which is 0 for a first refusal.
  [[nodiscard]] Nanos wait_after(Nanos last_wait_ns) const {
    return last_wait_ns == 0 ? first_wait_ns : std::min(2 * last_wait_ns, longest_wait_ns);
  }

  int queue_limit;
  Nanos first_wait_ns;
  Nanos longest_wait_ns;
};

}  // namespace ampflow
