// Settings from TOML, and back.
#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "core/input_error.h"
#include "core/limits.h"
#include "core/text.h"
#include "traces/settings/setting.h"
#include "traces/settings/toml_text.h"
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
Setting with_value(Setting setting, const toml::node& node) {
  if (node.is_array() && node.as_array()->size() > limits::kListValues) {
    throw InputError({.where = setting.where,
                      .what = fmt::format("this list has more than {} values", limits::kListValues),
                      .fix = "give fewer"});
  }
  setting.toml = toml_of(node);
  if (const auto* text = node.as_string()) {
    setting.text = trimmed(text->get());
    // 1,400 could be either of two numbers, and 20% any of 20, 0.2 and 1.2.
    if (setting.text.find_first_of(",%") == std::string::npos)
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

// The names in a key become those of workloads and tables.
void check_key(const std::string& key, const std::string& where) {
  if (is_name(key)) return;
  throw InputError({.where = where,
                    .what = fmt::format("a key must be UTF-8 text of at most {} bytes", limits::kNameBytes),
                    .found = excerpt(key),
                    .fix = "check its name"});
}

std::string place(const std::string& path, const toml::source_position& position) {
  return fmt::format("{}, line {}, column {}", printable(path), position.line, position.column);
}

void collect(const toml::table& table, const std::string& prefix, const std::string& entry,
             const std::string& path, std::map<toml::source_position, Setting>& found) {
  for (const auto& [name, node] : table) {
    const std::string key = prefix + std::string(name.str());
    const std::string where = place(path, name.source().begin);
    check_key(key, where);
    if (const toml::table* section = node.as_table()) {
      collect(*section, key + ".", entry, path, found);
    } else if (node.is_array_of_tables()) {
      for (const toml::node& item : *node.as_array())
        collect(*item.as_table(), key + ".", place(path, item.source().begin), path, found);
    } else if (found.size() == limits::kSystemFileKeys) {
      throw InputError({.where = printable(path),
                        .what = fmt::format("more than {} keys", limits::kSystemFileKeys),
                        .fix = "give only those that differ from the default"});
    } else {
      found[name.source().begin] = with_value(
          {.key = key, .where = where, .folder = std::filesystem::path(path).parent_path(), .entry = entry},
          node);
    }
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
  mend_toml(text);
  check_toml_size(text, printable(path));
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
  check_key(key, option);
  check_toml_size(text, option);
  toml::table holder;
  try {
    holder = toml::parse("value = " + text);
  } catch (const toml::parse_error&) {
    holder.insert("value", text);  // a word needs no quotes on the command line
  }
  return with_value({.key = key, .where = option + " " + printable(key)}, *holder.get("value"));
}

std::vector<Setting> Setting::items() const {
  std::vector<Setting> all;
  if (!is_list()) return all;
  toml::table holder;
  try {
    holder = toml::parse("value = " + toml);
  } catch (const toml::parse_error&) {
    refuse("a list of plain numbers or names");
  }
  for (const toml::node& item : *holder["value"].as_array())
    all.push_back(with_value({.key = key, .where = where}, item));
  return all;
}

std::string key_of(const std::string& assignment) { return assignment.substr(0, end_of_key(assignment)); }

std::string toml_string(std::string_view text) { return toml_of(toml::value<std::string>(text)); }

}  // namespace ampflow::traces
