// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_FINISH_QUEUE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_FINISH_QUEUE_INL_H
#undef AMPFLOW_FINISH_QUEUE_INL_H
#else
#define AMPFLOW_FINISH_QUEUE_INL_H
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

// A priority queue of slots that sorts no more than it must. The next few dozen are a sorted array, so taking
// one costs nothing and those after it can be prefetched. The rest lie in unsorted tiers, each all later than
// the one before, and the nearest is split as in quicksort when it is needed. A heap or a tournament has
// fewer comparisons, but each of them waits for the one before, and for a cache miss.
class FinishQueue {
 public:
  using Key = std::int64_t;
  // A slot is packed below its key. There is room for 500 AWTs on each of 16,200 AMPs in one node.
  static constexpr int kSlotBits = 23;
  static constexpr Key kKeyMax = (Key{1} << (62 - kSlotBits)) - 1;

  [[nodiscard]] bool empty() const { return soon_count_ == 0; }
  // Above kKeyMax if it is empty.
  [[nodiscard]] Key least_key() const { return least_ >> kSlotBits; }
  [[nodiscard]] Slot least_slot() const { return slot_of(least_); }
  // False if no other has the least key.
  [[nodiscard]] bool least_may_tie() const {
    return (soon_count_ > 1 ? soon_[soon_count_ - 2] : cut_) >> kSlotBits == least_key();
  }
  [[nodiscard]] bool is_long() const { return depth_ > 0; }
  // One that will be the least shortly.
  [[nodiscard]] Slot coming_slot() const { return slot_of(soon_[soon_count_ > 3 ? soon_count_ - 3 : 0]); }

  HWY_INLINE void push(Slot slot, Key key) {
    const Packed packed = key << kSlotBits | slot;
    if (packed >= cut_) return put_off(packed);
    least_ = std::min(least_, packed);
    insert_soon(packed);
    if (HWY_UNLIKELY(soon_count_ == kSoonMax)) put_off_half();
  }

  HWY_INLINE void pop() {
    if (HWY_UNLIKELY(--soon_count_ == 0) && depth_ > 0) fetch_batch();
    least_ = soon_count_ > 0 ? soon_[soon_count_ - 1] : kNoCut;
  }

 private:
  using Packed = std::int64_t;
  using Tag = LaneTag<Packed>;
  using SplitTag = hn::CappedTag<Packed, 8>;
  static constexpr Packed kNoCut = std::numeric_limits<Packed>::max();
  static constexpr std::size_t kSoonMax = kBlockLanes;
  static constexpr std::size_t kBatchMax = 48;
  static constexpr std::size_t kTiersMax = 8;

  // Its keys are from its floor up to the floor of the tier before it.
  struct Tier {
    std::size_t count = 0;
    std::size_t count_max = 0;
    std::vector<Packed> keys;  // with room past `count_max` for whole vectors

    HWY_INLINE void make_room(std::size_t more) {
      if (HWY_UNLIKELY(count + more > count_max)) grow(more);
    }
    HWY_NOINLINE void grow(std::size_t more) {
      count_max = 2 * (count + more);
      keys.resize(count_max + kBlockLanes);
    }
    void append(const Packed* from, std::size_t more) {
      make_room(more);
      std::copy_n(from, more, &keys[count]);
      count += more;
    }
  };

  static Slot slot_of(Packed packed) { return static_cast<Slot>(packed & ((1 << kSlotBits) - 1)); }

  // A key is the last thing known of an event, and the next event would wait for a store whose place hung on
  // it.
  HWY_INLINE void put_off(Packed packed) {
    unfiled_[unfiled_count_] = packed;
    if (HWY_UNLIKELY(++unfiled_count_ == kBatchMax)) file_in_tiers();
  }

  HWY_NOINLINE void file_in_tiers() {
    Packed* const keys = unfiled_.data();
    std::size_t left = std::exchange(unfiled_count_, 0);
    for (std::size_t index = 0; left > 0; ++index) {
      Tier& tier = tiers_[index];
      tier.make_room(left);
      const std::size_t below = split(keys, left, floors_[index], keys, &tier.keys[tier.count]);
      tier.count += left - below;
      left = below;
    }
  }

  // In a falling array, each place takes the median of itself, its predecessor and the newcomer.
  HWY_INLINE void insert_soon(Packed packed) {
    const Tag tag;
    const auto width = static_cast<Packed>(hn::Lanes(tag));
    const auto lane = hn::Iota(tag, 0);
    const auto rotation =
        hn::IndicesFromVec(tag, hn::And(hn::Sub(lane, hn::Set(tag, 1)), hn::Set(tag, width - 1)));
    const auto newcomer = hn::Set(tag, packed);
    const auto count = static_cast<Packed>(soon_count_++);
    auto carried = hn::Set(tag, kNoCut);
    for (Packed i = 0; i <= count; i += width) {
      const auto own = hn::IfThenElseZero(hn::Lt(lane, hn::Set(tag, count - i)), hn::Load(tag, &soon_[i]));
      const auto rotated = hn::TableLookupLanes(own, rotation);
      const auto before = hn::IfThenElse(hn::FirstN(tag, 1), carried, rotated);
      hn::Store(hn::Min(before, hn::Max(own, newcomer)), tag, &soon_[i]);
      carried = rotated;
    }
  }

