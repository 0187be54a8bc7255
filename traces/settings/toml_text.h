#pragma once
#include <string>
#include <string_view>

// What is done to a text before toml++ reads it.
namespace ampflow::traces {

// Puts right what editors and pasting do to TOML. Lines keep their numbers.
void mend_toml(std::string& text);

// Throws InputError for a text that would overflow the parser's stack, or take gigabytes in it.
void check_toml_size(std::string_view text, const std::string& where);

}  // namespace ampflow::traces
