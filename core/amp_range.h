#pragma once
#include <algorithm>

namespace ampflow {

// `count` AMPs counted upward from `first`, wrapping to AMP 0 at `wrap`.
struct AmpRange {
  int first = 0;
  int count = 0;
  int wrap = 0;

  // The range is [first, end()) and [0, wrapped_end()).
  [[nodiscard]] constexpr int end() const { return std::min(first + count, wrap); }
  [[nodiscard]] constexpr int wrapped_end() const { return std::max(0, first + count - wrap); }

  [[nodiscard]] constexpr bool contains(int amp) const {
    return amp >= first ? amp < end() : amp < wrapped_end();
  }

  // How many of its AMPs lie in [from, to).
  [[nodiscard]] constexpr int count_within(int from, int to) const {
    return std::max(0, std::min(to, end()) - std::max(from, first)) +
           std::max(0, std::min(to, wrapped_end()) - from);
  }
};

}  // namespace ampflow
