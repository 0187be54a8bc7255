#pragma once
#include <span>
#include <string>
#include <string_view>

namespace ampflow {

// Teradata's names ignore letter case. These fold ASCII letters only.
std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

std::string_view trimmed(std::string_view text);

// `text` with control characters and invalid UTF-8 escaped, so that it cannot steer a terminal.
std::string printable(std::string_view text);
// A short, printable, quoted form of a user's value, for a message.
std::string excerpt(std::string_view text);

// Edits that turn one name into the other, ignoring letter case.
std::size_t edit_distance(std::string_view a, std::string_view b);
// The candidate that `name` most likely meant. There must be one.
const std::string& nearest(std::string_view name, std::span<const std::string> candidates);

}  // namespace ampflow
