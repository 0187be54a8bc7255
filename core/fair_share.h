#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <ranges>
#include <span>
#include <utility>

#include "core/bands.h"

// Weighted max-min fair sharing of one node. Floating point is used only for single operations on exact
// integers, which are the same on every machine.
namespace ampflow {
namespace detail {

// What the unsatisfied are left with, and their weight.
struct Level {
  std::int64_t left = 0;
  std::int64_t weight = 0;
};

// Pours `supply` over pointers to Claimant, like water. One pass does if the least hungry come first.
Level fill(const auto& claimants, std::int64_t supply) {
  Level level{.left = supply};
  for (Claimant* claimant : claimants) {
    claimant->satisfied = false;
    level.weight += claimant->weight;
  }
  for (bool again = true; std::exchange(again, false);) {
    bool passed_over = false;
    for (Claimant* claimant : claimants) {
      if (claimant->satisfied) continue;
      claimant->satisfied = static_cast<__int128>(claimant->asked) * level.weight <=
                            static_cast<__int128>(level.left) * claimant->weight;
      passed_over |= !claimant->satisfied;
      if (!claimant->satisfied) continue;
      level = {level.left - claimant->asked, level.weight - claimant->weight};
      again |= passed_over;
    }
  }
  return level;
}

inline std::int64_t granted(const Claimant& claimant, Level level) {
  return claimant.satisfied
             ? claimant.asked
             : static_cast<std::int64_t>(static_cast<__int128>(level.left) * claimant.weight / level.weight);
}

constexpr std::int64_t at_speed(std::int64_t rate, Speed speed) {
  return static_cast<std::int64_t>(static_cast<unsigned __int128>(rate) * speed >> kSpeedBits);
}

// Slows the bands of one class to fit in `supply`, and returns what they leave.
std::int64_t share_in_class(const auto& bands, Resource resource, std::int64_t supply) {
  const Level level = fill(bands, supply);
  if (level.weight == 0) return level.left;
  const double per_weight = static_cast<double>(level.left) * kFullSpeed / static_cast<double>(level.weight);
  for (BandLoad* band : bands) {
    if (band->satisfied) continue;
    const double speed =
        per_weight * (static_cast<double>(band->weight) / static_cast<double>(band->wanted[resource]));
    band->allowed = std::min(
        band->allowed, static_cast<Speed>(static_cast<std::int64_t>(std::min<double>(speed, kFullSpeed))));
  }
  return 0;
}

std::int64_t asked_by(const auto& bands) {
  std::int64_t asked = 0;
  for (const BandLoad* band : bands) asked += band->asked;
  return asked;
}

template <class Bands>
Bands take_class(Bands& bands, ShareClass share_class) {
  std::size_t count = 0;
  while (count < bands.size() && class_of_band(bands[count]->key) == share_class) ++count;
  return std::exchange(bands, bands.subspan(count)).first(count);
}

// Serves the SLG workloads or allocation groups in `bands`, tier by tier. Returns what flows on to timeshare.
template <class Bands>
[[gnu::noinline]] std::int64_t share_in_tiers(Bands bands, Resource resource, const Shares& shares,
                                              std::int64_t supply, std::int64_t asked_in_all) {
  struct Member : Claimant {
    Bands bands;
  };
  thread_local std::vector<Member> members;  // kept for its memory
  for (int tier = 0; tier < kSlgTiers && asked_in_all > supply; ++tier) {
    members.clear();
    for (Bands rest = bands; !rest.empty();) {
      const Shares::Place place = shares.classes[class_of_band(rest.front()->key)];
      const Bands own = take_class(rest, class_of_band(rest.front()->key));
      if (place.tier != tier) continue;
      asked_in_all -= members.emplace_back(Member{{place.weight, asked_by(own)}, own}).asked;
    }
    if (members.empty()) continue;
    const Member& below = members.emplace_back(Member{{shares.weight_below[tier], asked_in_all}, {}});
    const Level level = fill(members | std::views::transform([](Member& one) { return &one; }), supply);
    for (const Member& member : members) {
      if (!member.satisfied) share_in_class(member.bands, resource, granted(member, level));
    }
    supply = granted(below, level);
  }
  return supply;
}

template <class Bands>
void share_resource(Bands bands, Resource resource, const Shares& shares, std::int64_t supply) {
  for (BandLoad* band : bands) band->asked = at_speed(band->wanted[resource], band->allowed);
  const Bands tactical = take_class(bands, kTacticalClass);
  if (!tactical.empty()) supply = share_in_class(tactical, resource, supply);
  const Bands timeshare = take_class(bands, kTimeshareClass);
  if (!bands.empty())
    supply = share_in_tiers(bands, resource, shares, supply, asked_by(timeshare) + asked_by(bands));
  share_in_class(timeshare, resource, supply);
}

}  // namespace detail

constexpr bool exceeds(const Rates& wanted, const Rates& capacity) {
  return wanted[kCpu] > capacity[kCpu] || wanted[kDisk] > capacity[kDisk] ||
         wanted[kBynet] > capacity[kBynet];
}

// Sets the speed that each of `bands` is allowed: pointers to BandLoad, in order of key, none of them empty.
// The resource that is shortest is shared first, and the next at the speeds that result. `used` is what they
// want in all, and becomes what they get.
template <class Band>
void share_node(std::span<Band* const> bands, const Rates& capacity, const Shares& shares, Rates& used) {
  for (BandLoad* band : bands) band->allowed = kFullSpeed;
  for (int turn = 0; turn < kResources && exceeds(used, capacity); ++turn) {
    Resource shortest = kCpu;
    for (const Resource other : {kDisk, kBynet}) {
      if (used[other] > capacity[other] && static_cast<__int128>(used[other]) * capacity[shortest] >
                                               static_cast<__int128>(used[shortest]) * capacity[other])
        shortest = other;
    }
    detail::share_resource(bands, shortest, shares, capacity[shortest]);
    for (int resource = 0; resource < kResources; ++resource) {
      if (used[resource] == 0) continue;
      std::int64_t sum = 0;
      for (const BandLoad* band : bands) sum += detail::at_speed(band->wanted[resource], band->allowed);
      // Rounding may leave it a trifle over.
      used[resource] = resource == shortest ? std::min(sum, capacity[resource]) : sum;
    }
  }
}

}  // namespace ampflow
