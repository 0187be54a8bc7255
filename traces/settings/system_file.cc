#include "traces/settings/system_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/settings/bucket_map_file.h"
#include "traces/settings/key_file.h"
#include "traces/settings/system_keys.h"

namespace ampflow::traces {
namespace {

constexpr const char* kMapFileKey = "hashmap.map_file";
constexpr const char* kKeyFileKey = "stream.NAME.key_file";

// The value is checked at once, by trying it.
SettingChanges::Change change_by(Setter set, const Setting& setting, const std::string& name) {
  Settings trial;
  set(trial, setting, name);
  return [=](Settings& settings) { set(settings, setting, name); };
}

SettingChanges::Change noting_place(const Setting& setting, SettingChanges::Change change) {
  return [change = std::move(change), plain = KeyParts(setting.key).plain(), where = setting.where,
          toml = setting.toml](Settings& settings) {
    change(settings);
    settings.stated_at[plain] = where;
    settings.stated_as[plain] = toml;
  };
}

// Its key is window.NAME.KEY, or window.KEY in a [[window]] or for the last window.
SettingChanges::Change change_of_window(const Setting& setting) {
  Setting inner = setting;
  inner.key.erase(0, inner.key.find('.') + 1);
  std::string name = setting.entry;
  const std::size_t dot = inner.key.find('.');
  // A window may be called after a section, as in window.table.system.throttle.
  const auto is_timed = [](const std::string& key) { return timed_keys().contains(KeyParts(key).pattern()); };
  if (dot != std::string::npos &&
      (!is_timed(inner.key) || (name.empty() && is_timed(inner.key.substr(dot + 1))))) {
    name = lower_case(inner.key.substr(0, dot));
    inner.key.erase(0, dot + 1);
  }
  if (const auto own = list_keys().find("window." + lower_case(inner.key)); own != list_keys().end())
    return change_by(own->second, setting, name);

  const KeyParts key(inner.key);
  const auto timed = timed_keys().find(key.pattern());
  if (timed == timed_keys().end()) {
    std::vector<std::string> known = {"from", "until", "days"};
    for (const auto& entry : timed_keys()) known.push_back(entry.first);
    throw InputError({.where = setting.where,
                      .what = "a window has no such setting",
                      .found = excerpt(inner.key),
                      .fix = fmt::format("use one of {}", fmt::join(known, ", "))});
  }
  return [=, change = noting_place(inner, change_by(timed->second, setting, key.name))](Settings& settings) {
    window_named(settings, setting, name).changes.push_back(change);
  };
}

// A file that the setting names is read here, and not each time that the change is applied.
SettingChanges::Change change_of(const Setting& setting, const std::string& encoding) {
  const KeyParts key(setting.key);
  if (key.section == "window") return change_of_window(setting);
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
  if (const auto listed = list_keys().find(key.section + "." + key.last); listed != list_keys().end()) {
    // To TOML a [fault.night] below a [[fault]] is part of it, but it is meant as an entry of its own.
    return change_by(listed->second, setting, key.name.empty() ? setting.entry : key.name);
  }
  for (const KeyTable* keys : {&fixed_keys(), &timed_keys()}) {
    const auto known = keys->find(key.pattern());
    if (known != keys->end()) return change_by(known->second, setting, key.name);
  }
  refuse_unknown_key(setting, system_keys(), "docs/formats.md");
}

}  // namespace

std::vector<std::string> system_keys() {
  std::vector<std::string> keys = {kMapFileKey, kKeyFileKey};
  for (const KeyTable* table : {&fixed_keys(), &timed_keys(), &list_keys()}) {
    for (const auto& entry : *table) keys.push_back(entry.first);
  }
  return keys;
}

void SettingChanges::add(const Setting& setting, const std::string& encoding) {
  changes_.push_back(noting_place(setting, change_of(setting, encoding)));
  if (const std::string key = KeyParts(setting.key).pattern(); key == kMapFileKey || key == kKeyFileKey)
    named_files_.push_back(setting.path());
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
