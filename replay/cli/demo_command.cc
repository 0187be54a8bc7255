#include "replay/cli/command.h"
#include "replay/cli/replay_command.h"
#include "traces/generator/generator.h"

namespace ampflow::cli {

namespace {

Answer run_demo(const Options& options, const Questions& questions) {
  const std::string name = "mixed";
  std::vector<traces::Setting> settings = traces::profile_settings(name, "");
  // The system's keys stay a what-if, so that the same work meets another system.
  Options replay = options;
  replay.system.set.clear();
  for (const std::string& assignment : options.system.set) {
    traces::Setting setting = traces::parse_assignment("--set", assignment);
    if (traces::is_profile_key(setting.key)) {
      settings.push_back(std::move(setting));
    } else {
      replay.system.set.push_back(assignment);
    }
  }
  return replay_and_report(replay, questions, [&](const traces::ReadProgress& /*progress*/) {
    return std::make_unique<traces::Generator>(traces::Profile(name, settings), options.generator.seed);
  });
}

class DemoCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    add_result_options(list, options_, questions_);
    add_generator_options(list, options_, "A what-if, or a trace. or class. key of the profile mixed");
    add_change_file(list, options_.system);
    add_host_options(list, options_.host);
  }
  Answer run() override { return run_demo(options_, questions_); }

 private:
  Options options_;
  Questions questions_;
};

const Registered kCommand({.place = 10,
                           .name = "demo",
                           .purpose = "Replay a made-up day on a large system",
                           .examples = "  ampflow demo\n"
                                       "  ampflow demo --set system.nodes=60",
                           .make = make_command<DemoCommand>});

}  // namespace
}  // namespace ampflow::cli
