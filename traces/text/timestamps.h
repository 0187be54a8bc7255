#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/time.h"

namespace ampflow::traces {

// How to read 03/04/2026.
enum class DateOrder : std::uint8_t { kUnknown, kDayFirst, kMonthFirst };

struct Timestamp {
  Nanos local_ns = 0;   // since 1970, on the clock that it was written in
  Nanos offset_ns = 0;  // of that clock from UTC; 0 if not given

  [[nodiscard]] Nanos utc_ns() const { return local_ns - offset_ns; }
};

// A date from 1970 to 2099 and a time with seconds: 2026-03-14 09:15:07.25, 3/14/2026 9:15:07 AM,
// 14.03.2026 09:15:07,25, 14-Mar-2026 09:15:07 or 2026-03-14T09:15:07-05:00, and their like.
// With kUnknown, a date that reads two ways does not read.
std::optional<Timestamp> parse_timestamp(std::string_view text, DateOrder order);
// The midnight that begins such a date, which may be followed by a time, as spreadsheets add.
std::optional<Nanos> parse_date(std::string_view text, DateOrder order);
// Whether it begins with a date whose year is not one of those, as stand-ins for "none" and "never" do.
bool has_far_year(std::string_view text);
// Since midnight: 09:15:07.25 or 9:15:07 AM.
std::optional<Nanos> parse_clock_time(std::string_view text);

}  // namespace ampflow::traces
