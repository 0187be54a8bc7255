#pragma once
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "replay/planning/json.h"

namespace ampflow::planning {

// Settings to lay over the others, each as --set takes it: KEY=VALUE.
using WhatIf = std::vector<std::string>;

// Replays each what-if, and gives a run for each, in the same order: {settings, result, ...} with `goals` if
// there are any, or {settings, refused}.
using Replayer = std::function<std::vector<Json>(std::span<const WhatIf>)>;

// {KEY: VALUE}, with numbers as numbers and lists as lists.
Json settings_json(const WhatIf& what_if);

// The flags that reproduce it, quoted for a POSIX shell.
std::string set_flags(const WhatIf& what_if);

// Whether the run was replayed and met all its goals.
bool meets_goals(const Json& run);

// Bytes that are not UTF-8 become U+FFFD.
std::string json_line(const Json& json);

}  // namespace ampflow::planning
