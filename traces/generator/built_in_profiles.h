#pragma once
#include <array>
#include <string_view>

namespace ampflow::traces {

inline constexpr auto kBuiltInProfileNames =
    std::to_array<std::string_view>({"mixed", "month-end", "tpump", "rows"});

// The TOML of the profile with that index.
std::string_view built_in_profile(std::size_t index);

}  // namespace ampflow::traces
