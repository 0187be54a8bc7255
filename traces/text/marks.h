#pragma once
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace ampflow::traces {

// The offsets in `text` of each separator, quote, backslash, CR and LF, in order. They are kept in `room`.
std::span<const std::uint32_t> find_marks(std::string_view text, char separator,
                                          std::vector<std::uint32_t>& room);

}  // namespace ampflow::traces
