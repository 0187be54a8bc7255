// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_PART_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_PART_INL_H
#undef AMPFLOW_PART_INL_H
#else
#define AMPFLOW_PART_INL_H
#endif

#include <bit>
#include <vector>

#include "replay/engine/message.h"
#include "replay/engine/shard/running_tasks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// A shard's part of one message, and how far its tasks have come.
struct alignas(64) Part {
  HWY_INLINE void reset(const Order& order) {
    message = order.message;
    flight = order.flight;
    last_awt_ns = last_begin_ns = last_release_ns = earliest_worked_ns = 0;
    slowest = {};
    hot_amp = message.demand.hot_ns > 0 ? message.demand.hot_amp : -1;
    holds = {};
  }

  // For `lanes` of the block that starts at `first_amp`.
  HWY_INLINE void count_holds(int first_amp, LaneMask lanes, Nanos held_ns) {
    const int tasks = std::popcount(lanes);
    holds.add({.sum_ns = WideNanos{held_ns} * tasks,
               .longest_ns = held_ns,
               .shortest_ns = held_ns,
               .count = static_cast<std::uint32_t>(tasks),
               .longest_amp = first_amp + std::countr_zero(lanes)});
  }

  // What every task touches comes first.
  HoldTotals holds;
  Nanos last_release_ns = 0;
  int unreleased = 0;
  int unstarted = 0;  // tasks that lack their AWT or their lock
  Nanos last_begin_ns = 0;
  Nanos earliest_worked_ns = 0;  // for the tasks that have started
  int hot_amp = -1;
  std::uint16_t ladder = 0;  // of each block
  Message message;

  CohortPlace slowest;    // the one that set earliest_worked_ns, if it can be slowed
  Nanos last_awt_ns = 0;  // kept only if it takes a lock
  Slot flight = kNoSlot;
  bool asked_blocked = false;
  std::vector<Cohort> kept;  // idle on their AWTs until a release is ordered
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
