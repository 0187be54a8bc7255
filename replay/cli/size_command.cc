#include <nlohmann/json.hpp>

#include "replay/cli/study.h"
#include "replay/planning/runs_text.h"
#include "replay/planning/sizing.h"
#include "replay/report/wording.h"

namespace ampflow::cli {
namespace {

using planning::Json;

class SizeCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    list.add({.name = "--vary", .value = "KEY=LO..HI", .meaning = "The setting to choose", .required = true},
             range_);
    list.add({.name = "--goal",
              .value = "GOAL",
              .meaning = "Such as \"response_s.p95<=10\"; all must be met",
              .required = true},
             options_.goals);
    list.add_choice({.name = "--prefer", .meaning = "The default is the least hardware, or the most load"},
                    prefer_,
                    {{"lowest", planning::Prefer::kLowest}, {"highest", planning::Prefer::kHighest}});
    options_.describe(list, "Write size.json and size.html here, and resume from what is there");
  }

  Answer run() override {
    return Study::conduct("size", options_, [&](Study& study) -> Answer {
      const planning::SizeRange range(range_, prefer_);
      Json findings = {{"varied", Json::array({range.key})}};
      findings.update(planning::find_size(range, study.replayer(), study.lanes()));
      const std::string text = planning::runs_text(findings.at("runs")) + "\n" +
                               report::wrapped(findings.at("conclusion").get<std::string>());
      return {study.report(findings, text), !findings.at("answer").is_null()};
    });
  }

 private:
  StudyOptions options_;
  std::string range_;
  planning::Prefer prefer_ = planning::Prefer::kByKey;
};

const Registered kCommand(
    {.place = 40,
     .name = "size",
     .purpose = "Find the fewest nodes, or the most growth, that meets your goals",
     .examples = "  ampflow size day.aft --vary system.nodes=1..64 --goal \"response_s.p95<=10\"\n"
                 "  ampflow size day.aft --vary growth.requests=1..4 --goal \"awt.saturated_s<=60\"",
     .make = make_command<SizeCommand>});

}  // namespace
}  // namespace ampflow::cli
