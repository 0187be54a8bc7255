#include "traces/settings/setting.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "core/input_error.h"
#include "core/limits.h"
#include "core/text.h"
#include "traces/settings/moment_text.h"
#include "traces/text/decoder.h"
#include "traces/text/numbers.h"

namespace ampflow::traces {
namespace {

std::string toml_of(const toml::node& node) {
  std::ostringstream text;
  text << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
  return text.str();
}

// `setting` has its key and place, and gets the value.
// NOLINTNEXTLINE(misc-no-recursion): toml++ limits the depth
Setting with_value(Setting setting, const toml::node& node) {
  if (const toml::array* list = node.as_array()) {
    const Setting blank = setting;
    for (const toml::node& item : *list) setting.items.push_back(with_value(blank, item));
  }
  setting.toml = toml_of(node);
  if (const auto* text = node.as_string()) {
    setting.text = trimmed(text->get());
    // 1,400 could be either of two numbers.
    if (setting.text.find(',') == std::string::npos)
      setting.as_number = parse_number(setting.text, DecimalMark::kPoint);
  } else if (node.is_number()) {
    setting.as_number =
        node.is_integer() ? static_cast<double>(node.as_integer()->get()) : node.as_floating_point()->get();
    setting.text = fmt::to_string(*setting.as_number);
  } else if (node.is_value()) {
    setting.text = setting.toml;
  }
  return setting;
}

std::string place(const std::string& path, const toml::source_position& position) {
  return fmt::format("{}, line {}, column {}", printable(path), position.line, position.column);
}

// NOLINTNEXTLINE(misc-no-recursion): toml++ limits the depth
void collect(const toml::table& table, const std::string& prefix, const std::string& entry,
             const std::string& path, std::map<toml::source_position, Setting>& found) {
  for (const auto& [name, node] : table) {
    const std::string key = prefix + std::string(name.str());
    if (const toml::table* section = node.as_table()) {
      collect(*section, key + ".", entry, path, found);
    } else if (node.is_array_of_tables()) {
      for (const toml::node& item : *node.as_array())
        collect(*item.as_table(), key + ".", place(path, item.source().begin), path, found);
    } else {
      found[name.source().begin] = with_value({.key = key,
                                               .where = place(path, name.source().begin),
                                               .folder = std::filesystem::path(path).parent_path(),
                                               .entry = entry},
                                              node);
    }
  }
}

// TOML allows neither the line ends of old Macs nor the no-break spaces that come with pasting.
void mend_blanks(std::string& text) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::string mended;
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.find(kNoBreakSpace, from)) != std::string::npos;
       from = at + kNoBreakSpace.size()) {
    mended.append(text, from, at - from).push_back(' ');
  }
  text.replace(0, from, mended);
}

// The fences that come along when a file is copied from a page become remarks.
void mend_fences(std::string& text) {
  for (std::size_t at = 0; (at = text.find("```", at)) != std::string::npos; at += 3) {
    if (at == 0 || text[at - 1] == '\n') text[at] = '#';
  }
}

std::string line_of(const std::string& text, std::size_t number) {
  std::istringstream lines(text);
  std::string line;
  while (number > 0 && std::getline(lines, line)) --number;
  return std::string(trimmed(line));
}

// The name of a workload or a table may hold an = too. In these sections only a value can, as a query band
// does.
std::size_t end_of_key(const std::string& assignment) {
  const std::string section = lower_case(trimmed(assignment.substr(0, assignment.find('.'))));
  const bool at_first = section == "rule" || section == "system" || section == "hashmap";
  return at_first ? assignment.find('=') : assignment.rfind('=');
}

}  // namespace

double Setting::number(double min, double max) const {
  if (!as_number || std::isnan(*as_number) || *as_number < min || *as_number > max)
    refuse(fmt::format("a number from {} to {}", min, max));
  return *as_number;
}

double Setting::amount(double min, double max) const {
  if (!as_number || std::isnan(*as_number) || (*as_number != 0 && (*as_number < min || *as_number > max)))
    refuse(fmt::format("a number from {} to {}, or 0 for none", min, max));
  return *as_number;
}

std::int64_t Setting::whole_number(std::int64_t min, std::int64_t max) const {
  if (!as_number || *as_number != std::floor(*as_number) || *as_number < static_cast<double>(min) ||
      *as_number > static_cast<double>(max)) {
    refuse(fmt::format("a whole number from {} to {}", min, max));
  }
  return static_cast<std::int64_t>(*as_number);
}

std::size_t Setting::choice(std::span<const std::string_view> names) const {
  const auto found = std::ranges::find(names, lower_case(text));
  if (found == names.end()) refuse(fmt::format("one of {}", fmt::join(names, ", ")));
  return found - names.begin();
}

bool Setting::flag() const { return choice(std::to_array<std::string_view>({"false", "true"})) == 1; }

int Setting::count_or_flag(int max) const {
  const std::string word = lower_case(text);
  return word == "true" || word == "false" ? static_cast<int>(flag()) : integer(0, max);
}

