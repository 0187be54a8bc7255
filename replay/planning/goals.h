#pragma once
#include <span>
#include <string>
#include <vector>

#include "replay/planning/json.h"

namespace ampflow::planning {

// Limits on numbers in a replay's `result`, such as workloads.web.response_s.p95<=0.5.
class Goals {
 public:
  // Throws InputError for a text that is no such comparison.
  explicit Goals(std::span<const std::string> texts);

  [[nodiscard]] bool empty() const { return goals_.empty(); }

  // Throws InputError, with the nearest field, if a goal names no number of results like `blank`.
  void check_fields(const Json& blank) const;

  // {met, checks: [{goal, field, comparison, limit, value, met}], obstacles: [sentence]}. An obstacle makes
  // the figures look better than the run was, so no goal is met while there is one.
  [[nodiscard]] Json judge(const Json& result) const;

 private:
  struct Goal {
    explicit Goal(const std::string& written);
    [[nodiscard]] bool met_by(double value) const;

    std::string text;
    std::string field;
    std::string comparison;
    double limit = 0;
  };

  std::vector<Goal> goals_;
};

// What judge() returned, for the terminal.
std::string goals_text(const Json& verdict);

}  // namespace ampflow::planning
