#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/amp_range.h"

namespace ampflow::engine {

// A node's AMPs are kept in blocks of up to 64, an AMP to a lane, so that any set of them is one word.
using LaneMask = std::uint64_t;
inline constexpr int kBlockLanes = 64;

// For a mask that is not empty.
constexpr bool is_one_lane(LaneMask lanes) { return (lanes & (lanes - 1)) == 0; }

// Lanes [from, to), as far as they exist.
constexpr LaneMask lanes_between(int from, int to) {
  const auto below = [](int lane) {
    return lane >= kBlockLanes ? ~LaneMask{0} : (LaneMask{1} << std::max(lane, 0)) - 1;
  };
  return below(to) & ~below(from);
}

// The lanes of `amps` in the block that starts at `first_amp`. The caller trims them to the block's size.
constexpr LaneMask lanes_of(const AmpRange& amps, int first_amp) {
  return lanes_between(amps.first - first_amp, amps.end() - first_amp) |
         lanes_between(0, amps.wrapped_end() - first_amp);
}

constexpr LaneMask lane_of(int amp, int first_amp) {
  const auto lane = static_cast<unsigned>(amp - first_amp);
  return lane < kBlockLanes ? LaneMask{1} << lane : 0;
}

}  // namespace ampflow::engine
