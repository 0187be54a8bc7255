// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_BAND_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_BAND_INL_H
#undef AMPFLOW_BAND_INL_H
#else
#define AMPFLOW_BAND_INL_H
#endif

#include <hwy/cache_control.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/bands.h"
#include "core/limits.h"
#include "replay/engine/shard/cohort.h"
#include "replay/engine/shard/finish_queue-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// Cohorts on one node that run at one speed. The band's clock counts the demand that each has done, and a
// cohort's end is a fixed reading of that clock, so a change of speed re-times none of them. If they cannot
// be slowed, that clock is the wall's, and the compiler drops all that is about speed.
template <bool kSlowable>
class Cohorts {
 public:
  [[nodiscard]] bool empty() const { return finishes_.empty() && !any_closing(); }
  [[nodiscard]] Speed speed() const { return speed_; }

  // For an empty band. Over a long trace every band would otherwise come to hold the memory of the fullest.
  void shed_memory() {
    if (cohorts_.size() > kBlockLanes / 2) *this = Cohorts();
  }

  // The next instant at which to call finish_due(): no cohort ends before it.
  HWY_INLINE Nanos due_ns() {
    if (kSlowable && stale_) refresh_due();
    return due_ns_;
  }

  HWY_INLINE void set_speed(Speed speed, Nanos now_ns) {
    if (speed == speed_) return;
    clock_ = clock_at(now_ns);
    since_ns_ = now_ns;
    speed_ = speed;
    stale_ = true;
  }

  // Adds a cohort whose next tasks have `demand_ns` to do from now, and returns its slot.
  HWY_INLINE Slot add(const Cohort& cohort, Nanos demand_ns, std::uint32_t weight, Nanos now_ns) {
    const Progress clock = clock_at(now_ns);
    if (empty()) base_ns_ = clock.ns;
    if (HWY_UNLIKELY(free_ == kNoSlot)) grow();
    const Slot slot = std::exchange(free_, cohorts_[free_].part);
    // Field by field: a wide copy of what was just written in narrow pieces would stall.
    Cohort& added = cohorts_[slot];
    added.lanes = cohort.lanes;
    added.start_ns = cohort.start_ns;
    added.tag_ns = clock.ns + demand_ns;
    if constexpr (kSlowable) extras_[slot] = {clock.fraction, weight};
    added.part = cohort.part;
    added.block = cohort.block;
    added.rung = cohort.rung;
    const FinishQueue::Key key = key_of(added);
    finishes_.push(slot, key);
    if (kSlowable && speed_ != kFullSpeed) {
      stale_ |= finishes_.least_key() == key;
    } else {
      due_ns_ = std::min(due_ns_, time_of({clock.ns + demand_ns, 0}));
    }
    return slot;
  }

  // When the cohort in `slot` would end if it ran at full speed from now on; 0 if the slot is no longer
  // `part`'s.
  [[nodiscard]] Nanos earliest_end_ns(Slot slot, Slot part, Nanos now_ns) const {
    if (slot >= cohorts_.size()) return 0;
    const Cohort& cohort = cohorts_[slot];
    return cohort.lanes != 0 && cohort.part == part ? earliest_end_ns(cohort, now_ns) : 0;
  }
  [[nodiscard]] Nanos earliest_end_ns(const Cohort& cohort, Nanos now_ns) const {
    return now_ns + cohort.tag_ns - clock_at(now_ns).ns - 1;
  }

  // Calls finish(cohort, weight) for each cohort whose tag has been reached. It returns whether tasks remain,
  // and has then moved the tag on. It must not add to this band.
  template <class Finish>
  HWY_INLINE void finish_due(Nanos now_ns, Finish finish) {
    const Progress clock = clock_at(now_ns);
    if (HWY_UNLIKELY(any_closing())) requeue_closing();
    while (!finishes_.empty() && base_ns_ + finishes_.least_key() <= clock.ns) {
      const Slot slot = finishes_.least_slot();
      Cohort& cohort = cohorts_[slot];
      if (HWY_UNLIKELY(finishes_.least_key() == FinishQueue::kKeyMax)) {
        rebase(clock.ns);
        continue;
      }
      finishes_.pop();
      if (finishes_.is_long()) hwy::Prefetch(&cohorts_[finishes_.coming_slot()]);
      const Extra extra = kSlowable ? extras_[slot] : Extra{};
      if (HWY_UNLIKELY(extra.tag_fraction > clock.fraction && cohort.tag_ns == clock.ns)) {
        closing_.push_back(slot);
      } else if (finish(cohort, extra.weight)) {
        finishes_.push(slot, key_of(cohort));
      } else {
        cohort.part = std::exchange(free_, slot);
      }
    }
    if constexpr (kSlowable) {
      stale_ = true;  // its speed may well change before it is asked
    } else {
      refresh_due();
    }
  }

  // Calls visit(cohort, *this). A cohort with no lanes is a free slot.
  template <class Visit>
  void for_each_cohort(Visit visit) const {
    for (const Cohort& cohort : cohorts_) visit(cohort, *this);
  }

