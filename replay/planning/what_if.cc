#include "replay/planning/what_if.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "replay/report/wording.h"
#include "traces/settings/setting.h"

namespace ampflow::planning {
namespace {

Json value_json(const traces::Setting& setting) {
  constexpr double kExactMax = 0x1p53;
  if (setting.is_list()) {
    Json list = Json::array();
    for (const traces::Setting& item : setting.items()) list.push_back(value_json(item));
    return list;
  }
  if (setting.toml == "true" || setting.toml == "false") return setting.toml == "true";
  if (!setting.as_number) return setting.text.empty() ? setting.toml : setting.text;
  const double number = *setting.as_number;
  if (number == std::floor(number) && std::abs(number) <= kExactMax) return static_cast<std::int64_t>(number);
  return number;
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
    flags += (flags.empty() ? "--set " : " --set ") + report::shell_word(assignment);
  return flags;
}

bool meets_goals(const Json& run) { return run.contains("goals") && run.at("goals").at("met"); }

std::string json_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace ampflow::planning
