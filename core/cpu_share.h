#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/settings.h"

// Weighted max-min fair sharing of one node's cores.
namespace ampflow {

// Nanoseconds of demand done per nanosecond, in fixed point.
using Speed = std::uint64_t;
inline constexpr int kSpeedBits = 32;
inline constexpr Speed kFullSpeed = Speed{1} << kSpeedBits;

// A slowed task's speed depends only on its want per unit of weight, so tasks are banded by that ratio, four
// bands to a doubling. Keys sort tactical bands first, and then the least hungry.
using BandKey = std::uint16_t;
inline constexpr BandKey kFirstTimeshareBand = 256;

// What one task adds to its band.
struct CpuClaim {
  BandKey band;
  std::uint32_t weight;
};

// `amps_on_node` is the number of the node's AMPs that the step was sent to: they split its weight.
[[gnu::always_inline]] constexpr CpuClaim cpu_claim(std::uint32_t cpu_ppm, Priority priority,
                                                    std::uint32_t amps_on_node) {
  constexpr std::uint32_t kTopWeight = std::uint32_t{1} << 27;
  const bool tactical = priority == Priority::kTactical;
  const int halvings = tactical ? 0 : static_cast<int>(priority) - static_cast<int>(Priority::kTop);
  // Times four, so that there are always two bits below the leading one.
  const std::uint64_t hunger = std::uint64_t{cpu_ppm} * amps_on_node << (halvings + 2);
  const int doublings = 63 - std::countl_zero(hunger);
  const auto band = 4 * doublings + static_cast<int>(hunger >> (doublings - 2) & 3);
  return {static_cast<BandKey>(band + (tactical ? 0 : kFirstTimeshareBand)),
          (kTopWeight >> halvings) / amps_on_node};
}

// The running tasks of one band, added up.
struct BandLoad {
  std::int64_t want_ppm = 0;
  std::int64_t weight = 0;
  BandKey key = 0;
};

namespace detail {

// Fills one tier's bands like water, and returns the CPU that is left.
template <class Iterator, class SetSpeed>
std::int64_t share_tier(Iterator first, Iterator last, std::int64_t left_ppm, SetSpeed& set_speed) {
  std::int64_t weight_left = 0;
  for (Iterator band = first; band != last; ++band) weight_left += (*band)->weight;
  for (; first != last; ++first) {
    const BandLoad& load = **first;
    if (static_cast<__int128>(load.want_ppm) * weight_left > static_cast<__int128>(left_ppm) * load.weight)
      break;
    set_speed(*first, kFullSpeed);
    left_ppm -= load.want_ppm;
    weight_left -= load.weight;
  }
  if (first == last) return left_ppm;
  // Single IEEE operations on exact integers: the same on every machine.
  const double level = static_cast<double>(left_ppm) * kFullSpeed / static_cast<double>(weight_left);
  for (; first != last; ++first) {
    const double speed =
        level * (static_cast<double>((*first)->weight) / static_cast<double>((*first)->want_ppm));
    set_speed(*first, static_cast<Speed>(static_cast<std::int64_t>(std::min<double>(speed, kFullSpeed))));
  }
  return 0;
}

}  // namespace detail

// Calls set_speed(band, speed) for each of `bands`: pointers to BandLoad, in order of key, none of them
// empty. For a node whose tasks want more than `capacity_ppm`; on any other, all run at full speed.
template <class Bands, class SetSpeed>
void share_cpu(const Bands& bands, std::int64_t capacity_ppm, SetSpeed set_speed) {
  const auto timeshare =
      std::ranges::find_if(bands, [](const auto& band) { return band->key >= kFirstTimeshareBand; });
  const std::int64_t left_ppm = detail::share_tier(bands.begin(), timeshare, capacity_ppm, set_speed);
  detail::share_tier(timeshare, bands.end(), left_ppm, set_speed);
}

}  // namespace ampflow