std::vector<double> Setting::weights(std::string_view meaning) const {
  constexpr double kWeightMax = 1e18;
  std::vector<double> numbers(items.size());
  std::ranges::transform(items, numbers.begin(),
                         [](const Setting& item) { return item.as_number.value_or(-1); });
  if (!std::ranges::all_of(numbers, [](double weight) { return weight >= 0 && weight <= kWeightMax; }) ||
      std::ranges::none_of(numbers, [](double weight) { return weight > 0; })) {
    refuse(fmt::format("a list of numbers, {}, none negative and not all 0, such as [100, 400]", meaning));
  }
  return numbers;
}

std::string Setting::name() const {
  constexpr std::size_t kNameBytes = 4'096;
  if (text.empty() || text.size() > kNameBytes || text.find('\0') != std::string::npos || !is_utf8(text))
    refuse(fmt::format("a name, in UTF-8 and of at most {} bytes", kNameBytes));
  return text;
}

std::vector<std::string> Setting::names() const {
  if (!toml.starts_with('[')) return {name()};
  std::vector<std::string> all(items.size());
  std::ranges::transform(items, all.begin(), &Setting::name);
  return all;
}

Moment Setting::moment() const {
  const std::optional<Moment> parsed = parse_moment(text);
  if (!parsed) refuse(R"(seconds on the trace's clock, a time such as "10:30", or "2026-03-14 10:30")");
  return *parsed;
}

Nanos Setting::time_of_day() const {
  const std::optional<Nanos> parsed = parse_time_of_day(text);
  if (!parsed) refuse(R"(a time from "00:00" to "24:00")");
  return *parsed;
}

std::string Setting::path() const {
  std::string file = folder / name();
  std::error_code error;
  if (!std::filesystem::exists(file, error))
    refuse(fmt::format("the name of a file; there is none at {}", printable(file)));
  return file;
}

void Setting::refuse(const std::string& wanted) const {
  throw InputError({.where = where,
                    .what = printable(key) + " cannot have this value",
                    .found = excerpt(items.empty() ? text : toml),
                    .fix = "give " + wanted});
}

std::string read_toml_text(const std::string& path, const std::string& encoding) {
  const std::unique_ptr<ByteStream> stream = decoded(open_bytes(path), encoding);
  std::string text;
  for (std::string_view chunk = stream->next(); !chunk.empty(); chunk = stream->next()) {
    text += chunk;
    if (text.size() <= limits::kSystemFileBytes) continue;
    throw InputError(
        {.where = stream->name(),
         .what = fmt::format("a file of settings cannot be over {} MB", limits::kSystemFileBytes >> 20),
         .fix = "check that this is the right file"});
  }
  return text;
}

std::vector<Setting> parse_settings(std::string text, const std::string& path) {
  mend_blanks(text);
  mend_fences(text);
  std::map<toml::source_position, Setting> found;
  try {
    collect(toml::parse(text), "", "", path, found);
  } catch (const toml::parse_error& error) {
    throw InputError(
        {.where = place(path, error.source().begin),
         .what = printable(error.description()),
         .found = excerpt(line_of(text, error.source().begin.line)),
         .fix = "write TOML in UTF-8: [section], then key = value, with text in straight quotes"});
  }
  std::vector<Setting> settings;
  std::set<std::string> keys;
  for (auto& [position, setting] : found) {
    if (!keys.insert(lower_case(setting.key) + setting.entry).second) {
      throw InputError({.where = setting.where,
                        .what = printable(setting.key) + " is given twice, as letter case does not count",
                        .fix = "remove one of them"});
    }
    settings.push_back(std::move(setting));
  }
  return settings;
}

Setting parse_assignment(const std::string& option, const std::string& assignment) {
  const std::size_t equals = end_of_key(assignment);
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
  return with_value({.key = key, .where = option + " " + printable(key)}, *holder.get("value"));
}

std::string key_of(const std::string& assignment) { return assignment.substr(0, end_of_key(assignment)); }

std::string toml_string(std::string_view text) { return toml_of(toml::value<std::string>(text)); }

KeyParts::KeyParts(std::string_view key) {
  const std::size_t first_dot = key.find('.');
  const std::size_t last_dot = key.rfind('.');
  if (first_dot != std::string_view::npos) section = lower_case(key.substr(0, first_dot));
  if (first_dot < last_dot) name = lower_case(key.substr(first_dot + 1, last_dot - first_dot - 1));
  if (name.size() > 2 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
  last = lower_case(key.substr(last_dot + 1));
}

std::string KeyParts::with_name(const std::string& part) const {
  return (section.empty() ? "" : section + ".") + (name.empty() ? "" : part + ".") + last;
}

void refuse_unknown_key(const Setting& setting, std::span<const std::string> known, std::string_view page) {
  const std::string pattern = KeyParts(setting.key).pattern();
  const auto same_ending =
      std::ranges::find_if(known, [&](const std::string& one) { return one.ends_with("." + pattern); });
  throw InputError(
      {.where = setting.where,
       .what = "no such setting",
       .found = excerpt(setting.key),
       .fix = fmt::format("the nearest is {}; {} lists them all",
                          same_ending != known.end() ? *same_ending : nearest(pattern.substr(0, 256), known),
                          page)});
}

}  // namespace ampflow::traces
