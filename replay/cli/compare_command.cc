#include <filesystem>

#include "replay/cli/shared_options.h"
#include "replay/planning/comparison.h"
#include "replay/suite/score_comparison.h"

namespace ampflow::cli {
namespace {

std::string summary_in(const std::filesystem::path& path) {
  std::error_code missing;
  return path != "-" && is_directory(path, missing) ? path / "summary.json" : path;
}

class CompareCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    constexpr double kToleranceMax = 1e6;
    list.add({.name = "OLD",
              .meaning = "A replay's --out folder or summary.json, or scores, from before the change",
              .required = true},
             old_path_);
    list.add({.name = "NEW", .meaning = "The one from after it", .required = true}, new_path_);
    list.add({"--tolerance", "PERCENT", "How much worse a measure may get; the default is 5"},
             tolerance_percent_, 0, kToleranceMax);
    add_json(list, options_);
  }

  Answer run() override {
    const planning::StoredJson before(summary_in(old_path_));
    const planning::StoredJson after(summary_in(new_path_));
    if (suite::holds_scores(before) || suite::holds_scores(after))
      return answer(suite::ScoreComparison(before, after, tolerance_percent_));
    const planning::StoredSummary old_summary(before);
    return answer(planning::Comparison(old_summary, planning::StoredSummary(after), tolerance_percent_));
  }

 private:
  [[nodiscard]] Answer answer(const auto& comparison) const {
    return {options_.json ? comparison.json() : comparison.text(), comparison.passed()};
  }

  Options options_;
  std::string old_path_;
  std::string new_path_;
  double tolerance_percent_ = 5;
};

const Registered kCommand(
    {.place = 70,
     .name = "compare",
     .purpose = "Compare two replays or two benchmarks, and fail if the second is worse",
     .examples = "  ampflow compare before after --tolerance 10",
     .make = make_command<CompareCommand>});

}  // namespace
}  // namespace ampflow::cli
