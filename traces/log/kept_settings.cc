#include "traces/log/kept_settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/awt_rules.h"
#include "core/flow_rules.h"
#include "core/input_error.h"
#include "core/text.h"
#include "traces/settings/system_file.h"

namespace ampflow::traces {
namespace {

// Some other settings name files, which a trace must not have opened.
bool is_kept(const std::string& key) {
  constexpr auto kSections = std::to_array<std::string_view>(
      {"system", "node_group", "bynet", "awt", "flow_control", "import", "utilities", "partition", "group"});
  constexpr auto kOfWorkloads = std::to_array<std::string_view>(
      {"priority", "expedite", "throttle", "throttle_all_amp_only", "share", "tier", "group"});
  const KeyParts parts(key);
  if (parts.section == "workload") return std::ranges::count(kOfWorkloads, parts.last) > 0;
  return std::ranges::count(kSections, parts.section) > 0;
}

bool has_other_priorities(const Settings& now, const Settings& then) {
  return std::ranges::any_of(now.workloads, [&](const auto& entry) {
    const auto found = then.workloads.find(entry.first);
    const WorkloadSettings before = found == then.workloads.end() ? WorkloadSettings{} : found->second;
    return entry.second.priority != before.priority || entry.second.expedite != before.expedite;
  });
}

// The first setting that would have changed the calibration, or else nothing.
std::string_view what_differs(const LogFacts& log, const Settings& now, const Settings& then) {
  const LoggedSystem system = logged_system(now, log.all_amps);
  const LoggedSystem imported = logged_system(then, log.all_amps);
  if (system.cpu_speed != imported.cpu_speed) return "system.cpu_speed";
  if (system.latency_ns != imported.latency_ns) return "bynet.latency_us";
  const bool cpu_short = log.cores_peak > std::min(system.cores, imported.cores);
  if (cpu_short && system.cores != imported.cores) return "system.cores_per_node";
  const double awts_ratio = std::max({1.0, 1.0 * imported.new_work_limit / system.new_work_limit,
                                      1.0 * imported.pool_awts / system.pool_awts});
  const bool awts_short = log.awts_peak * awts_ratio > 1;
  if (awts_short &&
      (system.new_work_limit != imported.new_work_limit || system.pool_awts != imported.pool_awts))
    return "awt.total, or other limits on AWTs";
  if ((cpu_short || awts_short) && has_other_priorities(now, then)) return "set of priorities";
  if (log.reliance.delays == DelayTreatment::kKept && count_throttles(now) > count_throttles(then))
    return "set of throttles";
  if (system.awts_per_request != imported.awts_per_request) return "import.awts_per_request";
  return "";
}

}  // namespace

bool supply(Settings& described, const std::string& where, const std::string& assignment) {
  if (described.stated_at.contains(KeyParts(key_of(assignment)).plain())) return false;
  SettingChanges change;
  change.add_assignment(where, assignment);
  change.apply_to(described);
  return true;
}

int count_throttles(const Settings& settings) {
  const auto has_limit = [](const auto& entry) { return entry.second.throttle.limit > 0; };
  return (settings.throttle.limit > 0 ? 1 : 0) +
         static_cast<int>(std::ranges::count_if(settings.workloads, has_limit));
}

std::string workload_key(const std::string& workload, std::string_view setting) {
  return fmt::format("workload.{}.{}", lower_case(workload), setting);
}

LoggedSystem logged_system(const Settings& described, int all_amps) {
  const AwtRules awt(described);
  const bool cores_known = described.stated_at.contains("system.cores_per_node");
  return {.all_amps = all_amps,
          .amps_per_node = static_cast<double>(described.amps()) / static_cast<double>(described.nodes()),
          .cores = cores_known ? static_cast<double>(described.cores()) : kForever,
          .cpu_speed = described.system.cpu_speed,
          .latency_ns = round_nanos(described.bynet.latency_us * kMicrosecond),
          .new_work_limit = awt.limit[kWork00],
          .pool_awts = std::max(awt.unassigned, 1) + awt.reserve[kWork00] + awt.reserve[kWork01],
          .expedited_reserve = awt.reserve[kWork08],
          .queue_limit = FlowRules(described).queue_limit,
          .awts_per_request = described.import.awts_per_request};
}

std::map<std::string, std::string> assumptions_of(const LogFacts& log, const Settings& described) {
  const Reliance& reliance = log.reliance;
  const bool one_number = reliance.awts <= AwtSource::kStated;
  return {{"awts_per_request", one_number ? fmt::to_string(described.import.awts_per_request)
                                          : std::string(kAwtSourceNames[static_cast<int>(reliance.awts)])},
          {"cpu", reliance.cores_known ? "shared" : "never short"},
          {"missing_work", reliance.cpu_logged_share > 0 ? "measured" : "unknown"}};
}

std::vector<std::string> settings_to_keep(const Settings& described) {
  // The list is never empty, since that is how a trace shows that it was a log.
  std::map<std::string, std::string> values = described.stated_as;
  values["system.cpu_speed"] = fmt::to_string(described.system.cpu_speed);
  std::vector<std::string> kept;
  for (const auto& [key, value] : values) {
    if (is_kept(key) && !key.starts_with("node_group.")) kept.push_back(fmt::format("{}={}", key, value));
  }
  const std::vector<NodeKind> kinds = described.node_kinds();
  for (std::size_t group = 1; group < kinds.size(); ++group) {
    const auto keep = [&](std::string_view key, auto NodeKind::* member) {
      if (key == "nodes" || kinds[group].*member != described.system.*member)
        kept.push_back(fmt::format("node_group.{}.{}={}", group, key, kinds[group].*member));
    };
    keep("nodes", &NodeKind::nodes);
    keep("amps_per_node", &NodeKind::amps_per_node);
    keep("cores_per_node", &NodeKind::cores_per_node);
    keep("cpu_speed", &NodeKind::cpu_speed);
    keep("disk_mb_per_s", &NodeKind::disk_mb_per_s);
    keep("bynet_mb_per_s", &NodeKind::bynet_mb_per_s);
    keep("memory_mb", &NodeKind::memory_mb);
  }
  return kept;
}

void settle_imported_log(const std::string& file, LogFacts& log, Settings& described, bool what_if,
                         std::vector<std::string>& notes) {
  const bool groups_restated = !described.node_groups.empty();
  Settings imported;
  for (const std::string& setting : log.settings) {
    if (!is_kept(key_of(setting))) continue;
    supply(imported, file, setting);
    if (!groups_restated || !setting.starts_with("node_group.")) supply(described, file, setting);
  }
  std::vector<std::string> unused;
  log.evidence.settle(imported, false, unused);
  const bool same_amps = log.evidence.settle(described, what_if, notes) == log.all_amps;
  const std::string_view difference = same_amps ? what_differs(log, described, imported) : "number of AMPs";
  if (!difference.empty()) {
    throw InputError(
        {.where = file,
         .what = fmt::format("the log was imported as from {} AMPs, and is now said to come from "
                             "another system, with another {}",
                             log.all_amps, difference),
         .fix = "import the log again with this --system or --logged; for a what-if, use --set"});
  }
  log.reliance.cores_known = described.stated_at.contains("system.cores_per_node");
  log.settings = settings_to_keep(described);
}

}  // namespace ampflow::traces
