#include "traces/system_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/input_error.h"
#include "core/limits.h"
#include "core/text.h"
#include "traces/text/decoder.h"
#include "traces/text/numbers.h"

namespace ampflow::traces {
namespace {

// A value, with what is needed to refuse it.
class Given {
 public:
  Given(const toml::node& node, std::string key, std::string where)
      : node_(node), key_(std::move(key)), where_(std::move(where)) {}

  [[nodiscard]] double number(double min, double max) const {
    const std::optional<double> value = as_number(node_);
    if (!value || !(*value >= min && *value <= max)) refuse(fmt::format("a number from {} to {}", min, max));
    return *value;
  }

  [[nodiscard]] int integer(int min, int max) const {
    const std::optional<double> value = as_number(node_);
    if (!value || !(*value >= min && *value <= max) || *value != std::floor(*value)) {
      refuse(fmt::format("a whole number from {} to {}", min, max));
    }
    return static_cast<int>(*value);
  }

  [[nodiscard]] std::size_t choice(std::span<const std::string_view> names) const {
    const auto found = std::ranges::find(names, lower_case(text()));
    if (found == names.end()) refuse(fmt::format("one of {}", fmt::join(names, ", ")));
    return found - names.begin();
  }

  [[nodiscard]] bool flag() const { return choice(std::to_array<std::string_view>({"false", "true"})) == 1; }

  [[nodiscard]] std::vector<double> row_counts() const {
    constexpr double kRowsMax = 1e18;
    std::vector<double> rows;
    if (const toml::array* list = node_.as_array()) {
      for (const toml::node& item : *list) rows.push_back(as_number(item).value_or(-1));
    }
    if (!std::ranges::all_of(rows, [](double count) { return count >= 0 && count <= kRowsMax; }) ||
        std::ranges::none_of(rows, [](double count) { return count > 0; })) {
      refuse("a list of numbers, one for each AMP, none negative and not all 0, such as [100, 400]");
    }
    return rows;
  }

  [[noreturn]] void refuse(const std::string& wanted) const {
    throw InputError({.where = where_,
                      .what = printable(key_) + " cannot have this value",
                      .found = text().empty() ? "" : excerpt(text()),
                      .fix = "give " + wanted});
  }

 private:
  static std::optional<double> as_number(const toml::node& node) {
    if (const auto* integer = node.as_integer()) return static_cast<double>(integer->get());
    if (const auto* text = node.as_string()) {
      // 1,400 could be either of two numbers.
      if (text->get().find(',') != std::string::npos) return std::nullopt;
      return parse_number(trimmed(text->get()), DecimalMark::kPoint);
    }
    return node.value_exact<double>();
  }

  [[nodiscard]] std::string text() const {
    if (const auto* text = node_.as_string()) return std::string(trimmed(text->get()));
    if (const auto* flag = node_.as_boolean()) return flag->get() ? "true" : "false";
    const std::optional<double> number = as_number(node_);
    return number ? fmt::to_string(*number) : "";
  }

  const toml::node& node_;
  std::string key_;
  std::string where_;
};

// `name` is what stands for NAME in the key.
using Setter = void (*)(Settings& s, const Given& v, const std::string& name);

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
       s.tables[name].amp_rows = v.row_counts();
       s.tables[name].amps_when_stated = 0; }},
  };
  // clang-format on
  return keys;
}

void apply(const std::string& given_key, const toml::node& value, const std::string& where,
           Settings& settings) {
  // A name may have dots of its own, as in table.sales.orders.fallback.
  const std::string key = lower_case(given_key);
  const std::size_t first_dot = key.find('.');
  const std::size_t last_dot = key.rfind('.');
  std::string name = first_dot < last_dot ? key.substr(first_dot + 1, last_dot - first_dot - 1) : "";
  if (name.size() > 2 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
  const auto with_name = [&](const std::string& part) {
    return name.empty() ? key : key.substr(0, first_dot + 1) + part + key.substr(last_dot);
  };

  const auto known = known_keys().find(with_name("NAME"));
  if (known == known_keys().end()) {
    std::vector<std::string> keys;
    for (const auto& entry : known_keys()) keys.push_back(entry.first);
    const auto same_ending =
        std::ranges::find_if(keys, [&](const std::string& one) { return one.ends_with("." + key); });
    throw InputError(
        {.where = where,
         .what = "no such setting",
         .found = excerpt(given_key),
         .fix = fmt::format(
             "the nearest is {}; docs/formats.md lists them all",
             same_ending != keys.end() ? *same_ending : nearest(with_name("NAME").substr(0, 256), keys))});
  }
  known->second(settings, Given(value, given_key, where), name);
  settings.stated_at[with_name(name)] = where;
}

std::string place(const std::string& file, const toml::source_region& source) {
  return fmt::format("{}, line {}, column {}", file, source.begin.line, source.begin.column);
}

// NOLINTNEXTLINE(misc-no-recursion): toml++ limits the depth
void apply_table(const toml::table& table, const std::string& prefix, const std::string& file,
                 Settings& settings) {
  for (const auto& [name, node] : table) {
    const std::string key = prefix + std::string(name.str());
    if (const toml::table* section = node.as_table()) {
      apply_table(*section, key + ".", file, settings);
    } else {
      apply(key, node, place(file, name.source()), settings);
    }
  }
}

}  // namespace

void SettingChanges::add(Change change) {
  Settings trial;
  change(trial);
  changes_.push_back(std::move(change));
}

void SettingChanges::add_file(const std::string& path, const std::string& encoding) {
  const std::unique_ptr<ByteStream> stream = decoded(open_bytes(path), encoding);
  std::string text;
  for (std::string_view chunk = stream->next(); !chunk.empty(); chunk = stream->next()) {
    if ((text += chunk).size() <= limits::kSystemFileBytes) continue;
    throw InputError(
        {.where = stream->name(),
         .what = fmt::format("a system file cannot be over {} MB", limits::kSystemFileBytes >> 20),
         .fix = "check that this is the right file"});
  }
  try {
    // Shared, because a copy of a table forgets its lines and columns.
    add([table = std::make_shared<toml::table>(toml::parse(text)),
         file = stream->name()](Settings& settings) { apply_table(*table, "", file, settings); });
  } catch (const toml::parse_error& error) {
    throw InputError(
        {.where = place(stream->name(), error.source()),
         .what = printable(error.description()),
         .fix = "write TOML in UTF-8: [section], then key = value, with text in straight quotes"});
  }
}

void SettingChanges::add_assignment(const std::string& option, const std::string& assignment) {
  const std::size_t equals = assignment.rfind('=');
  if (equals == std::string::npos) {
    throw InputError({.where = option,
                      .what = "this is not KEY=VALUE",
                      .found = excerpt(assignment),
                      .fix = fmt::format("write it like {} awt.total=120", option)});
  }
  const std::string key(trimmed(std::string_view(assignment).substr(0, equals)));
  const std::string text = assignment.substr(equals + 1);
  toml::table holder;
  try {
    holder = toml::parse("value = " + text);
  } catch (const toml::parse_error&) {
    holder.insert("value", text);  // a word needs no quotes on the command line
  }
  add([=](Settings& settings) { apply(key, *holder.get("value"), option + " " + printable(key), settings); });
}

void tie_tables_to_amps(Settings& settings) {
  for (auto& [name, table] : settings.tables) {
    if (table.amps_when_stated == 0) table.amps_when_stated = static_cast<int>(settings.amps());
  }
}

}  // namespace ampflow::traces
