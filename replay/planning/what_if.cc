#include "replay/planning/what_if.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "traces/setting.h"

namespace ampflow::planning {
namespace {

Json value_json(const traces::Setting& setting) {
  constexpr double kExactMax = 0x1p53;
  if (setting.toml.starts_with('[')) {
    Json list = Json::array();
    for (const traces::Setting& item : setting.items) list.push_back(value_json(item));
    return list;
  }
  if (setting.toml == "true" || setting.toml == "false") return setting.toml == "true";
  if (!setting.as_number) return setting.text.empty() ? setting.toml : setting.text;
  const double number = *setting.as_number;
  if (number == std::floor(number) && std::abs(number) <= kExactMax) return static_cast<std::int64_t>(number);
  return number;
}

// Control characters must not reach a terminal, and only $'...' can spell them.
std::string escaped_word(const std::string& text) {
  std::string word = "$'";
  for (const unsigned char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '\'' && c != '\\';
    word += plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return word + "'";
}

std::string shell_word(const std::string& text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.=+-,/:";
  if (text.find_first_not_of(kPlain) == std::string::npos) return text;
  std::string unquoted = text;
  std::erase_if(unquoted, [](char c) { return c == '"' || c == '\\'; });
  if (printable(unquoted) != unquoted) return escaped_word(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

}  // namespace

Json settings_json(const WhatIf& what_if) {
  Json settings = Json::object();
  for (const std::string& assignment : what_if) {
    const traces::Setting setting = traces::parse_assignment("--set", assignment);
    settings[setting.key] = value_json(setting);
  }
  return settings;
}

std::string set_flags(const WhatIf& what_if) {
  std::string flags;
  for (const std::string& assignment : what_if)
    flags += (flags.empty() ? "--set " : " --set ") + shell_word(assignment);
  return flags;
}

bool meets_goals(const Json& run) { return run.contains("goals") && run.at("goals").at("met"); }

std::string json_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace ampflow::planning
