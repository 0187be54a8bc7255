#include "traces/log_facts.h"

#include <fmt/format.h>

#include "core/input_error.h"
#include "traces/system_file.h"

namespace ampflow::traces {

std::vector<std::string> settings_to_keep(const Settings& described) {
  const auto& system = described.system;
  std::vector<std::string> kept = {fmt::format("system.cpu_speed={}", system.cpu_speed),
                                   fmt::format("bynet.latency_us={}", described.bynet.latency_us)};
  for (const auto& [key, value] :
       {std::pair("system.nodes", system.nodes), std::pair("system.amps_per_node", system.amps_per_node),
        std::pair("system.cores_per_node", system.cores_per_node)}) {
    if (described.stated_at.contains(key)) kept.push_back(fmt::format("{}={}", key, value));
  }
  return kept;
}

void settle_imported_log(const std::string& file, LogFacts& log, Settings& described, bool what_if,
                         std::vector<std::string>& notes) {
  SettingChanges all;
  SettingChanges not_restated;
  for (const std::string& setting : log.settings) {
    const std::string key = setting.substr(0, setting.find('='));
    // Some other settings name files, which a trace must not have opened.
    if (!key.starts_with("system.") && !key.starts_with("bynet.")) continue;
    all.add_assignment(file, setting);
    if (!described.stated_at.contains(key)) not_restated.add_assignment(file, setting);
  }
  Settings imported;
  all.apply_to(imported);
  not_restated.apply_to(described);

  if (log.evidence.settle(described, what_if, notes) != log.all_amps ||
      described.system.cpu_speed != imported.system.cpu_speed ||
      described.bynet.latency_us != imported.bynet.latency_us) {
    throw InputError(
        {.where = file,
         .what = fmt::format("the log was imported as from {} AMPs with system.cpu_speed {} and "
                             "bynet.latency_us {}, and is now said to come from another system",
                             log.all_amps, imported.system.cpu_speed, imported.bynet.latency_us),
         .fix = "import the log again with this --system or --logged; for a what-if, use --set"});
  }
  log.settings = settings_to_keep(described);
}

}  // namespace ampflow::traces
