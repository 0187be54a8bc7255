#include "replay/cli/shared_options.h"
#include "replay/planning/advice.h"
#include "replay/study/study.h"
#include "traces/work/work.h"

namespace ampflow::cli {
namespace {

class AdviseCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    add_replay_options(list, options_,
                       {.of_goal = "remedies that meet it come first",
                        .of_out = "Write advise.json here, and resume from what is there"});
  }

  Answer run() override {
    return study::Study::conduct("advise", options_, [&](study::Study& study) -> Answer {
      const Settings settings = study.input().settings({});
      const TraceNames names = traces::names_of_work(study.input().trace().names(), settings);
      const bool windowed = !options_.from.empty() || !options_.to.empty();
      const planning::Advice advice(study.replay_as_it_is(),
                                    {.settings = settings, .names = names, .windowed = windowed},
                                    study.replayer());
      return {study.report(advice.json(), advice.text()), advice.passed()};
    });
  }

 private:
  Options options_;
};

const Registered kCommand({.place = 30,
                           .name = "advise",
                           .purpose = "Replay the remedies that fit what is wrong, and rank them",
                           .examples = "  ampflow advise dbql.csv --system system.toml",
                           .make = make_command<AdviseCommand>});

}  // namespace
}  // namespace ampflow::cli