  // Takes out the cohorts of `part`, and hands each to removed(cohort, weight).
  template <class Removed>
  void remove(Slot part, Removed removed) {
    const auto is_its = [&](const Cohort& cohort) { return cohort.lanes != 0 && cohort.part == part; };
    if (std::ranges::none_of(cohorts_, is_its)) return;
    unqueue_all();
    std::erase_if(closing_, [&](Slot slot) {
      if (!is_its(cohorts_[slot])) return false;
      removed(cohorts_[slot], kSlowable ? extras_[slot].weight : 0);
      cohorts_[slot] = {.part = std::exchange(free_, slot)};
      return true;
    });
    requeue_closing();
    refresh_due();
  }

 private:
  // A reading of the clock. Progress is never rounded.
  struct Progress {
    Nanos ns = 0;
    std::uint32_t fraction = 0;
  };
  // Kept apart, so that a cohort fills half a cache line.
  struct Extra {
    std::uint32_t tag_fraction = 0;
    std::uint32_t weight = 0;  // of each task
  };
  static_assert(kSpeedBits == 32, "the fraction is one 32-bit word");

  [[nodiscard]] bool any_closing() const { return kSlowable && !closing_.empty(); }

  [[nodiscard]] HWY_INLINE Progress clock_at(Nanos now_ns) const {
    if constexpr (!kSlowable) return {now_ns, 0};
    if (speed_ == kFullSpeed) return {clock_.ns + (now_ns - since_ns_), clock_.fraction};
    const auto gain =
        static_cast<unsigned __int128>(static_cast<std::uint64_t>(now_ns - since_ns_)) * speed_ +
        clock_.fraction;
    return {clock_.ns + static_cast<Nanos>(gain >> kSpeedBits), static_cast<std::uint32_t>(gain)};
  }

  // Tags too far off for a key all count as the farthest key. The band wakes for the first, and rebases.
  [[nodiscard]] HWY_INLINE FinishQueue::Key key_of(const Cohort& cohort) {
    if (HWY_LIKELY(cohort.tag_ns - base_ns_ < FinishQueue::kKeyMax)) return cohort.tag_ns - base_ns_;
    first_far_tag_ns_ = std::min(first_far_tag_ns_, cohort.tag_ns);
    return FinishQueue::kKeyMax;
  }

  // The first whole nanosecond at which the clock reads `tag` or more. It may lie past kNever.
  [[nodiscard]] HWY_INLINE Nanos time_of(Progress tag) const {
    if constexpr (!kSlowable) return tag.ns;
    const Nanos whole_ns = tag.ns - clock_.ns;
    if (speed_ == kFullSpeed) return since_ns_ + whole_ns + (tag.fraction > clock_.fraction ? 1 : 0);
    const __int128 to_go = (static_cast<__int128>(whole_ns) << kSpeedBits) + tag.fraction - clock_.fraction;
    if (to_go <= 0) return since_ns_;
    static_assert(limits::kClockNs < kNever && kNever == Nanos{1} << 62, "no replay lasts that long");
    if (to_go >> 62 >= speed_) return kNever;
    return since_ns_ + static_cast<Nanos>(static_cast<unsigned __int128>(to_go - 1) / speed_) + 1;
  }

  HWY_INLINE void refresh_due() {
    stale_ = false;
    if (HWY_LIKELY(finishes_.least_key() < FinishQueue::kKeyMax)) {
      // Without the fraction, half of the slowed cohorts would wake the node twice.
      const bool is_first = kSlowable && speed_ != kFullSpeed && !finishes_.least_may_tie();
      due_ns_ = time_of(
          {base_ns_ + finishes_.least_key(), is_first ? extras_[finishes_.least_slot()].tag_fraction : 0});
    } else {
      due_ns_ = finishes_.empty() ? kNever : time_of({first_far_tag_ns_, 0});
    }
    if (HWY_UNLIKELY(any_closing())) include_closing();
  }

  HWY_NOINLINE void include_closing() {
    for (const Slot slot : closing_)
      due_ns_ = std::min(due_ns_, time_of({cohorts_[slot].tag_ns, extras_[slot].tag_fraction}));
  }

  HWY_NOINLINE void requeue_closing() {
    for (const Slot slot : closing_) finishes_.push(slot, key_of(cohorts_[slot]));
    closing_.clear();
  }

  HWY_NOINLINE void grow() {
    free_ = static_cast<Slot>(cohorts_.size());
    cohorts_.push_back({.part = kNoSlot});
    if constexpr (kSlowable) extras_.emplace_back();
  }

  HWY_NOINLINE void rebase(Nanos base_ns) {
    base_ns_ = base_ns;
    unqueue_all();
    requeue_closing();
  }

  HWY_NOINLINE void unqueue_all() {
    first_far_tag_ns_ = kNever;
    for (; !finishes_.empty(); finishes_.pop()) closing_.push_back(finishes_.least_slot());
  }

  Nanos due_ns_ = kNever;
  bool stale_ = false;
  Slot free_ = kNoSlot;  // free slots are chained through Cohort::part
  Speed speed_ = kFullSpeed;
  Progress clock_;  // at since_ns_
  Nanos since_ns_ = 0;
  Nanos base_ns_ = 0;  // keys are whole nanoseconds past this reading
  Nanos first_far_tag_ns_ = kNever;
  std::vector<Cohort> cohorts_;
  std::vector<Extra> extras_;
  std::vector<Slot> closing_;  // with a fraction of a nanosecond to go, which keys cannot order
  FinishQueue finishes_;
};

struct Band : BandLoad, Cohorts<true> {};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
