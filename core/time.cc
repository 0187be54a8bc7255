#include "core/time.h"

#include <fmt/format.h>

#include <chrono>

namespace ampflow {

WallClock::WallClock(std::int64_t origin_day, Nanos at_ns) {
  using std::chrono::days;
  const std::chrono::year_month_day date{std::chrono::sys_days{days{origin_day + at_ns / kDay}}};
  const std::chrono::hh_mm_ss time{std::chrono::microseconds{at_ns % kDay / kMicrosecond}};
  year = static_cast<int>(date.year());
  month = static_cast<int>(static_cast<unsigned>(date.month()));
  day = static_cast<int>(static_cast<unsigned>(date.day()));
  hour = static_cast<int>(time.hours().count());
  minute = static_cast<int>(time.minutes().count());
  second = static_cast<int>(time.seconds().count());
  microsecond = static_cast<int>(time.subseconds().count());
}

std::string WallClock::date() const { return fmt::format("{:04}-{:02}-{:02}", year, month, day); }

std::string WallClock::to_second() const {
  return fmt::format("{} {:02}:{:02}:{:02}", date(), hour, minute, second);
}

}  // namespace ampflow
