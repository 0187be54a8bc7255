#include "traces/text/row.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/text/decoder.h"

namespace ampflow::traces {

Row Row::kept() const {
  Row copy = *this;
  std::string text;
  for (const std::string_view cell : cells_) text += cell;
  copy.text_ = std::make_shared<const std::string>(std::move(text));
  for (std::string_view rest = *copy.text_; std::string_view & cell : copy.cells_) {
    cell = rest.substr(0, cell.size());
    rest.remove_prefix(cell.size());
  }
  return copy;
}

void Row::fail(int column, const std::string& what, const std::string& fix) const {
  // Text with blanks in it may be SQL that has slipped out of its own column.
  const std::string_view text = raw(column);
  const bool wordy = std::ranges::count(text, ' ') > 0 && std::ranges::count_if(text, [](char c) {
                                                            return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
                                                          }) > 12;
  throw InputError({.where = header_->place_of(line_, column),
                    .what = what,
                    .found = text.empty() || wordy ? "" : excerpt(text),
                    .fix = fix});
}

std::string_view Row::name(int column) const {
  const std::string_view text = raw(column);
  if (text.size() > limits::kNameBytes) {
    fail(column, fmt::format("longer than {} bytes", limits::kNameBytes),
         "shorten it, or look for a stray quote");
  }
  if (is_plain_ascii(text)) return text;
  if (text.find('\0') != std::string_view::npos || !is_utf8(text)) {
    fail(column, "this is not UTF-8 text",
         "save the file as CSV UTF-8, or name its encoding: --encoding windows-1252");
  }
  return text;
}

std::string_view Row::mark_hint() const {
  return spelling_->decimal_mark == DecimalMark::kComma ? ", with a decimal comma as in the rest of the file"
                                                        : "";
}

Nanos Row::read_seconds(int column, Nanos max_ns) const {
  if (const std::optional<Nanos> value = parse_seconds(raw(column), spelling_->decimal_mark, max_ns))
    return *value;
  fail(column, "cannot read this as seconds",
       fmt::format("give a number from 0 to {}{}", max_ns / kSecond, mark_hint()));
}

double Row::read_number(int column, double max) const {
  const std::optional<double> value = parse_number(raw(column), spelling_->decimal_mark);
  if (value && *value >= 0 && *value <= max) return *value;
  fail(column, "cannot use this number", fmt::format("give a number from 0 to {}{}", max, mark_hint()));
}

std::optional<std::int64_t> Row::if_integer(int column) const {
  return parse_integer(raw(column), spelling_->decimal_mark);
}

std::int64_t Row::read_integer(int column, std::int64_t min, std::int64_t max) const {
  const std::optional<std::int64_t> value = if_integer(column);
  if (value && *value >= min && *value <= max) return *value;
  fail(column, "cannot use this number", fmt::format("give a whole number from {} to {}", min, max));
}

Timestamp Row::timestamp(int column) const {
  if (const std::optional<Timestamp> value = parse_timestamp(raw(column), spelling_->date_order))
    return *value;
  const std::string layout = "YYYY-MM-DD HH:MM:SS[.ffffff]";
  if (std::ranges::count(raw(column), ':') < 2) {
    fail(column, "this timestamp has no date, hour or seconds, as when Excel has saved the file",
         "export it again as " + layout + ", and do not save it from a spreadsheet");
  }
  fail(column, "cannot read this timestamp",
       "write it as " + layout +
           ", such as 2026-03-14 09:15:07.25, and spell all of the file's dates one way");
}

Nanos Row::date(int column) const {
  if (const std::optional<Nanos> value = parse_date(raw(column), spelling_->date_order)) return *value;
  fail(column, "cannot read this date, or tell which part is the year", "export it as YYYY-MM-DD");
}

Nanos Row::time_of_day(int column) const {
  std::string clock(raw(column));
  if (const std::optional<double> number = parse_number(clock, spelling_->decimal_mark);
      number && std::abs(*number) < 1e6) {
    const auto digits = static_cast<int>(*number);
    clock = fmt::format("{}:{:02}:{:02}", digits / 10'000, digits / 100 % 100, digits % 100);
  }
  if (const std::optional<Nanos> value = parse_clock_time(clock)) return *value;
  fail(column, "cannot read this time of day", "export it as HH:MM:SS or HHMMSS");
}

}  // namespace ampflow::traces
