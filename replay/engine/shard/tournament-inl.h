// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_TOURNAMENT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_TOURNAMENT_INL_H
#undef AMPFLOW_TOURNAMENT_INL_H
#else
#define AMPFLOW_TOURNAMENT_INL_H
#endif

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "core/slot_pool.h"
#include "replay/engine/shard/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// The least of a changing set of keys, one to a slot, as a tree of eight-way SIMD minima. A key's slot is
// packed into its low bits, so the root names the winner and no step branches on a key.
class Tournament {
 public:
  using Key = std::int64_t;
  // Room for 500 AWTs on each of 16,200 AMPs in one node.
  static constexpr int kSlotBits = 23;
  static constexpr Key kKeyMax = (Key{1} << (63 - kSlotBits)) - 2;

  Tournament() { resize(kWays); }

  [[nodiscard]] bool empty() const { return top_ == kVacant; }
  [[nodiscard]] Key least_key() const { return top_ >> kSlotBits; }
  [[nodiscard]] Slot least_slot() const { return static_cast<Slot>(top_ & ((1 << kSlotBits) - 1)); }
  [[nodiscard]] std::size_t slots() const { return slots_; }
  [[nodiscard]] bool holds(Slot slot) const { return groups_[slot / kWays].keys[slot % kWays] != kVacant; }

  // For a vacant slot. A new key can only lower the minima above it, so no lanes need comparing.
  HWY_INLINE void insert(Slot slot, Key key) {
    const Key packed = key << kSlotBits | slot;
    top_ = std::min(top_, packed);
    const auto value = hn::Set(Tag(), packed);
    for (int level = 0; level < levels_; ++level, slot /= kWays) {
      Group& group = groups_[level_starts_[level] + slot / kWays];
      for (std::size_t i = 0; i < kWays; i += hn::Lanes(Tag())) {
        const auto keys = hn::Load(Tag(), &group.keys[i]);
        hn::Store(hn::IfThenElse(way_mask(slot, i), hn::Min(keys, value), keys), Tag(), &group.keys[i]);
      }
    }
  }

  HWY_INLINE void update(Slot slot, Key key) { replace(slot, key << kSlotBits | slot); }
  HWY_INLINE void erase(Slot slot) { replace(slot, kVacant); }

  HWY_NOINLINE void resize(std::size_t slots) {
    const std::vector<Group> old = std::move(groups_);
    const std::size_t old_slots = std::exchange(slots_, slots);
    std::size_t groups = 0;
    levels_ = 0;
    for (std::size_t width = slots; width > 1;) {
      width = (width + kWays - 1) / kWays;
      level_starts_[levels_++] = static_cast<std::uint32_t>(groups);
      groups += width;
    }
    Group vacant{};
    vacant.keys.fill(kVacant);
    groups_.assign(groups, vacant);
    for (Slot slot = 0; slot < old_slots; ++slot) {
      const Key packed = old[slot / kWays].keys[slot % kWays];
      if (packed != kVacant) insert(slot, packed >> kSlotBits);
    }
  }

 private:
  static constexpr std::size_t kWays = 8;
  static constexpr Key kVacant = std::numeric_limits<Key>::max();
  using Tag = hn::CappedTag<Key, kWays>;
  struct alignas(64) Group {
    std::array<Key, kWays> keys;
  };

  static HWY_INLINE hn::Mask<Tag> way_mask(Slot position, std::size_t first_way) {
    const LaneMask bits = LaneMask{1} << position % kWays >> first_way;
    return hn::LoadMaskBits(Tag(), reinterpret_cast<const std::uint8_t*>(&bits));
  }

  // Each level's minimum is taken from the lane-wise minimum of all rivals so far, not from the level below,
  // so the slow reductions overlap. Whole vectors are stored, which the next load can be forwarded from.
  HWY_INLINE void replace(Slot position, Key packed) {
    auto winner = hn::Set(Tag(), packed);
    auto rivals = winner;
    for (int level = 0; level < levels_; ++level, position /= kWays) {
      Group& group = groups_[level_starts_[level] + position / kWays];
      for (std::size_t i = 0; i < kWays; i += hn::Lanes(Tag())) {
        const auto keys = hn::Load(Tag(), &group.keys[i]);
        const auto own = way_mask(position, i);
        hn::Store(hn::IfThenElse(own, winner, keys), Tag(), &group.keys[i]);
        rivals = hn::IfThenElse(own, rivals, hn::Min(rivals, keys));
      }
      winner = hn::MinOfLanes(Tag(), rivals);
    }
    top_ = hn::GetLane(winner);
  }

  Key top_ = kVacant;
  std::vector<Group> groups_;  // the leaves, and then each level above them
  int levels_ = 0;
  std::array<std::uint32_t, 9> level_starts_{};
  std::size_t slots_ = 0;
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
