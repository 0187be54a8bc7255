#include "replay/report/idle_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.h"
#include "replay/report/wording.h"
#include "traces/settings/setting.h"

namespace ampflow::report {
namespace {

// Such as "workload.web", for all that the input has.
std::set<std::string> subjects_in(const TraceNames& names) {
  std::set<std::string> subjects;
  for (const std::string& name : names.workloads)
    subjects.insert({"workload." + lower_case(name), "growth." + lower_case(name)});
  for (const std::string& name : names.tables) subjects.insert("table." + lower_case(name));
  for (const StreamJob& job : names.streams) subjects.insert("stream." + lower_case(job.name));
  return subjects;
}

// What other keys depend on, such as "workload.web.throttle" if it ever has a limit.
void add_in_force(const Settings& settings, std::set<std::string>& in_force) {
  if (settings.throttle.limit > 0) in_force.insert("system.throttle");
  for (const auto& [name, workload] : settings.workloads) {
    if (workload.throttle.limit > 0) in_force.insert("workload." + name + ".throttle");
    if (workload.priority == Priority::kSlg) in_force.insert("workload." + name + ".slg");
    if (workload.priority == Priority::kTactical || workload.group.empty()) continue;
    in_force.insert({"group." + workload.group, "group.default", "partition.default"});
  }
  for (const auto& [name, group] : settings.groups) {
    if (in_force.contains("group." + name)) in_force.insert("partition." + group.partition);
  }
  for (const auto& [name, table] : settings.tables) {
    if (table.throttle.limit > 0) in_force.insert("table." + name + ".throttle");
    if (table.move_at) in_force.insert("table." + name + ".move_at");
  }
}

// Empty if the key may have an effect.
std::string why_idle(const traces::KeyParts& key, const std::set<std::string>& in_force) {
  if (key.section == "window") return "";  // what it changes is among the keys of its hours
  const std::string subject = key.name.empty() ? key.section : key.section + "." + key.name;
  const auto unless = [&](const std::string& part, const char* reason) {
    return in_force.contains(subject + part) ? "" : reason;
  };
  const bool of_input = key.section == "workload" || key.section == "growth" || key.section == "table" ||
                        key.section == "stream";
  if (of_input && !key.name.empty() && !in_force.contains(subject)) return "the input has no such name";
  if (key.section == "group" || key.section == "partition") return unless("", "no workload runs there");
  if (key.last.starts_with("throttle_")) return unless(".throttle", "the throttle has no limit");
  if (key.last == "tier" || key.last == "share") return unless(".slg", "the workload is in no SLG tier");
  if (key.last == "size_gb") return unless(".move_at", "the table has no move_at");
  return "";
}

}  // namespace

std::vector<std::string> idle_setting_notes(const Settings& settings, const TraceNames& names,
                                            const Timetable& timetable) {
  std::set<std::string> in_force = subjects_in(names);
  std::set<std::string> stated;
  for (const Settings& one : timetable.settings_by_regime(settings)) {
    add_in_force(one, in_force);
    for (const auto& entry : one.stated_at) stated.insert(entry.first);
  }
  std::map<std::string, std::vector<std::string>> keys_by_reason;
  for (const std::string& key : stated) {
    const std::string reason = why_idle(traces::KeyParts(key), in_force);
    if (!reason.empty()) keys_by_reason[reason].push_back(excerpt(key));
  }
  constexpr std::size_t kShown = 3;
  std::vector<std::string> notes;
  notes.reserve(keys_by_reason.size());
  for (const auto& [reason, keys] : keys_by_reason) {
    notes.push_back(fmt::format("{}{} changed nothing, as {}.", fmt::join(first_few(keys, kShown), ", "),
                                keys.size() > kShown ? fmt::format(" and {} more", keys.size() - kShown) : "",
                                reason));
  }
  return notes;
}

}  // namespace ampflow::report
