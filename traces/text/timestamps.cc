#include "traces/text/timestamps.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "core/text.h"
#include "traces/text/numbers.h"

namespace ampflow::traces {
namespace {

// Library parsers take one layout at a time, and are too slow to try several on each of millions of rows.
class Scanner {
 public:
  struct Number {
    int value = 0;
    int digits = 0;
  };

  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  // Takes one of `choices` and returns it, or returns 0.
  char take(std::string_view choices) {
    if (done() || std::ranges::find(choices, rest_.front()) == choices.end()) return 0;
    return cut(1).front();
  }
  void skip(std::string_view choices) {
    while (take(choices) != 0) {
    }
  }

  Number number(int digits_max) {
    Number read;
    for (; read.digits < digits_max && !done() && is_digit(rest_.front()); ++read.digits) {
      read.value = 10 * read.value + (cut(1).front() - '0');
    }
    return read;
  }

  std::string_view word() { return cut(std::ranges::find_if_not(rest_, is_letter) - rest_.begin()); }

 private:
  std::string_view cut(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view rest_;
};

// A month's name counts as a number with no digits.
Scanner::Number date_part(Scanner& scanner) {
  static constexpr std::array<std::string_view, 12> kMonths = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const Scanner::Number number = scanner.number(4);
  if (number.digits > 0) return number;
  const std::string_view name = scanner.word();
  for (int month = 0; month < 12 && name.size() >= 3; ++month) {
    if (equal_ignoring_case(name, kMonths[month].substr(0, name.size()))) return {month + 1, 0};
  }
  return {};
}

bool is_known_year(int year) { return year >= 1970 && year <= 2099; }

std::optional<Nanos> midnight_ns(int year, int month, int day) {
  const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(std::min(month, 99)),
                                         std::chrono::day(std::min(day, 99))};
  if (!date.ok() || !is_known_year(year)) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count() * kDay;
}

std::optional<Nanos> scan_date(Scanner& scanner, DateOrder order) {
  Scanner::Number first = date_part(scanner);
  const char separator = scanner.take("-/. ");
  scanner.skip(" ");
  Scanner::Number second = date_part(scanner);
  scanner.skip("-/., ");
  Scanner::Number third = date_part(scanner);

  // Put them in the order year, month, day.
  if (first.digits < 4) {
    const bool day_first = second.digits == 0 || separator == '.' || order == DateOrder::kDayFirst ||
                           (order == DateOrder::kUnknown && first.value > 12);
    const bool reads_two_ways =
        !day_first && first.digits > 0 && second.value <= 12 && first.value != second.value;
    // 26-03-14 is Teradata's own year-first default, and also a day-first date.
    const bool year_unclear = third.digits < 4 && separator == '-' && first.digits > 0 && second.digits > 0;
    if ((reads_two_ways && order == DateOrder::kUnknown) || year_unclear || third.digits < 2)
      return std::nullopt;
    if (day_first && first.digits > 0) std::swap(first, second);
    if (third.digits == 2) third.value += 2000;
    std::swap(second, third);
    std::swap(first, second);
  }
  return midnight_ns(first.value, second.value, third.value);
}

std::optional<Nanos> scan_time(Scanner& scanner) {
  auto [hour, hour_digits] = scanner.number(2);
  const bool has_minute = scanner.take(":.") != 0;
  const Scanner::Number minute = scanner.number(2);
  const bool has_second = scanner.take(":.") != 0;
  const Scanner::Number second = scanner.number(2);
  if (hour_digits == 0 || !has_minute || !has_second || minute.digits < 2 || second.digits < 2)
    return std::nullopt;

  Nanos fraction_ns = 0;
  if (scanner.take(".,") != 0) {
    const Scanner::Number fraction = scanner.number(9);
    fraction_ns = fraction.value;
    for (int digit = fraction.digits; digit < 9; ++digit) fraction_ns *= 10;
  }
  scanner.skip(" \u202f\u00a0");
  if (const char half = scanner.take("AaPp")) {
    if (scanner.take("Mm") == 0 || hour < 1 || hour > 12) return std::nullopt;
    hour = hour % 12 + ((half | 0x20) == 'p' ? 12 : 0);
    scanner.skip(" ");
  }
  if (hour > 23 || minute.value > 59 || second.value > 60) return std::nullopt;
  return ((hour * 60 + minute.value) * 60 + second.value) * kSecond + fraction_ns;
}

std::optional<Nanos> scan_offset(Scanner& scanner) {
  const std::string_view zone = scanner.word();
  if (!zone.empty() && zone != "Z" && zone != "z" && zone != "UTC" && zone != "GMT") return std::nullopt;
  const char sign = scanner.take("+-");
  if (sign == 0) return 0;
  const Scanner::Number hours = scanner.number(2);
  scanner.take(":");
  const Scanner::Number minutes = scanner.number(2);
  if (hours.digits == 0 || hours.value > 14 || minutes.value > 59) return std::nullopt;
  return (sign == '-' ? -60 : 60) * kSecond * (hours.value * 60 + minutes.value);
}

// Teradata's own layout, with every digit in its place, is read without scanning.
std::optional<Nanos> parse_usual_timestamp(std::string_view text) {
  constexpr std::string_view kLayout = "0000-00-00 00:00:00.000000";
  constexpr std::size_t kWholeSeconds = 19;
  if (text.size() < kWholeSeconds || text.size() > kLayout.size()) return std::nullopt;
  std::array<char, kLayout.size()> digits{};
  std::ranges::copy(kLayout, digits.begin());
  std::ranges::copy(text, digits.begin());
  std::uint8_t misplaced = 0;
  for (std::size_t at = 0; at < digits.size(); ++at) {
    digits[at] ^= kLayout[at];
    misplaced |= static_cast<std::uint8_t>(digits[at]) > (kLayout[at] == '0' ? 9 : 0) ? 1 : 0;
  }
  const auto pair = [&](std::size_t at) { return 10 * digits[at] + digits[at + 1]; };
  if (misplaced != 0 || pair(11) > 23 || pair(14) > 59 || pair(17) > 59) return std::nullopt;
  const std::optional<Nanos> day_ns = midnight_ns(100 * pair(0) + pair(2), pair(5), pair(8));
  if (!day_ns) return std::nullopt;
  return *day_ns + ((pair(11) * 60 + pair(14)) * 60 + pair(17)) * kSecond +
         ((pair(20) * 100 + pair(22)) * 100 + pair(24)) * kMicrosecond;
}

}  // namespace

std::optional<Timestamp> parse_timestamp(std::string_view text, DateOrder order) {
  if (const std::optional<Nanos> usual_ns = parse_usual_timestamp(text)) return Timestamp{*usual_ns};
  Scanner scanner(text);
  const std::optional<Nanos> date_ns = scan_date(scanner, order);
  scanner.skip("Tt, \u00a0");
  const std::optional<Nanos> time_ns = scan_time(scanner);
  const std::optional<Nanos> offset_ns = scan_offset(scanner);
  if (!date_ns || !time_ns || !offset_ns || !scanner.done()) return std::nullopt;
  return Timestamp{*date_ns + *time_ns, *offset_ns};
}

std::optional<Nanos> parse_date(std::string_view text, DateOrder order) {
  // 26/03/14 is how Teradata prints a date by default, and also a day-first one.
  if (text.size() == 8 && text[2] == '/' && text[5] == '/') return std::nullopt;
  if (const std::optional<Timestamp> stamp = parse_timestamp(text, order))
    return stamp->local_ns / kDay * kDay;
  Scanner scanner(text);
  const std::optional<Nanos> date_ns = scan_date(scanner, order);
  return scanner.done() ? date_ns : std::nullopt;
}

bool has_far_year(std::string_view text) {
  Scanner scanner(text);
  for (int part = 0; part < 3; ++part, scanner.skip("-/., ")) {
    const Scanner::Number number = date_part(scanner);
    // A spreadsheet's serial number or a Unix time is no date.
    if (number.digits == 4) return !is_known_year(number.value) && scanner.number(1).digits == 0;
  }
  return false;
}

std::optional<Nanos> parse_clock_time(std::string_view text) {
  Scanner scanner(text);
  const std::optional<Nanos> time_ns = scan_time(scanner);
  return scanner.done() ? time_ns : std::nullopt;
}

}  // namespace ampflow::traces
