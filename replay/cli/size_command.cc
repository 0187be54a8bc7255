#include <nlohmann/json.hpp>

#include "replay/cli/shared_options.h"
#include "replay/planning/runs_text.h"
#include "replay/planning/sizing.h"
#include "replay/report/wording.h"
#include "replay/study/study.h"

namespace ampflow::cli {
namespace {

using planning::Json;

class SizeCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    list.add({.name = "--vary",
              .value = "KEY=LO..HI",
              .meaning = "The setting to choose",
              .required = true,
              .takes_setting = true},
             range_);
    list.add_choice({.name = "--prefer", .meaning = "The default is the least hardware, or the most load"},
                    prefer_,
                    {{"lowest", planning::Prefer::kLowest}, {"highest", planning::Prefer::kHighest}});
    add_replay_options(list, options_,
                       {.of_goal = "all must be met",
                        .of_out = "Write size.json and size.html here, and resume from what is there",
                        .goal_is_required = true});
  }

  Answer run() override {
    return study::Study::conduct("size", options_, [&](study::Study& study) -> Answer {
      const planning::SizeRange range(range_, prefer_);
      Json findings = {{"varied", Json::array({range.key})}};
      findings.update(planning::find_size(range, study.replayer(), study.lanes()));
      const std::string text = planning::runs_text(findings.at("runs")) + "\n" +
                               report::wrapped(findings.at("conclusion").get<std::string>());
      return {study.report(findings, text), !findings.at("answer").is_null()};
    });
  }

 private:
  Options options_;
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
