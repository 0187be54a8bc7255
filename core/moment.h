#pragma once
#include <cstdint>
#include <optional>

#include "core/time.h"

namespace ampflow {

// A time as a user gives it, before the trace's first date is known.
struct Moment {
  Nanos ns = 0;                       // past midnight
  std::optional<std::int64_t> day{};  // since 1970; none for the trace's first

  // On the replay's clock. Negative if it lies before that first midnight.
  [[nodiscard]] Nanos at_ns(std::int64_t origin_day) const {
    return ns + (day.value_or(origin_day) - origin_day) * kDay;
  }
};

}  // namespace ampflow
