#pragma once
#include <optional>
#include <string_view>

#include "core/moment.h"

namespace ampflow::traces {

// 8:30, 08:30:15 or 8:30 PM, from midnight to 24:00.
std::optional<Nanos> parse_time_of_day(std::string_view text);
// Seconds on the trace's clock, a time on its first day, or 2026-03-14 with or without a time.
std::optional<Moment> parse_moment(std::string_view text);

}  // namespace ampflow::traces
