#include "traces/log/rows/stray_dates.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "core/input_error.h"
#include "traces/log/tables.h"

namespace ampflow::traces {
namespace {

// Somewhat under a year, so that a date with the wrong year is beyond it.
constexpr std::int64_t kDaysApartMax = 300;
constexpr std::uint64_t kStraysMax = 10'000;

bool are_few(std::uint64_t strays, std::uint64_t others) {
  constexpr std::uint64_t kHandful = 10;
  return 2 * strays <= others && strays <= std::clamp(others / 100, kHandful, kStraysMax);
}

}  // namespace

std::uint64_t read_dated_rows(ByteStream& text, const Header& header, const Spelling& spelling,
                              const TakeRow& take) {
  std::uint64_t others = 0;
  std::uint64_t strays = 0;
  std::string first_place;
  const auto refuse = [&] {
    throw InputError({.where = first_place,
                      .what = fmt::format(
                          "this date is not from 1970 to 2099, or is over {} days from the start of its row. "
                          "That holds for {} of {} rows, too many to leave out",
                          kLoggedLengthMaxNs / kDay, strays, strays + others),
                      .fix = "correct or remove those rows, or export them again"});
  };
  read_rows(text, header, {.spelling = spelling}, [&](const Row& row) {
    try {
      take(row);
      ++others;
    } catch (const StrayDate& stray) {
      if (strays++ == 0) first_place = header.place_of(row.line(), stray.column);
      if (strays > kStraysMax) refuse();
    }
  });
  // A table of utility jobs or of periods may have only a row or two.
  if (!are_few(strays, others) && (strays > 1 || log_table(header.schema) == LogTable::kRequests)) refuse();
  return strays;
}

void LoggedDays::add(const Timestamp& start) {
  Day& day = days_[start.utc_ns() / kDay];
  if (day.requests++ == 0 || start.utc_ns() < day.first_start.utc_ns()) day.first_start = start;
}

void LoggedDays::finish() {
  struct Group {
    std::int64_t first_day;
    std::int64_t last_day;
    std::uint64_t requests = 0;
  };
  std::vector<Group> groups;
  std::uint64_t requests_max = 0;
  for (const auto& [number, day] : days_) {
    if (groups.empty() || number - groups.back().last_day > kDaysApartMax) groups.push_back({number, number});
    groups.back().last_day = number;
    groups.back().requests += day.requests;
    requests_max = std::max(requests_max, groups.back().requests);
  }
  for (const Group& group : groups) {
    if (are_few(group.requests, requests_max))
      days_.erase(days_.find(group.first_day), days_.upper_bound(group.last_day));
  }
}

bool LoggedDays::is_stray(Nanos at_ns) const {
  const std::int64_t day = at_ns / kDay;
  const auto near = days_.lower_bound(day - kDaysApartMax);
  return near == days_.end() || near->first > day + kDaysApartMax;
}

}  // namespace ampflow::traces
