#include <algorithm>
#include <nlohmann/json.hpp>

#include "replay/cli/study.h"
#include "replay/planning/grid.h"
#include "replay/planning/runs_text.h"

namespace ampflow::cli {
namespace {

class SweepCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    list.add({.name = "--vary",
              .value = "KEY=V1,V2,...",
              .meaning = "A setting and its values; several make a grid",
              .required = true},
             lists_);
    list.add({"--goal", "GOAL", "Such as \"response_s.p95<=10\"; exit with 1 if any run misses it"},
             options_.goals);
    options_.describe(list, "Write sweep.json and sweep.html here, and resume from what is there");
  }

  Answer run() override {
    return Study::conduct("sweep", options_, [&](Study& study) -> Answer {
      const planning::Grid grid(lists_, options_.encoding);
      const planning::Json runs = study.replayer()(grid.points);
      return {study.report({{"varied", grid.keys}, {"runs", runs}}, planning::runs_text(runs)),
              options_.goals.empty() || std::ranges::all_of(runs, planning::meets_goals)};
    });
  }

 private:
  StudyOptions options_;
  std::vector<std::string> lists_;
};

const Registered kCommand(
    {.place = 30,
     .name = "sweep",
     .purpose = "Replay under each of several settings, side by side",
     .examples = "  ampflow sweep day.aft --system day.toml --vary awt.total=80,120 --vary "
                 "system.nodes=4..6 --out sweep\n"
                 "  mpirun ampflow sweep day.aft --vary growth.requests=1,1.2,1.5,2",
     .make = make_command<SweepCommand>});

}  // namespace
}  // namespace ampflow::cli
