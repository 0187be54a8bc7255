#include <algorithm>
#include <nlohmann/json.hpp>

#include "replay/cli/shared_options.h"
#include "replay/planning/grid.h"
#include "replay/planning/runs_text.h"
#include "replay/study/study.h"

namespace ampflow::cli {
namespace {

class SweepCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    list.add({.name = "--vary",
              .value = "KEY=V1,V2,...",
              .meaning = "A setting and its values; several make a grid",
              .required = true,
              .takes_setting = true},
             lists_);
    add_replay_options(list, options_,
                       {.of_goal = "exit with 1 if any run misses it",
                        .of_out = "Write sweep.json and sweep.html here, and resume from what is there"});
  }

  Answer run() override {
    return study::Study::conduct("sweep", options_, [&](study::Study& study) -> Answer {
      const planning::Grid grid(lists_, options_.encoding);
      const planning::Json runs = study.replayer()(grid.points);
      return {study.report({{"varied", grid.keys}, {"runs", runs}}, planning::runs_text(runs)),
              options_.goals.empty() || std::ranges::all_of(runs, planning::meets_goals)};
    });
  }

 private:
  Options options_;
  std::vector<std::string> lists_;
};

const Registered kCommand(
    {.place = 50,
     .name = "sweep",
     .purpose = "Replay under each of several settings, side by side",
     .examples = "  ampflow sweep day.aft --system day.toml --vary awt.total=80,120 --vary "
                 "system.nodes=4..6 --out sweep\n"
                 "  mpirun ampflow sweep day.aft --vary growth.requests=1,1.2,1.5,2",
     .make = make_command<SweepCommand>});

}  // namespace
}  // namespace ampflow::cli
