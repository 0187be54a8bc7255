// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_BAND_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_BAND_INL_H
#undef AMPFLOW_BAND_INL_H
#else
#define AMPFLOW_BAND_INL_H
#endif

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/cpu_share.h"
#include "replay/engine/shard/cohort.h"
#include "replay/engine/shard/tournament-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// Cohorts on one node that run at one speed. The band's clock counts the demand that each has done, and a
// cohort's end is a fixed reading of that clock, so a change of speed re-times none of them.
class Band : public BandLoad {
 public:
  [[nodiscard]] bool empty() const { return slots_.in_use() == 0; }

  // The next instant at which to call finish_due(): no cohort ends before it.
  HWY_INLINE Nanos due_ns() {
    if (stale_) refresh_due();
    return due_ns_;
  }

  HWY_INLINE void set_speed(Speed speed, Nanos now_ns) {
    if (speed == speed_) return;
    clock_ = clock_at(now_ns);
    since_ns_ = now_ns;
    speed_ = speed;
    stale_ = true;
  }

  // Adds a cohort whose next tasks have `demand_ns` to do from now.
  HWY_INLINE void add(const Cohort& cohort, Nanos demand_ns, Nanos now_ns) {
    const Progress clock = clock_at(now_ns);
    if (empty()) base_ns_ = whole_ns(clock);
    const Slot slot = slots_.take();
    if (slot == cohorts_.size()) grow();
    Cohort& added = cohorts_[slot] = cohort;
    added.tag_ns = whole_ns(clock) + demand_ns;
    added.tag_fraction = static_cast<std::uint32_t>(clock);
    finishes_.insert(slot, key_of(added));
    stale_ = true;
  }

  // Calls finish(cohort) for each cohort whose tag has been reached. It returns whether tasks remain, and has
  // then moved the tag on. It must not add to this band.
  template <class Finish>
  HWY_INLINE void finish_due(Nanos now_ns, Finish finish) {
    const Progress clock = clock_at(now_ns);
    stale_ = true;
    for (const Slot slot : closing_) finishes_.insert(slot, key_of(cohorts_[slot]));
    closing_.clear();
    while (!finishes_.empty() && base_ns_ + finishes_.least_key() <= whole_ns(clock)) {
      const Slot slot = finishes_.least_slot();
      Cohort& cohort = cohorts_[slot];
      if (HWY_UNLIKELY(finishes_.least_key() == Tournament::kKeyMax)) {
        rebase(whole_ns(clock));
      } else if (tag_of(cohort) > clock) {
        finishes_.erase(slot);
        closing_.push_back(slot);
      } else if (finish(cohort)) {
        finishes_.update(slot, key_of(cohort));
      } else {
        finishes_.erase(slot);
        slots_.give_back(slot);
      }
    }
  }

 private:
  // Nanoseconds with kSpeedBits of fraction: progress is never rounded.
  using Progress = __int128;
  static_assert(kSpeedBits == 32, "a tag's fraction is one 32-bit word");

  static Nanos whole_ns(Progress progress) { return static_cast<Nanos>(progress >> kSpeedBits); }
  static Progress tag_of(const Cohort& cohort) {
    return Progress{cohort.tag_ns} << kSpeedBits | cohort.tag_fraction;
  }

  [[nodiscard]] Progress clock_at(Nanos now_ns) const {
    return clock_ + Progress{now_ns - since_ns_} * static_cast<std::int64_t>(speed_);
  }

  // A tag too far off for a key counts as the farthest key, at which the band wakes up and rebases.
  [[nodiscard]] Tournament::Key key_of(const Cohort& cohort) const {
    return std::min(cohort.tag_ns - base_ns_, Tournament::kKeyMax);
  }

  // The first whole nanosecond at which the clock reads `tag` or more.
  [[nodiscard]] HWY_INLINE Nanos time_of(Progress tag) const {
    if (tag <= clock_) return since_ns_;
    const auto all_but_last = static_cast<unsigned __int128>(tag - clock_ - 1);
    if (speed_ == kFullSpeed) return since_ns_ + static_cast<Nanos>(all_but_last >> kSpeedBits) + 1;
    if (all_but_last >> 61 >= speed_) return kNever;  // stopped, or as good as stopped
    return since_ns_ + static_cast<Nanos>(all_but_last / speed_) + 1;
  }

  HWY_INLINE void refresh_due() {
    stale_ = false;
    due_ns_ = finishes_.empty() ? kNever : time_of(Progress{base_ns_ + finishes_.least_key()} << kSpeedBits);
    for (const Slot slot : closing_) due_ns_ = std::min(due_ns_, time_of(tag_of(cohorts_[slot])));
  }

  HWY_NOINLINE void grow() {
    cohorts_.emplace_back();
    if (cohorts_.size() > finishes_.slots()) finishes_.resize(2 * finishes_.slots());
  }

  HWY_NOINLINE void rebase(Nanos base_ns) {
    base_ns_ = base_ns;
    for (Slot slot = 0; slot < cohorts_.size(); ++slot) {
      if (finishes_.holds(slot)) finishes_.update(slot, key_of(cohorts_[slot]));
    }
  }

  bool stale_ = false;
  Nanos due_ns_ = kNever;
  Speed speed_ = kFullSpeed;
  Progress clock_ = 0;  // at since_ns_
  Nanos since_ns_ = 0;
  Nanos base_ns_ = 0;  // keys are whole nanoseconds past this reading
  Tournament finishes_;
  std::vector<Cohort> cohorts_;
  SlotNumbers slots_;
  std::vector<Slot> closing_;  // with a fraction of a nanosecond to go, which keys cannot order
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
