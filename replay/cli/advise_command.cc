#include "replay/cli/study.h"
#include "replay/planning/advice.h"
#include "traces/work/work.h"

namespace ampflow::cli {
namespace {

class AdviseCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    list.add({"--goal", "GOAL", "Such as \"response_s.p95<=10\"; remedies that meet it come first"},
             options_.goals);
    options_.describe(list, "Write advise.json here, and resume from what is there");
  }

  Answer run() override {
    return Study::conduct("advise", options_, [&](Study& study) -> Answer {
      const Settings settings = study.input().settings({});
      const TraceNames names = traces::names_of_work(study.input().trace().names(), settings);
      const bool windowed = !options_.window.from.empty() || !options_.window.to.empty();
      const planning::Advice advice(study.replay_as_it_is(),
                                    {.settings = settings, .names = names, .windowed = windowed},
                                    study.replayer());
      return {study.report(advice.json(), advice.text()), advice.passed()};
    });
  }

 private:
  StudyOptions options_;
};

const Registered kCommand({.place = 50,
                           .name = "advise",
                           .purpose = "Replay the remedies that fit what is wrong, and rank them",
                           .examples = "  ampflow advise dbql.csv --system system.toml",
                           .make = make_command<AdviseCommand>});

}  // namespace
}  // namespace ampflow::cli
