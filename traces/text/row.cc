#include "traces/text/row.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/text/decoder.h"

namespace ampflow::traces {
namespace {

constexpr std::size_t kShortDigitsMax = 9;
constexpr std::array<std::int64_t, kShortDigitsMax + 1> kPowersOfTen = {
    1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};

// Nearly every number is a few digits and perhaps a fraction, which need no general parser.
struct ShortNumber {
  ShortNumber(std::string_view text, DecimalMark mark) {
    std::size_t at = 0;
    const auto read_digits = [&] {
      const std::size_t from = at;
      const std::size_t end = std::min(text.size(), from + kShortDigitsMax);
      for (; at < end && text[at] >= '0' && text[at] <= '9'; ++at) units = 10 * units + (text[at] - '0');
      return at - from;
    };
    if (read_digits() == 0) return;
    if (at < text.size() && mark != DecimalMark::kUnknown && text[at] == static_cast<char>(mark)) {
      ++at;
      decimals = read_digits();
    }
    found = at == text.size();
  }

  std::int64_t units = 0;  // of the last digit
  std::size_t decimals = 0;
  bool found = false;
};

}  // namespace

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
  const bool wordy = std::ranges::count(text, ' ') > 0 && std::ranges::count_if(text, is_letter) > 12;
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
  if (const ShortNumber number(raw(column), spelling_->decimal_mark); number.found) {
    const Nanos ns = number.units * kPowersOfTen[kShortDigitsMax - number.decimals];
    if (ns <= max_ns) return ns;
  }
  if (const std::optional<Nanos> value = parse_seconds(raw(column), spelling_->decimal_mark, max_ns))
    return *value;
  fail(column, "cannot read this as seconds",
       fmt::format("give a number from 0 to {}{}", max_ns / kSecond, mark_hint()));
}

double Row::read_number(int column, double max) const {
  // One division of two exact doubles rounds as the parser does.
  if (const ShortNumber number(raw(column), spelling_->decimal_mark);
      number.found && number.units < 1LL << 53) {
    const double value =
        static_cast<double>(number.units) / static_cast<double>(kPowersOfTen[number.decimals]);
    if (value <= max) return value;
  }
  const std::optional<double> value = parse_number(raw(column), spelling_->decimal_mark);
  if (value && *value >= 0 && *value <= max) return *value;
  fail(column, "cannot use this number", fmt::format("give a number from 0 to {}{}", max, mark_hint()));
}

std::optional<std::int64_t> Row::if_integer(int column) const {
  return parse_integer(raw(column), spelling_->decimal_mark);
}

std::int64_t Row::read_integer(int column, std::int64_t min, std::int64_t max) const {
  const ShortNumber number(raw(column), DecimalMark::kUnknown);
  if (number.found && number.units >= min && number.units <= max) return number.units;
  const std::optional<std::int64_t> value = if_integer(column);
  if (value && *value >= min && *value <= max) return *value;
  fail(column, "cannot use this number", fmt::format("give a whole number from {} to {}", min, max));
}

std::optional<Timestamp> Row::if_timestamp(int column) const {
  const std::optional<Timestamp> value = parse_timestamp(raw(column), spelling_->date_order);
  if (value || has_far_year(raw(column))) return value;
  const std::string layout = "YYYY-MM-DD HH:MM:SS[.ffffff]";
  if (std::ranges::count(raw(column), ':') < 2) {
    fail(column, "this timestamp has no date, hour or seconds, as when Excel has saved the file",
         "export it again as " + layout + ", and do not save it from a spreadsheet");
  }
  fail(column, "cannot read this timestamp",
       "write it as " + layout +
           ", such as 2026-03-14 09:15:07.25, and spell all of the file's dates one way");
}

std::optional<Nanos> Row::if_date(int column) const {
  const std::optional<Nanos> value = parse_date(raw(column), spelling_->date_order);
  if (value || has_far_year(raw(column))) return value;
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
