#pragma once
#include <cstdint>
#include <vector>

#include "core/system.h"

// The nodes and their faults, from the settings. Each throws InputError for those that cannot hold together.
namespace ampflow {

int checked_amps(const Settings& settings);
std::vector<NodeSpec> checked_nodes(const Settings& settings);
std::vector<Fault> checked_faults(const Settings& settings, std::int64_t origin_day);

}  // namespace ampflow
