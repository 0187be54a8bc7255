#pragma once
#include <algorithm>
#include <vector>

#include "traces/log/records.h"

namespace ampflow::traces {

// The time that a log covers: from its first start to its last end, but for pauses so long that they are
// taken to lie between two exports.
class CoveredTime {
 public:
  // Each request, in order of start.
  void add(TimeSpan request) {
    constexpr Nanos kPauseMaxNs = kDay / 4;
    if (spans_.empty() || request.from_ns - spans_.back().to_ns > kPauseMaxNs) spans_.push_back(request);
    spans_.back().to_ns = std::max({spans_.back().to_ns, request.to_ns, request.from_ns + 1});
  }

  // The span without the ends that are not covered. It has no length if none of it is.
  [[nodiscard]] TimeSpan clip(TimeSpan span) const {
    const auto first = std::ranges::upper_bound(spans_, span.from_ns, {}, &TimeSpan::to_ns);
    const auto end = std::ranges::lower_bound(spans_, span.to_ns, {}, &TimeSpan::from_ns);
    if (first >= end) return {};
    return {std::max(span.from_ns, first->from_ns), std::min(span.to_ns, (end - 1)->to_ns)};
  }

  // The same on a clock that is ahead by so much.
  [[nodiscard]] CoveredTime shifted(Nanos by_ns) const {
    CoveredTime later = *this;
    for (TimeSpan& span : later.spans_) span = {span.from_ns + by_ns, span.to_ns + by_ns};
    return later;
  }

  [[nodiscard]] Nanos length_ns() const {
    Nanos sum_ns = 0;
    for (const TimeSpan& span : spans_) sum_ns += span.length_ns();
    return sum_ns;
  }

 private:
  std::vector<TimeSpan> spans_;
};

}  // namespace ampflow::traces
