#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/resources.h"
#include "core/settings.h"
#include "core/share_rules.h"

// A slowed task's speed depends only on its class and its wants per unit of weight. So tasks are banded by
// those, four bands to a doubling, and a band has one speed.
namespace ampflow {

// Nanoseconds of demand done per nanosecond, in fixed point.
using Speed = std::uint64_t;
inline constexpr int kSpeedBits = 32;
inline constexpr Speed kFullSpeed = Speed{1} << kSpeedBits;

// A byte for the class, and then one for each resource. Keys sort the least hungry for CPU first.
using BandKey = std::uint32_t;
constexpr ShareClass class_of_band(BandKey key) { return static_cast<ShareClass>(key >> 8 * kResources); }

// What one task adds to its band.
struct BandClaim {
  BandKey band;
  std::uint32_t weight;
};

// `amps_on_node` is the number of the node's AMPs that the step was sent to: they split its weight.
[[gnu::always_inline]] constexpr BandClaim band_claim(const Wants& wants, Priority priority,
                                                      ShareClass share_class, std::uint32_t amps_on_node,
                                                      const Rates& capacity) {
  constexpr std::uint32_t kTopWeight = std::uint32_t{1} << 27;
  // The requests of any other class weigh the same.
  const int halvings =
      share_class == kTimeshareClass ? static_cast<int>(priority) - static_cast<int>(Priority::kTop) : 0;
  BandKey key = share_class;
  for (int resource = 0; resource < kResources; ++resource) {
    key <<= 8;
    if (wants[resource] == 0 || capacity[resource] == kUnlimited) continue;
    // Times four, so that there are always two bits below the leading one.
    const std::uint64_t hunger = std::uint64_t{wants[resource]} * amps_on_node << (halvings + 2);
    const int doublings = 63 - std::countl_zero(hunger);
    key |= 4 * doublings + static_cast<int>(hunger >> (doublings - 2) & 3);
  }
  return {key, (kTopWeight >> halvings) / amps_on_node};
}

// One of those among whom something is shared.
struct Claimant {
  std::int64_t weight = 0;
  std::int64_t asked = 0;
  bool satisfied = false;
};

// The running tasks of one band, added up.
struct BandLoad : Claimant {
  BandKey key = 0;
  Rates wanted{};
  Speed allowed = kFullSpeed;
};

}  // namespace ampflow
