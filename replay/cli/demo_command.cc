#include "replay/cli/replay_command.h"
#include "traces/generator/generator.h"

namespace ampflow::cli {

std::string run_demo(const Options& options) {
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
  return replay_and_report(replay, [&](const traces::ReadProgress& /*progress*/) {
    return std::make_unique<traces::Generator>(traces::Profile(name, settings), options.generator.seed);
  });
}

}  // namespace ampflow::cli
