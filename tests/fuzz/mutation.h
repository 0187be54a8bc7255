#pragma once
#include <string>

#include "tests/support/dice.h"

namespace ampflow::fuzz {

// Changes a digit, makes a number extreme, or repeats a line. Unlike a change of any bytes, this tends to
// leave a text well-formed, and so reaches the code behind the parser.
inline void change_value(std::string& text, test::Dice& dice) {
  constexpr const char* kDigits = "0123456789";
  const std::size_t at = text.find_first_of(kDigits, dice.between<std::size_t>(0, text.size()));
  if (at == std::string::npos) return;
  if (dice.one_in(2)) {
    text[at] = kDigits[dice.between(0, 9)];
  } else if (dice.one_in(4)) {
    const std::size_t from = text.rfind('\n', at) + 1;
    text.insert(from, text.substr(from, text.find('\n', at) - from) + "\n");
  } else {
    const std::size_t from = text.find_last_not_of("0123456789.", at) + 1;
    text.replace(
        from, text.find_first_not_of("0123456789.", at) - from,
        dice.pick({"", "0", "1", "-1", "1e-9", "1e-300", "500", "16200", "65535", "99999999", "4294967295",
                   "999999999999", "9223372036854775807", "1.0e99", "1e308", "1970", "2099"}));
  }
}

}  // namespace ampflow::fuzz
