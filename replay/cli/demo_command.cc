#include "replay/cli/shared_options.h"
#include "replay/study/single_replay.h"
#include "traces/generator/generator.h"

namespace ampflow::cli {

namespace {

Answer run_demo(const Options& options, std::int64_t seed) {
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
  return study::replay_and_report(replay, [&](const traces::ReadProgress& /*progress*/) {
    return std::make_unique<traces::Generator>(traces::Profile(name, settings), seed);
  });
}

class DemoCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    add_result_options(list, options_);
    add_generator_options(list, options_, seed_, "A what-if, or a trace. or class. key of the profile mixed");
    add_change_file(list, options_);
    add_host_options(list, options_);
  }
  Answer run() override { return run_demo(options_, seed_); }

 private:
  Options options_;
  std::int64_t seed_ = 1;
};

const Registered kCommand({.place = 10,
                           .name = "demo",
                           .purpose = "Replay a made-up day on a large system",
                           .examples = "  ampflow demo\n"
                                       "  ampflow demo --set system.nodes=60",
                           .make = make_command<DemoCommand>});

}  // namespace
}  // namespace ampflow::cli
