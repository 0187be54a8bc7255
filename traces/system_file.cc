#include "traces/system_file.h"

#include <fmt/format.h>

#include <array>
#include <bit>

#include "core/input_error.h"
#include "core/limits.h"
#include "traces/bucket_map_file.h"
#include "traces/key_file.h"

namespace ampflow::traces {
namespace {

// `name` is what stands for NAME in the key.
using Setter = void (*)(Settings& s, const Setting& v, const std::string& name);

const std::map<std::string, Setter>& known_keys() {
  constexpr int kAwtsMax = 500;
  constexpr int kCountMax = 1'000'000'000;
  constexpr double kHourMs = 3'600'000;
  // clang-format off
  static const std::map<std::string, Setter> keys = {
    {"system.nodes", [](auto& s, auto& v, auto&) { s.system.nodes = v.integer(1, limits::kAmps); }},
    {"system.amps_per_node", [](auto& s, auto& v, auto&) { s.system.amps_per_node = v.integer(1, limits::kAmps); }},
    {"system.cores_per_node", [](auto& s, auto& v, auto&) { s.system.cores_per_node = v.integer(1, limits::kCoresPerNode); }},
    {"system.cpu_speed", [](auto& s, auto& v, auto&) { s.system.cpu_speed = v.number(0.01, 100); }},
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
    {"utilities.max_load_tasks", [](auto& s, auto& v, auto&) { s.utilities.max_load_tasks = v.integer(0, 30); }},
    {"utilities.max_load_awt", [](auto& s, auto& v, auto&) { s.utilities.max_load_awt = v.integer(0, kAwtsMax); }},
    {"utilities.over_limit", [](auto& s, auto& v, auto&) {
       s.utilities.reject_over_limit = v.choice(std::to_array<std::string_view>({"delay", "reject"})) == 1; }},
    {"utilities.sleep_s", [](auto& s, auto& v, auto&) { s.utilities.sleep_s = v.number(1, 86'400); }},
    {"utilities.tenacity_s", [](auto& s, auto& v, auto&) { s.utilities.tenacity_s = v.number(0, 30 * 86'400); }},
    {"utilities.max_stream_sessions", [](auto& s, auto& v, auto&) { s.utilities.max_stream_sessions = v.integer(0, kCountMax); }},
    {"stream.NAME.sessions", [](auto& s, auto& v, auto& name) { s.streams[name].sessions = v.integer(1, limits::kStreamSessions); }},
    {"stream.NAME.pack", [](auto& s, auto& v, auto& name) { s.streams[name].pack = v.integer(1, limits::kPackRows); }},
    {"stream.NAME.serialize", [](auto& s, auto& v, auto& name) { s.streams[name].serialize = v.flag(); }},
    {"stream.NAME.rate", [](auto& s, auto& v, auto& name) { s.streams[name].rate = v.number(0, 1e12); }},
    {"stream.NAME.keys", [](auto& s, auto& v, auto& name) { s.streams[name].keys = v.integer(0, kCountMax); }},
    {"stream.NAME.zipf", [](auto& s, auto& v, auto& name) { s.streams[name].zipf = v.number(0, limits::kZipf); }},
    {"table.NAME.amps", [](auto& s, auto& v, auto& name) { s.tables[name].amps = v.integer(1, limits::kAmps); }},
    {"replay.arrival_rate", [](auto& s, auto& v, auto&) { s.replay.arrival_rate = v.number(0.001, 1e9); }},
    {"replay.interval_s", [](auto& s, auto& v, auto&) { s.replay.interval_s = v.integer(1, 86'400); }},
    {"replay.backlog_limit", [](auto& s, auto& v, auto&) { s.replay.backlog_limit = v.integer(1, kCountMax); }},
    {"workload.NAME.priority", [](auto& s, auto& v, auto& name) {
       s.workloads[name].priority = static_cast<Priority>(v.choice(kPriorityNames)); }},
    {"workload.NAME.expedite", [](auto& s, auto& v, auto& name) { s.workloads[name].expedite = v.flag(); }},
    {"table.NAME.fallback", [](auto& s, auto& v, auto& name) { s.tables[name].fallback = v.flag(); }},
    {"table.NAME.amp_rows", [](auto& s, auto& v, auto& name) {
       s.tables[name].amp_rows = v.weights("one for each AMP");
       s.tables[name].amps_when_stated = 0; }},
  };
  // clang-format on
  return keys;
}

constexpr const char* kMapFileKey = "hashmap.map_file";
constexpr const char* kKeyFileKey = "stream.NAME.key_file";

// A file that the setting names is read here, and not each time that the change is applied.
SettingChanges::Change change_of(const Setting& setting, const KeyParts& key, const std::string& encoding) {
  if (key.pattern() == kMapFileKey) {
    return [map = read_bucket_map(setting.path(), encoding)](Settings& settings) {
      settings.hashmap.site_map = map;
      if (!settings.stated_at.contains("hashmap.bucket_bits"))
        settings.hashmap.bucket_bits = std::countr_zero(map.size());
    };
  }
  if (key.pattern() == kKeyFileKey) {
    return [name = key.name, words = read_key_file(setting.path(), encoding)](Settings& settings) {
      settings.streams[name].file_keys = words;
    };
  }
  const auto known = known_keys().find(key.pattern());
  if (known == known_keys().end()) refuse_unknown_key(setting, system_keys(), "docs/formats.md");
  Settings trial;
  known->second(trial, setting, key.name);
  return
      [setting, name = key.name, set = known->second](Settings& settings) { set(settings, setting, name); };
}

}  // namespace

std::vector<std::string> system_keys() {
  std::vector<std::string> keys = {kMapFileKey, kKeyFileKey};
  for (const auto& entry : known_keys()) keys.push_back(entry.first);
  return keys;
}

void SettingChanges::add(const Setting& setting, const std::string& encoding) {
  const KeyParts key(setting.key);
  changes_.push_back(change_of(setting, key, encoding));
  changes_.emplace_back([plain = key.plain(), where = setting.where](Settings& settings) {
    settings.stated_at[plain] = where;
  });
}

void SettingChanges::add_file(const std::string& path, const std::string& encoding) {
  for (const Setting& setting : parse_settings(read_toml_text(path, encoding), path)) add(setting, encoding);
}

void SettingChanges::apply_to(Settings& settings) const {
  for (const Change& change : changes_) change(settings);
  const std::size_t buckets = settings.hashmap.site_map.size();
  if (buckets == 0 || std::countr_zero(buckets) == settings.hashmap.bucket_bits) return;
  throw InputError({.where = settings.stated_at["hashmap.bucket_bits"],
                    .what = fmt::format("hashmap.bucket_bits is {}, but hashmap.map_file has {} buckets",
                                        settings.hashmap.bucket_bits, buckets),
                    .fix = fmt::format("make it {}, or leave it out", std::countr_zero(buckets))});
}

void tie_tables_to_amps(Settings& settings) {
  for (auto& [name, table] : settings.tables) {
    if (table.amps_when_stated == 0) table.amps_when_stated = static_cast<int>(settings.amps());
  }
}

}  // namespace ampflow::traces
