// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_LANES_INL_H
#undef AMPFLOW_LANES_INL_H
#else
#define AMPFLOW_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstdint>

#include "replay/engine/shard/lane_mask.h"

// For a lambda on the hot path, which g++ would leave out of line in so large a function.
#undef AMPFLOW_HOT
#define AMPFLOW_HOT HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

static_assert(std::endian::native == std::endian::little, "Highway's mask bits are read as words");

// A value for each AMP of a block.
template <class T>
struct alignas(64) PerLane : std::array<T, kBlockLanes> {};

template <class T>
using LaneTag = hn::CappedTag<T, kBlockLanes>;

template <class Tag>
HWY_INLINE LaneMask mask_bits(Tag tag, hn::Mask<Tag> mask) {
  LaneMask bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

// A rule about AMPs is written once, against the operations of these two classes, and for_lanes() runs it on
// whole vectors, or in ordinary registers once queueing has left an AMP on its own.
template <class T>
class LaneVector {
 public:
  using Tag = LaneTag<T>;
  using Mask = hn::Mask<Tag>;
  using Values = hn::Vec<Tag>;

  HWY_INLINE explicit LaneVector(std::size_t first) : first_(first) {}

  [[nodiscard]] HWY_INLINE Values get(const PerLane<T>& values) const {
    return hn::Load(Tag(), &values[first_]);
  }
  // Whole vectors are stored, since the next load cannot be forwarded from a masked store.
  HWY_INLINE Values add(PerLane<T>& values, Mask mask, T amount) const {
    const Values sum = hn::Add(get(values), hn::IfThenElseZero(mask, hn::Set(Tag(), amount)));
    hn::Store(sum, Tag(), &values[first_]);
    return sum;
  }
  HWY_INLINE void set(PerLane<T>& values, Mask mask, T value) const {
    const Values change = hn::IfThenElseZero(mask, hn::Xor(get(values), hn::Set(Tag(), value)));
    hn::Store(hn::Xor(get(values), change), Tag(), &values[first_]);
  }
  HWY_INLINE void raise(PerLane<T>& maxima, Values values) const {
    hn::Store(hn::Max(get(maxima), values), Tag(), &maxima[first_]);
  }

  static HWY_INLINE Mask below(Values values, T limit) { return hn::Lt(values, hn::Set(Tag(), limit)); }
  static HWY_INLINE Mask equal(Values values, T value) { return hn::Eq(values, hn::Set(Tag(), value)); }
  static HWY_INLINE Mask both(Mask a, Mask b) { return hn::And(a, b); }
  static HWY_INLINE Mask either(Mask a, Mask b) { return hn::Or(a, b); }
  static HWY_INLINE Mask except(Mask a, Mask b) { return hn::AndNot(b, a); }

 private:
  std::size_t first_;
};

template <class T>
class SingleLane {
 public:
  HWY_INLINE explicit SingleLane(std::size_t lane) : lane_(lane) {}

  [[nodiscard]] HWY_INLINE T get(const PerLane<T>& values) const { return values[lane_]; }
  HWY_INLINE T add(PerLane<T>& values, bool mask, T amount) const {
    return values[lane_] += mask ? amount : T{0};
  }
  HWY_INLINE void set(PerLane<T>& values, bool mask, T value) const {
    values[lane_] = mask ? value : values[lane_];
  }
  HWY_INLINE void raise(PerLane<T>& maxima, T value) const { maxima[lane_] = std::max(maxima[lane_], value); }

  static HWY_INLINE bool below(T value, T limit) { return value < limit; }
  static HWY_INLINE bool equal(T a, T b) { return a == b; }
  static HWY_INLINE bool both(bool a, bool b) { return a && b; }
  static HWY_INLINE bool either(bool a, bool b) { return a || b; }
  static HWY_INLINE bool except(bool a, bool b) { return a && !b; }

 private:
  std::size_t lane_;
};

// Calls rule(at, mask) until it has covered `lanes`, which must not be empty. Returns the lanes of the masks
// that it returns.
template <class T, bool kOneLane = false, class Rule>
HWY_INLINE LaneMask for_lanes(LaneMask lanes, Rule rule) {
  if (kOneLane || is_one_lane(lanes)) return rule(SingleLane<T>(std::countr_zero(lanes)), true) ? lanes : 0;
  const LaneTag<T> tag;
  const std::size_t width = hn::Lanes(tag);
  const LaneMask one_vector = ~LaneMask{0} >> (kBlockLanes - width);
  LaneMask result = 0;
  do {
    const std::size_t first = std::countr_zero(lanes) & ~(width - 1);
    const LaneMask bits = lanes >> first;
    const auto mask = hn::LoadMaskBits(tag, reinterpret_cast<const std::uint8_t*>(&bits));
    result |= mask_bits(tag, rule(LaneVector<T>(first), mask)) << first;
    lanes &= ~(one_vector << first);
  } while (lanes != 0);
  return result;
}

template <class T>
HWY_INLINE void add_to_lanes(PerLane<T>& values, LaneMask lanes, T amount) {
  for_lanes<T>(lanes, [&](auto at, auto mask) AMPFLOW_HOT {
    at.add(values, mask, amount);
    return mask;
  });
}

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
