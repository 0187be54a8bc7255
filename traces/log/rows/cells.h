#pragma once
#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <string>
#include <string_view>

#include "traces/log/records.h"
#include "traces/log/rows/stray_dates.h"

// Reads the kinds of cell that several of DBQL's tables have.
namespace ampflow::traces {

// `word` is in lower case.
inline bool mentions(std::string_view text, std::string_view word) {
  return !std::ranges::search(text, word, [](char a, char b) { return (a | 0x20) == b; }).empty();
}

inline bool is_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return is_digit(c); });
}

// A spreadsheet keeps 15 of a QueryID's 18 digits.
inline bool is_exact_id(std::string_view id) {
  return !id.empty() && is_digits(id) && (id.size() <= 15 || !id.ends_with("000"));
}

// BTEQ writes 12 as "12." and pandas as "12.0".
inline std::string_view without_point(std::string_view id) {
  const std::size_t point = id.find_last_not_of('0');
  const bool is_number =
      point != std::string_view::npos && id[point] == '.' && id.find_first_not_of("0123456789,") == point;
  return is_number && point > 0 ? id.substr(0, point) : id;
}

// Appends the cell as a label, and returns it. BTEQ writes thousands marks even in ids; without them, exports
// of one log agree.
inline std::string_view append_id(std::string& labels, const Row& row, int column) {
  std::string_view id = row.has(column) ? row.raw(column) : "";
  const std::size_t offset = labels.size();
  if (!is_digits(id)) id = without_point(id);
  if (is_digits(id)) {
    labels += id;
  } else if (id.find_first_not_of("0123456789,") == std::string_view::npos) {
    std::ranges::remove_copy(id, std::back_inserter(labels), ',');
  } else {
    labels += row.name(column).substr(0, id.size());
  }
  labels += '\0';
  return std::string_view(labels).substr(offset, labels.size() - offset - 1);
}

inline void append_names(std::string& labels, const Row& row, std::initializer_list<int> columns) {
  for (const int column : columns) append_label(labels, row.has(column) ? row.name(column) : "");
}

inline std::uint16_t amp_number(const Row& row, int column) {
  return static_cast<std::uint16_t>(row.integer(column, 0, limits::kAmps - 1, kUnknownAmp));
}

// These three throw StrayDate.
inline Timestamp timestamp_of(const Row& row, int column) {
  if (const std::optional<Timestamp> stamp = row.if_timestamp(column)) return *stamp;
  throw StrayDate{column};
}

inline Timestamp start_of(const Row& row, int column) {
  if (!row.has(column)) row.fail(column, "the request has no start", "remove the row, or export it again");
  return timestamp_of(row, column);
}

// The timestamp of `what`, which follows `start`. Each node stamps by its own clock, so it may seem a moment
// early.
inline Nanos end_after(const Row& row, int column, Nanos start_ns, std::string_view what,
                       std::string_view start) {
  const Nanos elapsed_ns = timestamp_of(row, column).utc_ns() - start_ns;
  if (std::abs(elapsed_ns) > kLoggedLengthMaxNs) throw StrayDate{column};
  if (elapsed_ns < -kSecond) {
    row.fail(column, std::string(what).append(" is before ").append(start),
             "correct or remove the row; if the clocks went back that night, export the times in UTC");
  }
  return start_ns + std::max<Nanos>(elapsed_ns, 0);
}

}  // namespace ampflow::traces
