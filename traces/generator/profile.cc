#include "traces/generator/profile.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "core/input_error.h"
#include "core/limits.h"
#include "core/system.h"
#include "core/text.h"
#include "traces/generator/built_in_profiles.h"
#include "traces/step_rules.h"

namespace ampflow::traces {
namespace {

constexpr std::size_t kClassesMax = 256;
constexpr std::string_view kDayParts = "one for each equal part of the day";

std::vector<StepKind> step_kinds(const Setting& setting) {
  static_assert(limits::kListValues <= limits::kStepsPerRequest);
  const std::vector<Setting> items = setting.items();
  std::vector<StepKind> kinds;
  for (const Setting& item : items.empty() ? std::span(&setting, 1) : items)
    kinds.push_back(static_cast<StepKind>(item.choice(kStepKindNames)));
  return kinds;
}

const std::map<std::string, void (*)(Profile&, const Setting&)>& trace_keys() {
  // clang-format off
  static const std::map<std::string, void (*)(Profile&, const Setting&)> keys = {
    {"trace.hours", [](auto& p, auto& v) { p.hours = v.number(1e-6, to_seconds(limits::kArrivalNs) / 3'600); p.requests = 0; }},
    {"trace.requests", [](auto& p, auto& v) { p.requests = v.integer(std::uint64_t{1}, limits::kRequests); }},
    {"trace.scale", [](auto& p, auto& v) { p.scale = v.number(1e-6, 1e6); }},
    {"trace.day_shape", [](auto& p, auto& v) { p.day_shape = v.weights(kDayParts); }},
  };
  // clang-format on
  return keys;
}

const std::map<std::string, void (*)(RequestClass&, const Setting&)>& class_keys() {
  constexpr double kRunMaxS = 1e6;
  constexpr std::uint32_t kSessionsMax = limits::kStreamSessions;
  // clang-format off
  static const std::map<std::string, void (*)(RequestClass&, const Setting&)> keys = {
    {"class.NAME.workload", [](auto& c, auto& v) { c.workload = v.name(); }},
    {"class.NAME.per_hour", [](auto& c, auto& v) { c.per_hour = v.number(0, 1e12); }},
    {"class.NAME.day_shape", [](auto& c, auto& v) { c.day_shape = v.weights(kDayParts); }},
    {"class.NAME.from_hour", [](auto& c, auto& v) { c.from_hour = v.number(0, 24); }},
    {"class.NAME.until_hour", [](auto& c, auto& v) { c.until_hour = v.number(0, 24); }},
    {"class.NAME.arrivals", [](auto& c, auto& v) {
       c.evenly_spaced = v.choice(std::to_array<std::string_view>({"random", "even"})) == 1; }},
    {"class.NAME.steps", [](auto& c, auto& v) { c.steps = step_kinds(v); }},
    {"class.NAME.shares", [](auto& c, auto& v) { c.shares = v.weights("one for each step"); }},
    {"class.NAME.median_s", [](auto& c, auto& v) { c.median_s = v.number(1e-6, kRunMaxS); }},
    {"class.NAME.p99_s", [](auto& c, auto& v) { c.p99_s = v.number(0, kRunMaxS); }},
    {"class.NAME.max_s", [](auto& c, auto& v) { c.max_s = v.number(1e-6, kRunMaxS); }},
    {"class.NAME.parse_s", [](auto& c, auto& v) { c.parse_s = v.number(0, kRunMaxS); }},
    {"class.NAME.cpu", [](auto& c, auto& v) { c.cpu = v.number(0, 1); }},
    {"class.NAME.io_mb_per_s", [](auto& c, auto& v) { c.io_mb_per_s = v.number(0, 1e4); }},
    {"class.NAME.bynet_mb_per_s", [](auto& c, auto& v) { c.bynet_mb_per_s = v.number(0, 1e4); }},
    {"class.NAME.skew", [](auto& c, auto& v) { c.skew = v.number(0, 100); }},
    {"class.NAME.amps", [](auto& c, auto& v) { c.amps = v.integer(1, limits::kAmps); }},
    {"class.NAME.rows", [](auto& c, auto& v) { c.rows = v.integer(std::int64_t{0}, limits::kRows); }},
    {"class.NAME.table", [](auto& c, auto& v) { c.table = v.name(); }},
    {"class.NAME.tables", [](auto& c, auto& v) { c.tables = v.integer(1, static_cast<int>(limits::kTables)); }},
    {"class.NAME.target_tables", [](auto& c, auto& v) { c.target_tables = v.integer(1, limits::kTargetTables); }},
    {"class.NAME.lock", [](auto& c, auto& v) { c.lock = static_cast<LockMode>(1 + v.choice(std::span(kLockModeNames).subspan(1))); }},
    {"class.NAME.sessions", [](auto& c, auto& v) { c.job.sessions = v.integer(0U, kSessionsMax); }},
    {"class.NAME.keys", [](auto& c, auto& v) { c.job.keys = v.integer(std::int64_t{0}, limits::kKeys); }},
    {"class.NAME.pack", [](auto& c, auto& v) { c.job.pack = v.integer(1, limits::kPackRows); }},
    {"class.NAME.serialize", [](auto& c, auto& v) { c.job.serialize = v.flag(); }},
    {"class.NAME.zipf", [](auto& c, auto& v) { c.job.zipf = v.number(0, limits::kZipf); }},
    {"class.NAME.rate", [](auto& c, auto& v) { c.job.rows_per_min = v.number(0, limits::kStreamRowsPerMin); }},
  };
  // clang-format on
  return keys;
}

[[noreturn]] void refuse_key(const Setting& setting) {
  if (KeyParts(setting.key).plain() == "trace.base") {
    throw InputError({.where = setting.where,
                      .what = "only a profile file can name a base",
                      .fix = "give that profile as PROFILE"});
  }
  std::vector<std::string> known = {"trace.base"};
  for (const auto& entry : trace_keys()) known.push_back(entry.first);
  for (const auto& entry : class_keys()) known.push_back(entry.first);
  refuse_unknown_key(setting, known, "docs/generate.md");
}

RequestClass& class_named(std::vector<RequestClass>& classes, const std::string& name,
                          const Setting& setting) {
  const auto found = std::ranges::find(classes, name, &RequestClass::name);
  if (found != classes.end()) return *found;
  if (classes.size() == kClassesMax) {
    throw InputError({.where = setting.where,
                      .what = fmt::format("more than {} classes", kClassesMax),
                      .fix = "merge those that are alike"});
  }
  return classes.emplace_back(RequestClass{.name = name, .where = setting.where, .workload = name});
}

void check_class(const RequestClass& given, std::span<const RequestClass> all) {
  const auto require = [&](bool holds, std::string_view what, const std::string& fix) {
    if (holds) return;
    throw InputError(
        {.where = given.where, .what = fmt::format("class {} {}", excerpt(given.name), what), .fix = fix});
  };
  const auto has = [&](StepKind kind) { return std::ranges::count(given.steps, kind) > 0; };
  std::vector<std::string> others;
  for (const RequestClass& other : all) {
    if (!other.steps.empty()) others.push_back(other.name);
  }
  require(
      !given.steps.empty(), "has no steps",
      R"(give it some, as in steps = ["all", "merge"])" +
          (others.empty() ? "" : "; the nearest class that has is " + excerpt(nearest(given.name, others))));
  require(given.shares.empty() || given.shares.size() == given.steps.size(),
          "has not as many shares as steps", "give one for each step, or leave them out");
  require(given.p99_s == 0 || given.p99_s >= given.median_s, "has p99_s below median_s", "raise p99_s");
  require(given.max_s >= given.median_s, "has max_s below median_s", "raise max_s");
  require(given.from_hour != given.until_hour, "has from_hour equal to until_hour", "set them apart");
  require(!has(StepKind::kGroup) || given.amps > 0, "has a group step of no size", "give amps");
  require(!given.table.empty() || (!has(StepKind::kLock) && given.tables == 1), "names no table",
          "give table");
  require(!has(StepKind::kStream) || (given.steps.size() == 1 && given.rows > 0), "is not a whole TPump job",
          "make stream its only step, and give rows");
  std::vector<Step> steps;
  for (const StepKind kind : given.steps) steps.emplace_back(given.step_of(kind)).table = 1;
  if (const auto fault = find_step_fault(steps))
    require(false, fmt::format("cannot run, as {}", fault->what),
            "give each load job a class, with its phases in order");
  require(given.job.zipf == 0 || (has(StepKind::kStream) && given.job.keys > 0), "cannot use zipf",
          "give it to a TPump job that has keys, or leave it out");
}

// The value as it must be written in a file that may be saved anywhere.
std::string portable_toml(const Setting& setting) {
  const bool is_path = KeyParts(setting.key).last.ends_with("_file");
  return is_path ? toml_string(std::filesystem::absolute(setting.path()).string()) : setting.toml;
}

// TOML cannot have both [[fault]] and [fault].
void check_entry_is_named(const Setting& setting, std::span<const Setting> all) {
  const KeyParts key(setting.key);
  const auto is_listed = [&](const Setting& one) {
    return !one.entry.empty() && KeyParts(one.key).section == key.section;
  };
  if (!setting.entry.empty() || !key.name.empty() || std::ranges::none_of(all, is_listed)) return;
  throw InputError({.where = setting.where,
                    .what = "this cannot be printed beside the entries of its list",
                    .fix = fmt::format("give its entry's number, as in {}.1.{}", key.section, key.last)});
}

}  // namespace

Step RequestClass::step_of(StepKind kind) const {
  using enum StepKind;
  return {
      .rows = kind == kMerge || kind == kStream ? static_cast<std::uint64_t>(rows) : 0,
      .cpu_ppm = static_cast<std::uint32_t>(round_nanos(cpu * kWholeCorePpm)),
      .amps = static_cast<std::uint16_t>(kind == kGroup || kind == kRedistribute || kind == kEnd ? amps : 0),
      .kind = kind,
      .lock = kind == kLock ? lock : LockMode::kNone,
      .target_tables = static_cast<std::uint8_t>(
          kind == kMultiloadAcquire || kind == kMultiloadApply ? target_tables : 1)};
}

Profile::Profile(std::string profile_name, std::span<const Setting> settings)
    : name(std::move(profile_name)) {
  for (const Setting& setting : settings) {
    const KeyParts key(setting.key);
    if (!is_profile_key(setting.key)) {
      system_changes.add(system.emplace_back(setting));
    } else if (const auto of_trace = trace_keys().find(key.pattern()); of_trace != trace_keys().end()) {
      of_trace->second(*this, setting);
    } else if (const auto of_class = class_keys().find(key.pattern()); of_class != class_keys().end()) {
      of_class->second(class_named(classes, key.name, setting), setting);
    } else {
      refuse_key(setting);
    }
  }
  for (const RequestClass& given : classes) check_class(given, classes);
  Settings described;
  system_changes.apply_to(described);
  amps = System(described, {}).amps;
}

std::string Profile::system_toml() const {
  // A key given twice is written once, with its last value. All stay in order, since that of lists counts.
  std::vector<const Setting*> settings;
  for (const Setting& setting : system) {
    const auto earlier = std::ranges::find_if(settings, [&](const Setting* one) {
      return equal_ignoring_case(one->key, setting.key) && one->entry == setting.entry;
    });
    (earlier == settings.end() ? settings.emplace_back() : *earlier) = &setting;
  }
  std::vector<std::pair<std::string, std::string>> sections = {{"[system]", "[system]\n"}};  // id and text
  for (const Setting* setting : settings) {
    check_entry_is_named(*setting, system);
    const KeyParts key(setting->key);
    const bool bare =
        key.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
    const std::string part = key.name.empty() ? "" : (bare ? key.name : toml_string(key.name));
    const bool listed = !setting->entry.empty();
    const std::string header =
        listed ? "[[" + key.section + "]]" : "[" + key.section + (part.empty() ? "" : ".") + part + "]";
    auto section =
        std::ranges::find(sections, header + setting->entry, [](const auto& one) { return one.first; });
    if (section == sections.end())
      section = sections.emplace(section, header + setting->entry, header + "\n");
    section->second += fmt::format("{}{} = {}\n", listed && !part.empty() ? part + "." : "", key.last,
                                   portable_toml(*setting));
  }
  return fmt::to_string(fmt::join(std::views::values(sections), "\n"));
}

std::string profile_text(const std::string& name, const std::string& encoding) {
  const auto* const built_in = std::ranges::find(kBuiltInProfileNames, name);
  if (built_in != kBuiltInProfileNames.end())
    return std::string(built_in_profile(built_in - kBuiltInProfileNames.begin()));
  std::error_code error;
  if (name == "-" || std::filesystem::exists(name, error)) return read_toml_text(name, encoding);
  throw InputError(
      {.what = "no such profile",
       .found = excerpt(name),
       .fix = fmt::format("give a TOML file or one of {}", fmt::join(kBuiltInProfileNames, ", "))});
}

// NOLINTNEXTLINE(misc-no-recursion): only built-in profiles are bases, and they form no cycle
std::vector<Setting> profile_settings(const std::string& name, const std::string& encoding) {
  std::vector<Setting> own = parse_settings(profile_text(name, encoding), name);
  const auto base =
      std::ranges::find(own, "trace.base", [](const Setting& one) { return lower_case(one.key); });
  if (base == own.end()) return own;
  std::vector<Setting> all =
      profile_settings(std::string(kBuiltInProfileNames[base->choice(kBuiltInProfileNames)]), encoding);
  own.erase(base);
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

bool is_profile_key(std::string_view key) {
  const std::string section = KeyParts(key).section;
  return section == "trace" || section == "class" || section.empty();
}

}  // namespace ampflow::traces
