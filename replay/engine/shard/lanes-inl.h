// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_LANES_INL_H
#undef AMPFLOW_LANES_INL_H
#else
#define AMPFLOW_LANES_INL_H
#endif

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include <hwy/highway.h>

#include "replay/engine/shard/lane_mask.h"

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

// Calls op(tag, first_lane, mask) for each vector of T that holds some of `lanes`, which must not be empty.
// Returns the lanes of the masks that op() returns. One AMP costs one vector, and so do thirty.
template <class T, class Op>
HWY_INLINE LaneMask for_lanes(LaneMask lanes, Op op) {
  const LaneTag<T> tag;
  const std::size_t width = hn::Lanes(tag);
  const LaneMask one_vector = ~LaneMask{0} >> (kBlockLanes - width);
  LaneMask result = 0;
  do {
    const std::size_t first = std::countr_zero(lanes) & ~(width - 1);
    const LaneMask bits = lanes >> first;
    const auto mask = hn::LoadMaskBits(tag, reinterpret_cast<const std::uint8_t*>(&bits));
    result |= mask_bits(tag, op(tag, first, mask)) << first;
    lanes &= ~(one_vector << first);
  } while (lanes != 0);
  return result;
}

// Adds `amount` to the masked lanes of one vector, and returns the vector.
template <class Tag, class T>
HWY_INLINE auto add_where(Tag tag, hn::Mask<Tag> mask, T* values, hn::TFromD<Tag> amount) {
  const auto before = hn::Load(tag, values);
  const auto after = hn::IfThenElse(mask, hn::Add(before, hn::Set(tag, amount)), before);
  hn::Store(after, tag, values);
  return after;
}

template <class Tag, class T>
HWY_INLINE void raise_to(Tag tag, hn::Vec<Tag> values, T* maxima) {
  hn::Store(hn::Max(values, hn::Load(tag, maxima)), tag, maxima);
}

template <class T>
HWY_INLINE void add_to_lanes(PerLane<T>& values, LaneMask lanes, T amount) {
  for_lanes<T>(lanes, [&](auto tag, std::size_t first, auto mask) HWY_ATTR {
    add_where(tag, mask, &values[first], amount);
    return mask;
  });
}

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
