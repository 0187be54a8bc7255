#include "traces/settings/system_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/input_error.h"
#include "core/limits.h"
#include "core/share_rules.h"
#include "core/text.h"

namespace ampflow::traces {
namespace {

constexpr int kAwtsMax = 500;
constexpr int kCountMax = 1'000'000'000;
constexpr double kHourMs = 3'600'000;
constexpr double kMbMin = 0.01;
constexpr double kMbMax = 1e9;
constexpr double kWeightMax = 1e6;
constexpr double kGrowthMax = 1'000;
constexpr double kYearS = 31'536'000;

template <class Entry>
Entry& entry_named(std::vector<Entry>& entries, const Setting& setting, const std::string& name,
                   std::size_t count_max = limits::kListEntries) {
  if (name.empty() && !entries.empty()) return entries.back();
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (name == entries[index].name || name == fmt::to_string(index + 1)) return entries[index];
  }
  if (entries.size() == count_max) {
    throw InputError({.where = setting.where,
                      .what = fmt::format("more than {} of {}", count_max, KeyParts(setting.key).section),
                      .fix = "give fewer"});
  }
  Entry& added = entries.emplace_back(Entry{.name = name});
  if constexpr (requires { added.where; }) added.where = setting.where;
  return added;
}

FaultSettings& fault(Settings& s, const Setting& v, const std::string& name) {
  return entry_named(s.faults, v, name);
}

RuleSettings& rule(Settings& s, const Setting& v, const std::string& name) {
  RuleSettings& found = entry_named(s.rules, v, name);
  if (found.workload.empty() && name != v.entry && found.name == name) found.workload = name;
  return found;
}

template <class Value>
void set_in_group(Settings& s, const Setting& v, const std::string& name, Value NodeKind::* member,
                  Value value) {
  entry_named(s.node_groups, v, name).changes.emplace_back([=](NodeKind& kind) { kind.*member = value; });
}

unsigned weekdays(const Setting& setting) {
  constexpr auto kDays = std::to_array<std::string_view>(
      {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});
  unsigned days = 0;
  for (const std::string& word : setting.names()) {
    const auto* const day = std::ranges::find_if(
        kDays, [&](std::string_view one) { return word.size() >= 2 && one.starts_with(lower_case(word)); });
    if (day == kDays.end()) setting.refuse(R"(a list of days, such as ["sat", "sun"])");
    days |= 1U << (day - kDays.begin());
  }
  return days;
}

}  // namespace

WindowSettings& window_named(Settings& settings, const Setting& setting, const std::string& name) {
  return entry_named(settings.windows, setting, name, limits::kWindows);
}

// clang-format off
const KeyTable& timed_keys() {
  static const KeyTable keys = {
    {"system.throttle", [](auto& s, auto& v, auto&) { s.throttle.limit = v.integer(0, kCountMax); }},
    {"workload.NAME.throttle", [](auto& s, auto& v, auto& name) { s.workloads[name].throttle.limit = v.integer(0, kCountMax); }},
    {"table.NAME.throttle", [](auto& s, auto& v, auto& name) { s.tables[name].throttle.limit = v.integer(0, kCountMax); }},
    {"utilities.max_load_tasks", [](auto& s, auto& v, auto&) { s.utilities.max_load_tasks = v.integer(0, 30); }},
    {"utilities.max_load_awt", [](auto& s, auto& v, auto&) { s.utilities.max_load_awt = v.integer(0, kAwtsMax * 3 / 5); }},
    {"workload.NAME.priority", [](auto& s, auto& v, auto& name) {
       s.workloads[name].priority = static_cast<Priority>(v.choice(kPriorityNames)); }},
    {"workload.NAME.expedite", [](auto& s, auto& v, auto& name) { s.workloads[name].expedite = v.flag(); }},
    {"workload.NAME.share", [](auto& s, auto& v, auto& name) { 
       s.workloads[name].share = v.number(0.1, 95);
       s.workloads[name].priority = Priority::kSlg; }},
    {"workload.NAME.tier", [](auto& s, auto& v, auto& name) { s.workloads[name].tier = v.integer(1, kSlgTiers); }},
    {"workload.NAME.group", [](auto& s, auto& v, auto& name) { s.workloads[name].group = lower_case(v.name()); }},
    {"group.NAME.weight", [](auto& s, auto& v, auto& name) { s.groups[name].weight = v.number(0.01, kWeightMax); }},
    {"partition.NAME.weight", [](auto& s, auto& v, auto& name) { s.partition_weights[name] = v.number(0.01, kWeightMax); }},
  };
  return keys;
}