  // A new nearest tier, which is empty.
  Tier& open_tier(Packed floor) {
    if (depth_ == kTiersMax) {  // make way by joining the two farthest
      tiers_[0].append(tiers_[1].keys.data(), std::exchange(tiers_[1].count, 0));
      std::rotate(tiers_.begin() + 1, tiers_.begin() + 2, tiers_.end());
      std::copy_n(floors_.begin() + 1, --depth_, floors_.begin());
    }
    cut_ = floors_[depth_] = floor;
    return tiers_[depth_++];
  }

  HWY_NOINLINE void put_off_half() {
    file_in_tiers();
    open_tier(soon_[kSoonMax / 2 - 1]).append(soon_.data(), kSoonMax / 2);
    std::copy(soon_.begin() + kSoonMax / 2, soon_.end(), soon_.begin());
    soon_count_ = kSoonMax / 2;
  }

  HWY_NOINLINE void fetch_batch() {
    file_in_tiers();
    while (tiers_[depth_ - 1].count > kBatchMax) split_nearest();
    sort_into_soon(tiers_[--depth_]);
    floors_[depth_] = 0;
    cut_ = depth_ > 0 ? floors_[depth_ - 1] : kNoCut;
  }

  // For each mask, the lanes in it and then, backward, the others. Highway 1.0.3's Compress would serve, but
  // it copies its own table for each vector.
  static std::vector<Packed> split_orders() {
    const auto width = static_cast<int>(hn::Lanes(SplitTag()));
    std::vector<Packed> orders(width << width);
    for (int mask = 0; mask < 1 << width; ++mask) {
      int front = mask * width;
      int back = front + width;
      for (int lane = 0; lane < width; ++lane) orders[(mask >> lane & 1) != 0 ? front++ : --back] = lane;
    }
    return orders;
  }

  // Keys are distinct and the pivot is the second least of six, so neither side is left empty.
  void split_nearest() {
    Packed least = kNoCut;
    Packed pivot = kNoCut;
    for (std::size_t sample = 0; sample < 6; ++sample) {
      const Packed key = tiers_[depth_ - 1].keys[sample * tiers_[depth_ - 1].count / 6];
      pivot = std::min(pivot, std::max(least, key));
      least = std::min(least, key);
    }
    Tier& near = open_tier(std::exchange(floors_[depth_ - 1], pivot));
    Tier& far = tiers_[depth_ - 2];
    near.make_room(far.count);
    near.count = split(far.keys.data(), far.count, pivot, near.keys.data(), far.keys.data());
    far.count -= near.count;
  }

  // Returns how many are below the pivot. Either side may go where the keys are, and both have room for a
  // vector more.
  static HWY_INLINE std::size_t split(Packed* keys, std::size_t count, Packed pivot, Packed* below,
                                      Packed* above) {
    const SplitTag tag;
    static const std::vector<Packed> orders = split_orders();
    // Padding goes above, and to the end there.
    hn::StoreU(hn::Set(tag, kNoCut), tag, keys + count);
    std::size_t moved = 0;
    for (std::size_t i = 0; i < count; i += hn::Lanes(tag)) {
      const auto some = hn::LoadU(tag, keys + i);
      const LaneMask lower = mask_bits(tag, hn::Lt(some, hn::Set(tag, pivot)));
      const auto parted =
          hn::TableLookupLanes(some, hn::SetTableIndices(tag, &orders[lower * hn::Lanes(tag)]));
      hn::StoreU(parted, tag, below + moved);
      hn::StoreU(hn::Reverse(tag, parted), tag, above + i - moved);
      moved += std::popcount(lower);
    }
    return moved;
  }

  // A key's place is the number of keys above it. That is quadratic, but it has no branch to miss.
  void sort_into_soon(Tier& tier) {
    const Tag tag;
    const std::size_t count = soon_count_ = std::exchange(tier.count, 0);
    const Packed* const keys = tier.keys.data();
    PerLane<Packed> places;
    for (std::size_t i = 0; i < count; i += 2 * hn::Lanes(tag)) {
      const auto first = hn::LoadU(tag, keys + i);
      const auto second = hn::LoadU(tag, keys + i + hn::Lanes(tag));
      auto above_first = hn::Zero(tag);
      auto above_second = hn::Zero(tag);
      for (std::size_t other = 0; other < count; ++other) {
        const auto key = hn::Set(tag, keys[other]);
        above_first = hn::Sub(above_first, hn::VecFromMask(tag, hn::Lt(first, key)));
        above_second = hn::Sub(above_second, hn::VecFromMask(tag, hn::Lt(second, key)));
      }
      hn::Store(above_first, tag, &places[i]);
      hn::Store(above_second, tag, &places[i + hn::Lanes(tag)]);
    }
    for (std::size_t i = 0; i < count; ++i) soon_[places[i]] = keys[i];
  }

  Packed least_ = kNoCut;  // a copy, so that nothing waits for the vectors to be stored
  std::size_t soon_count_ = 0;
  std::size_t depth_ = 0;
  std::size_t unfiled_count_ = 0;
  Packed cut_ = kNoCut;                     // the floor of the nearest tier
  PerLane<Packed> soon_{};                  // the keys below the cut, falling; empty only if the queue is
  PerLane<Packed> unfiled_{};               // from the cut up, and in no tier yet
  std::array<Packed, kTiersMax> floors_{};  // falling, and 0 past depth_
  std::array<Tier, kTiersMax> tiers_;       // the farthest first; none in use is empty
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
