#pragma once
#include <string>
#include <vector>

#include "replay/cli/command.h"

// What the commands say of themselves, from which --help, the man page and the completion are all made.
namespace ampflow::cli {

inline constexpr const char* kExitStatuses =
    "The exit status is 0 when done, 1 if a goal or comparison failed, and 2 for bad input or usage.";

struct OptionUsage {
  Flag flag;
  bool takes_value = true;
  bool repeats = false;
  std::vector<std::string> words{};  // the values allowed, if they are few

  [[nodiscard]] bool is_positional() const { return !flag.name.starts_with('-'); }
  [[nodiscard]] std::vector<std::string> names() const;  // such as -o and --out
  [[nodiscard]] std::string value() const;               // such as "KEY=VALUE ..."
  [[nodiscard]] std::string meaning() const;
};

struct Usage {
  std::string name;
  std::string purpose;
  std::string examples;
  std::vector<OptionUsage> options{};

  [[nodiscard]] std::vector<std::string> example_lines() const;
  [[nodiscard]] std::vector<std::string> option_names() const;
};

struct Manual {
  Usage program;
  std::vector<Usage> commands{};

  [[nodiscard]] std::vector<std::string> command_names() const;
  // The program's, if no command has that name.
  [[nodiscard]] const Usage& of(const std::string& name) const;
};

std::string man_page(const Manual& manual);
std::string bash_completion(const Manual& manual);

}  // namespace ampflow::cli
