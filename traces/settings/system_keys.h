#pragma once
#include <map>
#include <string>

#include "core/settings.h"
#include "traces/settings/setting.h"

// What each key of the system file sets, and its range.
namespace ampflow::traces {

// `name` is what stands for NAME in the key, or names the entry of a list.
using Setter = void (*)(Settings& s, const Setting& v, const std::string& name);
using KeyTable = std::map<std::string, Setter>;

// Those that a window may change.
const KeyTable& timed_keys();
const KeyTable& fixed_keys();
// Those of faults, node groups, rules and windows, without the entry's name.
const KeyTable& list_keys();

// The entry that `name` means, which is added if it is new: a number counts from 1, and no name is the last.
WindowSettings& window_named(Settings& settings, const Setting& setting, const std::string& name);

}  // namespace ampflow::traces
