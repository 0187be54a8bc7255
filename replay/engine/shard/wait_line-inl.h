// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_WAIT_LINE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_WAIT_LINE_INL_H
#undef AMPFLOW_WAIT_LINE_INL_H
#else
#define AMPFLOW_WAIT_LINE_INL_H
#endif

#include <cstdint>
#include <utility>
#include <vector>

#include "core/slot_pool.h"
#include "replay/engine/shard/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// A message, and the AMPs of a block on which it has no AWT yet.
struct Waiter {
  LaneMask lanes;
  Slot part;
  std::uint32_t amps_on_node;  // all that it was sent to there
};

// Messages of one work type and priority, in order of arrival. A message stands in it once, however many of
// the block's AMPs it waits on; each AMP has a cursor to its own first message.
class WaitLine {
 public:
  [[nodiscard]] LaneMask waiting() const { return waiting_; }

  HWY_INLINE void push(const Waiter& waiter) {
    if (waiting_ == 0) waiters_.clear();
    if (waiters_.size() == waiters_.capacity()) drop_served();
    note_first_of(waiter.lanes, waiters_.size());
    waiters_.push_back(waiter);
  }

  // Takes the first message of the lowest of `lanes`, on all of `lanes` where it is first.
  template <bool kOneLane>
  HWY_INLINE Waiter pop(LaneMask lanes) {
    std::uint32_t position = cursors_[std::countr_zero(lanes)];
    Waiter& waiter = waiters_[position];
    const auto is_first = [&](auto at, auto mask)
                              AMPFLOW_HOT { return at.both(mask, at.equal(at.get(cursors_), position)); };
    const LaneMask taken = kOneLane || is_one_lane(lanes) ? lanes : for_lanes<std::uint32_t>(lanes, is_first);
    waiter.lanes &= ~taken;
    LaneMask unplaced = taken;
    const Waiter* const end = waiters_.data() + waiters_.size();
    for (const Waiter* later = &waiter + 1; unplaced != 0; ++later) {
      if (HWY_UNLIKELY(later == end)) {
        waiting_ &= ~unplaced;
        break;
      }
      ++position;
      if ((later->lanes & unplaced) == 0) continue;
      point_at<kOneLane>(kOneLane ? taken : later->lanes & unplaced, position);
      unplaced = kOneLane ? 0 : unplaced & ~later->lanes;
    }
    return {taken, waiter.part, waiter.amps_on_node};
  }

  // Takes a message out of the line, and returns the lanes on which it was waiting.
  LaneMask withdraw(Slot part) {
    LaneMask lanes = 0;
    for (Waiter& waiter : waiters_) lanes |= waiter.part == part ? std::exchange(waiter.lanes, 0) : 0;
    if (lanes != 0) drop_served();
    return lanes;
  }

  [[nodiscard]] const std::vector<Waiter>& waiters() const { return waiters_; }

 private:
  // Points those of `lanes` that have no message yet at `position`.
  HWY_INLINE void note_first_of(LaneMask lanes, std::size_t position) {
    lanes &= ~waiting_;
    if (lanes == 0) return;
    waiting_ |= lanes;
    point_at(lanes, position);
  }

  template <bool kOneLane = false>
  HWY_INLINE void point_at(LaneMask lanes, std::size_t position) {
    for_lanes<std::uint32_t, kOneLane>(lanes, [&](auto at, auto mask) AMPFLOW_HOT {
      at.set(cursors_, mask, static_cast<std::uint32_t>(position));
      return mask;
    });
  }

  HWY_NOINLINE void drop_served() {
    std::erase_if(waiters_, [](const Waiter& waiter) { return waiter.lanes == 0; });
    waiting_ = 0;
    for (std::size_t position = 0; position < waiters_.size(); ++position) {
      note_first_of(waiters_[position].lanes, position);
    }
    waiters_.reserve(2 * waiters_.size() + 16);
  }

  PerLane<std::uint32_t> cursors_{};
  LaneMask waiting_ = 0;
  std::vector<Waiter> waiters_;
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
