#pragma once
#include <stdexcept>
#include <string>

namespace ampflow {

// Something that the user can put right.
struct Problem {
  std::string where{};  // file, line and column, or the option
  std::string what{};
  std::string found{};  // the offending value, already quoted; never a whole row, which may hold SQL
  std::string fix{};
};

// Ends a command with exit status 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const Problem& problem)
      : std::runtime_error((problem.where.empty() ? "" : problem.where + ": ") + problem.what +
                           (problem.found.empty() ? "" : "\n  found: " + problem.found) +
                           "\n  fix:   " + problem.fix) {}
};

}  // namespace ampflow