const KeyTable& fixed_keys() {
  static const KeyTable keys = {
    {"system.nodes", [](auto& s, auto& v, auto&) { s.system.nodes = v.integer(1, limits::kAmps); }},
    {"system.amps_per_node", [](auto& s, auto& v, auto&) { s.system.amps_per_node = v.integer(1, limits::kAmps); }},
    {"system.cores_per_node", [](auto& s, auto& v, auto&) { s.system.cores_per_node = v.integer(1, limits::kCoresPerNode); }},
    {"system.cpu_speed", [](auto& s, auto& v, auto&) { s.system.cpu_speed = v.number(0.01, 100); }},
    {"system.disk_mb_per_s", [](auto& s, auto& v, auto&) { s.system.disk_mb_per_s = v.amount(kMbMin, kMbMax); }},
    {"system.bynet_mb_per_s", [](auto& s, auto& v, auto&) { s.system.bynet_mb_per_s = v.amount(kMbMin, kMbMax); }},
    {"system.memory_mb", [](auto& s, auto& v, auto&) { s.system.memory_mb = v.amount(1, kMbMax); }},
    {"system.throttle_exempt", [](auto& s, auto& v, auto&) { s.throttle.exempt = v.names(); }},
    {"system.throttle_all_amp_only", [](auto& s, auto& v, auto&) { s.throttle.all_amp_only = v.flag(); }},
    {"system.clique_size", [](auto& s, auto& v, auto&) { s.cliques.size = v.integer(1, 64); }},
    {"system.hot_standby", [](auto& s, auto& v, auto&) { s.cliques.hot_standby = v.count_or_flag(64); }},
    {"system.restart_s", [](auto& s, auto& v, auto&) { s.cliques.restart_s = v.number(0, 86'400); }},
    {"awt.total", [](auto& s, auto& v, auto&) { s.awt.total = v.integer(25, kAwtsMax); }},
    {"awt.new_work_limit", [](auto& s, auto& v, auto&) { s.awt.new_work_limit = v.integer(1, kAwtsMax); }},
    {"awt.expedited_reserve", [](auto& s, auto& v, auto&) { s.awt.expedited_reserve = v.integer(0, 20); }},
    {"awt.expedited_level2", [](auto& s, auto& v, auto&) { s.awt.expedited_level2 = v.integer(0, 20); }},
    {"flow_control.queue_limit", [](auto& s, auto& v, auto&) { s.flow_control.queue_limit = v.integer(1, kCountMax); }},
    {"flow_control.retry_ms", [](auto& s, auto& v, auto&) { s.flow_control.retry_ms = v.number(0.001, kHourMs); }},
    {"flow_control.retry_max_ms", [](auto& s, auto& v, auto&) { s.flow_control.retry_max_ms = v.number(0.001, kHourMs); }},
    {"bynet.latency_us", [](auto& s, auto& v, auto&) { s.bynet.latency_us = v.number(1, 1e8); }},
    {"bynet.merge_rows_per_s", [](auto& s, auto& v, auto&) { s.bynet.merge_rows_per_s = v.number(1, 1e12); }},
    {"hashmap.bucket_bits", [](auto& s, auto& v, auto&) {
       s.hashmap.bucket_bits = v.choice(std::to_array<std::string_view>({"16", "20"})) == 0 ? 16 : 20; }},
    {"hashmap.cluster_size", [](auto& s, auto& v, auto&) { s.hashmap.cluster_size = v.integer(2, 8); }},
    {"locks.deadlock_check_s", [](auto& s, auto& v, auto&) { s.locks.deadlock_check_s = v.number(0.001, 86'400); }},
    {"utilities.over_limit", [](auto& s, auto& v, auto&) {
       s.utilities.reject_over_limit = v.choice(std::to_array<std::string_view>({"delay", "reject"})) == 1; }},
    {"utilities.sleep_s", [](auto& s, auto& v, auto&) { s.utilities.sleep_s = v.number(1, 86'400); }},
    {"utilities.tenacity_s", [](auto& s, auto& v, auto&) { s.utilities.tenacity_s = v.number(0, 30 * 86'400); }},
    {"utilities.max_stream_sessions", [](auto& s, auto& v, auto&) { s.utilities.max_stream_sessions = v.integer(0, kCountMax); }},
    {"stream.NAME.sessions", [](auto& s, auto& v, auto& name) { s.streams[name].sessions = v.integer(1, limits::kStreamSessions); }},
    {"stream.NAME.pack", [](auto& s, auto& v, auto& name) { s.streams[name].pack = v.integer(1, limits::kPackRows); }},
    {"stream.NAME.serialize", [](auto& s, auto& v, auto& name) { s.streams[name].serialize = v.flag(); }},
    {"stream.NAME.rate", [](auto& s, auto& v, auto& name) { s.streams[name].rate = v.number(0, limits::kStreamRowsPerMin); }},
    {"stream.NAME.keys", [](auto& s, auto& v, auto& name) { s.streams[name].keys = v.integer(0, kCountMax); }},
    {"stream.NAME.zipf", [](auto& s, auto& v, auto& name) { s.streams[name].zipf = v.number(0, limits::kZipf); }},
    {"table.NAME.amps", [](auto& s, auto& v, auto& name) { s.tables[name].amps = v.integer(1, limits::kAmps); }},
    {"replay.arrival_rate", [](auto& s, auto& v, auto&) { s.replay.arrival_rate = v.number(0.001, 1e9); }},
    {"replay.interval_s", [](auto& s, auto& v, auto&) { s.replay.interval_s = v.integer(1, 86'400); }},
    {"replay.backlog_limit", [](auto& s, auto& v, auto&) { s.replay.backlog_limit = v.integer(1, kCountMax); }},
    {"table.NAME.fallback", [](auto& s, auto& v, auto& name) { s.tables[name].fallback = v.flag(); }},
    {"awt.memory_mb", [](auto& s, auto& v, auto&) { s.awt.memory_mb = v.amount(kMbMin, kMbMax); }},
    {"hashmap.move_mb_per_s", [](auto& s, auto& v, auto&) { s.hashmap.move_mb_per_s = v.number(kMbMin, kMbMax); }},
    {"import.awts_per_request", [](auto& s, auto& v, auto&) { s.import.awts_per_request = v.number(1, 20); }},
    {"table.NAME.amp_rows", [](auto& s, auto& v, auto& name) { 
       s.tables[name].amp_rows = v.toml == "[]" || lower_case(v.text) == "even" ? std::vector<double>() : v.weights("one for each AMP");
       s.tables[name].amps_when_stated = 0; }},
    {"table.NAME.throttle_exempt", [](auto& s, auto& v, auto& name) { s.tables[name].throttle.exempt = v.names(); }},
    {"table.NAME.throttle_all_amp_only", [](auto& s, auto& v, auto& name) { s.tables[name].throttle.all_amp_only = v.flag(); }},
    {"table.NAME.size_gb", [](auto& s, auto& v, auto& name) { s.tables[name].size_gb = v.number(0.001, 1e6); }},
    {"table.NAME.move_at", [](auto& s, auto& v, auto& name) { s.tables[name].move_at = v.moment(); }},
    {"workload.NAME.throttle_all_amp_only", [](auto& s, auto& v, auto& name) { s.workloads[name].throttle.all_amp_only = v.flag(); }},
    {"workload.NAME.drop", [](auto& s, auto& v, auto& name) { s.workloads[name].drop = v.flag(); }},
    {"workload.NAME.shift_s", [](auto& s, auto& v, auto& name) { s.workloads[name].shift_s = v.number(-kYearS, kYearS); }},
    {"workload.NAME.skew", [](auto& s, auto& v, auto& name) { s.workloads[name].skew = v.number(0, 1); }},
    {"group.NAME.partition", [](auto& s, auto& v, auto& name) { s.groups[name].partition = lower_case(v.name()); }},
    {"growth.requests", [](auto& s, auto& v, auto&) { s.growth.requests = v.number(0.001, kGrowthMax); }},
    {"growth.data", [](auto& s, auto& v, auto&) { s.growth.data = v.number(0.001, kGrowthMax); }},
    {"growth.spread_s", [](auto& s, auto& v, auto&) { s.growth_spread_s = v.number(0, 3'600); }},
    {"growth.NAME.requests", [](auto& s, auto& v, auto& name) { s.workload_growth[name].requests = v.number(0.001, kGrowthMax); }},
    {"growth.NAME.data", [](auto& s, auto& v, auto& name) { s.workload_growth[name].data = v.number(0.001, kGrowthMax); }},
  };
  return keys;
}

const KeyTable& list_keys() {
  static const KeyTable keys = {
    {"node_group.nodes", [](auto& s, auto& v, auto& name) { set_in_group(s, v, name, &NodeKind::nodes, v.integer(0, limits::kAmps)); }},
    {"node_group.amps_per_node", [](auto& s, auto& v, auto& name) { set_in_group(s, v, name, &NodeKind::amps_per_node, v.integer(1, limits::kAmps)); }},
    {"node_group.cores_per_node", [](auto& s, auto& v, auto& name) { set_in_group(s, v, name, &NodeKind::cores_per_node, v.integer(1, limits::kCoresPerNode)); }},
    {"node_group.cpu_speed", [](auto& s, auto& v, auto& name) { set_in_group(s, v, name, &NodeKind::cpu_speed, v.number(0.01, 100)); }},
    {"node_group.disk_mb_per_s", [](auto& s, auto& v, auto& name) { set_in_group(s, v, name, &NodeKind::disk_mb_per_s, v.amount(kMbMin, kMbMax)); }},
    {"node_group.bynet_mb_per_s", [](auto& s, auto& v, auto& name) { set_in_group(s, v, name, &NodeKind::bynet_mb_per_s, v.amount(kMbMin, kMbMax)); }},
    {"node_group.memory_mb", [](auto& s, auto& v, auto& name) { set_in_group(s, v, name, &NodeKind::memory_mb, v.amount(1, kMbMax)); }},
    {"fault.amp", [](auto& s, auto& v, auto& name) { fault(s, v, name).amp = v.integer(0, limits::kAmps - 1); }},
    {"fault.node", [](auto& s, auto& v, auto& name) { fault(s, v, name).node = v.integer(0, limits::kAmps - 1); }},
    {"fault.bynet", [](auto& s, auto& v, auto& name) { fault(s, v, name).bynet = v.flag(); }},
    {"fault.from_s", [](auto& s, auto& v, auto& name) { fault(s, v, name).from = v.moment(); }},
    {"fault.until_s", [](auto& s, auto& v, auto& name) { fault(s, v, name).until = v.moment(); }},
    {"fault.from", [](auto& s, auto& v, auto& name) { fault(s, v, name).from = v.moment(); }},
    {"fault.until", [](auto& s, auto& v, auto& name) { fault(s, v, name).until = v.moment(); }},
    {"rule.workload", [](auto& s, auto& v, auto& name) { rule(s, v, name).workload = v.name(); }},
    {"rule.user", [](auto& s, auto& v, auto& name) { rule(s, v, name).patterns[RuleSettings::kUser] = v.names(); }},
    {"rule.account", [](auto& s, auto& v, auto& name) { rule(s, v, name).patterns[RuleSettings::kAccount] = v.names(); }},
    {"rule.app", [](auto& s, auto& v, auto& name) { rule(s, v, name).patterns[RuleSettings::kApp] = v.names(); }},
    {"rule.statement", [](auto& s, auto& v, auto& name) { rule(s, v, name).patterns[RuleSettings::kStatement] = v.names(); }},
    {"rule.query_band", [](auto& s, auto& v, auto& name) { rule(s, v, name).patterns[RuleSettings::kQueryBand] = v.names(); }},
    {"rule.from_workload", [](auto& s, auto& v, auto& name) { rule(s, v, name).patterns[RuleSettings::kFromWorkload] = v.names(); }},
    {"rule.cpu_min_s", [](auto& s, auto& v, auto& name) { rule(s, v, name).cpu_min_s = v.number(0, 1e12); }},
    {"rule.cpu_max_s", [](auto& s, auto& v, auto& name) { rule(s, v, name).cpu_max_s = v.number(0, 1e12); }},
    {"window.from", [](auto& s, auto& v, auto& name) { window_named(s, v, name).from_ns = v.time_of_day() % kDay; }},
    {"window.until", [](auto& s, auto& v, auto& name) { window_named(s, v, name).until_ns = v.time_of_day() % kDay; }},
    {"window.days", [](auto& s, auto& v, auto& name) { window_named(s, v, name).days = weekdays(v); }},
  };
  return keys;
}
// clang-format on

}  // namespace ampflow::traces
