#pragma once
#include <optional>

#include "core/histogram.h"
#include "traces/log/records.h"

namespace ampflow::traces {

// The logged requests whose copies stand in for those that the log lacks.
struct StandIns {
  Nanos response_max_ns = kNever;
  Nanos cpu_max_ns = kNever;

  [[nodiscard]] bool include(const LoggedRequest& request) const {
    return request.role <= LoggedRequest::Role::kCall && request.response_ns() <= response_max_ns &&
           request.work.cpu_ns <= cpu_max_ns;
  }
};

// Threshold logging drops the requests under a limit on their time or their CPU. They are most like those
// just over it, and hold far fewer AWTs for their CPU than long requests do.
class ThresholdFinder {
 public:
  void add(const LoggedRequest& request) {
    if (!StandIns().include(request)) return;
    responses_.add(request.response_ns());
    cpu_times_.add(request.work.cpu_ns);
  }

  // The requests within `factor` times the limit, if the log has next to none that are small.
  [[nodiscard]] std::optional<StandIns> just_over(double factor) const;

 private:
  Histogram responses_;
  Histogram cpu_times_;
};

}  // namespace ampflow::traces
