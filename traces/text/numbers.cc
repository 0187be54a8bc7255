#include "traces/text/numbers.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <utility>

namespace ampflow::traces {
namespace {

constexpr std::string_view kDigits = "0123456789";

std::optional<double> parse_plain(std::string_view text, DecimalMark mark) {
  double value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general,
                                          mark == DecimalMark::kComma ? ',' : '.');
  const auto [end, error] =
      fast_float::from_chars_advanced(text.data(), text.data() + text.size(), value, options);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

// Drops a plus sign, and the marks between groups of three digits. Any other mark stays, and fails to parse.
std::string ungrouped(std::string_view text, DecimalMark mark) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto digits_at = [&](std::size_t at) {
    return std::min(text.find_first_not_of(kDigits, at), text.size()) - at;
  };
  std::size_t at = text.starts_with('-') ? 1 : 0;
  const bool can_group = digits_at(at) >= 1 && digits_at(at) <= 3 && text[at] != '0';
  at += digits_at(at);
  std::string plain(text.substr(0, at));
  for (std::size_t before = 0; can_group && std::exchange(before, at) != at;) {
    for (const std::string_view gap :
         {mark == DecimalMark::kComma ? "." : ",", " ", "'", "\u00a0", "\u202f", "\u2019"}) {
      if (!text.substr(at).starts_with(gap) || digits_at(at + gap.size()) != 3) continue;
      plain += text.substr(at + gap.size(), 3);
      at += gap.size() + 3;
    }
  }
  plain += text.substr(at);
  // BTEQ leaves a blank for the sign of a positive exponent.
  if (const std::size_t blank = plain.find("E "); blank != std::string::npos) plain[blank + 1] = '+';
  return plain;
}

}  // namespace

DecimalClue decimal_clue(std::string_view text, bool whole_number) {
  const std::size_t last = text.find_last_of(".,");
  if (last == std::string_view::npos) return {};
  const auto mark = static_cast<DecimalMark>(text[last]);
  const DecimalMark other = mark == DecimalMark::kPoint ? DecimalMark::kComma : DecimalMark::kPoint;
  const auto reads_with = [&](DecimalMark decimal) {
    return whole_number ? parse_integer(text, decimal).has_value() : parse_number(text, decimal).has_value();
  };
  if (!reads_with(mark)) return reads_with(other) ? DecimalClue{other, true} : DecimalClue{};
  return {mark, !reads_with(other)};
}

std::optional<double> parse_number(std::string_view text, DecimalMark mark) {
  if (const std::optional<double> plain = parse_plain(text, mark)) return plain;
  const bool percent = text.ends_with('%');
  if (percent) text = text.substr(0, text.find_last_not_of(' ', text.size() - 2) + 1);
  const std::optional<double> value = parse_plain(ungrouped(text, mark), mark);
  return value && percent ? *value / 100 : value;
}

std::optional<std::int64_t> parse_integer(std::string_view text, DecimalMark mark) {
  const auto parse_digits = [](std::string_view digits) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return error == std::errc() && end == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
  };
  if (const auto value = parse_digits(text)) return value;
  if (const auto value = parse_digits(ungrouped(text, mark))) return value;
  const std::optional<double> number = parse_number(text, mark);  // such as 4.0 or 1E6
  if (!number || *number != std::floor(*number) || std::abs(*number) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

std::optional<Nanos> parse_seconds(std::string_view text, DecimalMark mark, Nanos max_ns) {
  constexpr double kExactBelowS = 1e6;
  const std::optional<double> seconds = parse_number(text, mark);
  if (!seconds || *seconds < 0 || *seconds > to_seconds(max_ns)) return std::nullopt;
  if (*seconds < kExactBelowS) return round_nanos(*seconds * kSecond);
  // A double cannot hold both a Unix time and its nanoseconds, so the fraction is read by itself.
  const std::size_t point = text.find(static_cast<char>(mark));
  const bool splits = point != std::string_view::npos && text.find_first_of("eE%") == std::string_view::npos;
  const double fraction =
      splits ? parse_plain(text.substr(point), mark).value_or(0) : *seconds - std::floor(*seconds);
  return std::llround(*seconds - fraction) * kSecond + round_nanos(fraction * kSecond);
}

}  // namespace ampflow::traces
