#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace ampflow::engine {

// The targets that this build has and this processor runs, best first, in lower case.
std::vector<std::string> simd_targets();

// Makes every kernel use `name`, or the best target for "best". Returns the name of the one in use, and
// throws InputError if there is no such target here. Not while a replay is running.
std::string choose_simd_target(std::string_view name);

}  // namespace ampflow::engine
