#include "replay/cli/usage.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

namespace ampflow::cli {

std::vector<std::string> OptionUsage::names() const {
  const std::size_t comma = flag.name.find(',');
  if (comma == std::string::npos) return {flag.name};
  return {flag.name.substr(0, comma), flag.name.substr(comma + 1)};
}

std::string OptionUsage::value() const {
  std::string one = words.empty() ? flag.value : fmt::to_string(fmt::join(words, "|"));
  if (!repeats || one.ends_with("...")) return one;
  return one.empty() ? "..." : one + " ...";
}

std::string OptionUsage::meaning() const {
  return flag.required && !is_positional() ? flag.meaning + " (required)" : flag.meaning;
}

std::vector<std::string> Usage::example_lines() const {
  std::vector<std::string> lines;
  std::istringstream text(examples);
  for (std::string line; std::getline(text >> std::ws, line);) lines.push_back(line);
  return lines;
}

std::vector<std::string> Usage::option_names() const {
  std::vector<std::string> names = {"--help"};
  for (const OptionUsage& option : options) {
    if (!option.is_positional()) names.push_back(option.names().back());
  }
  return names;
}

std::vector<std::string> Manual::command_names() const {
  std::vector<std::string> names(commands.size());
  std::ranges::transform(commands, names.begin(), &Usage::name);
  return names;
}

const Usage& Manual::of(const std::string& name) const {
  const auto command = std::ranges::find(commands, name, &Usage::name);
  return command == commands.end() ? program : *command;
}

}  // namespace ampflow::cli
