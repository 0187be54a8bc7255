#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/time.h"

// Numbers as export tools and spreadsheets write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, 1.2E3, 50%.
namespace ampflow::traces {

enum class DecimalMark : char { kUnknown = 0, kPoint = '.', kComma = ',' };

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

struct DecimalClue {
  DecimalMark mark = DecimalMark::kUnknown;  // the decimal mark that the text shows, or may show
  bool certain = false;                      // 1,234 could be either
};
DecimalClue decimal_clue(std::string_view text, bool whole_number);

// Empty unless all of the text is one finite number.
std::optional<double> parse_number(std::string_view text, DecimalMark mark);
std::optional<std::int64_t> parse_integer(std::string_view text, DecimalMark mark);
// Seconds, to the nearest nanosecond. Empty if negative or above `max_ns`.
std::optional<Nanos> parse_seconds(std::string_view text, DecimalMark mark, Nanos max_ns);

}  // namespace ampflow::traces
