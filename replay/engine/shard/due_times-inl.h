// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_DUE_TIMES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_DUE_TIMES_INL_H
#undef AMPFLOW_DUE_TIMES_INL_H
#else
#define AMPFLOW_DUE_TIMES_INL_H
#endif

#include <algorithm>
#include <vector>

#include "core/time.h"
#include "replay/engine/shard/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// When each node next has something to do. A round visits only the nodes that do.
class DueTimes {
 public:
  explicit DueTimes(std::size_t nodes) : chunks_((nodes + kBlockLanes - 1) / kBlockLanes), nodes_(nodes) {
    for (PerLane<Nanos>& chunk : chunks_) chunk.fill(kNever);
  }

  Nanos& operator[](std::size_t node) { return chunks_[node / kBlockLanes][node % kBlockLanes]; }

  // Calls run(node) for each node that is due before `until_ns`, and returns the earliest time left.
  template <class Run>
  HWY_INLINE Nanos run_before(Nanos until_ns, Run run) {
    const LaneTag<Nanos> tag;
    const auto until = hn::Set(tag, until_ns);
    auto earliest_idle = hn::Set(tag, kNever);
    Nanos earliest_ns = kNever;
    for (std::size_t first = 0; first < nodes_; first += kBlockLanes) {
      PerLane<Nanos>& chunk = chunks_[first / kBlockLanes];
      LaneMask due = 0;
      for (std::size_t i = 0; i < std::min<std::size_t>(nodes_ - first, kBlockLanes); i += hn::Lanes(tag)) {
        const auto times = hn::Load(tag, &chunk[i]);
        const auto is_due = hn::Lt(times, until);
        due |= mask_bits(tag, is_due) << i;
        earliest_idle = hn::IfThenElse(is_due, earliest_idle, hn::Min(earliest_idle, times));
      }
      for (; due != 0; due &= due - 1) {
        run(first + std::countr_zero(due));
        earliest_ns = std::min(earliest_ns, chunk[std::countr_zero(due)]);
      }
    }
    return std::min(earliest_ns, hn::GetLane(hn::MinOfLanes(tag, earliest_idle)));
  }

 private:
  std::vector<PerLane<Nanos>> chunks_;
  std::size_t nodes_;
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
