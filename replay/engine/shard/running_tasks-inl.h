// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_RUNNING_TASKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_RUNNING_TASKS_INL_H
#undef AMPFLOW_RUNNING_TASKS_INL_H
#else
#define AMPFLOW_RUNNING_TASKS_INL_H
#endif

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "replay/engine/message.h"
#include "replay/engine/shard/band-inl.h"
#include "replay/engine/shard/share_memo.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

struct CohortPlace {
  const Band* band = nullptr;
  Slot slot = kNoSlot;
};

// One node's running cohorts, and how they share its cores, disks and BYNET.
class RunningTasks {
 public:
  explicit RunningTasks(const Rates& capacity) : capacity_(capacity) {}

  // The next settle() shares the node out afresh.
  void set_capacity(const Rates& capacity) {
    capacity_ = capacity;
    load_changed_ = true;
  }

  // For a cohort that wants nothing, and so is never slowed.
  HWY_INLINE void add_idle(const Cohort& cohort, Nanos duration_ns, Nanos now_ns) {
    idle_.add(cohort, duration_ns, 0, now_ns);
  }

  HWY_INLINE CohortPlace add(const Cohort& cohort, Nanos demand_ns, const Message& message,
                             std::uint32_t amps_on_node, Nanos now_ns) {
    const BandClaim claim =
        band_claim(message.demand.wants, message.priority, message.share_class, amps_on_node, capacity_);
    Band& band = band_for(claim.band, now_ns);
    change_load(band, std::popcount(cohort.lanes), message.demand.wants, claim.weight);
    return {&band, band.add(cohort, demand_ns, claim.weight, now_ns)};
  }

  // What finish() tells of a cohort: the tasks that have stopped running, and what each wanted.
  struct Stopped {
    int tasks;
    const Wants& wants;
  };

  // Calls finish(cohort) for each cohort that is due. It takes the tasks that stop out of the cohort's
  // lanes, and moves the tag on if some remain.
  template <class Finish>
  HWY_INLINE void finish_due(Nanos now_ns, Finish finish) {
    if (idle_.due_ns() <= now_ns) {
      idle_.finish_due(now_ns, [&](Cohort& cohort, std::uint32_t /*weight*/) AMPFLOW_HOT {
        finish(cohort);
        return cohort.lanes != 0;
      });
    }
    for (Band* band : bands_) {
      if (band->due_ns() > now_ns) continue;
      band->finish_due(now_ns, [&](Cohort& cohort, std::uint32_t weight) AMPFLOW_HOT {
        const Stopped stopped = finish(cohort);
        change_load(*band, -stopped.tasks, stopped.wants, weight);
        return cohort.lanes != 0;
      });
    }
  }

  template <class Visit>
  void for_each_cohort(Visit visit) const {
    idle_.for_each_cohort(visit);
    for (const Band* band : bands_) band->for_each_cohort(visit);
  }

  // Takes out the cohorts of `part`, whose tasks each have `wants`, and hands each to removed(cohort).
  template <class Removed>
  void remove(Slot part, const Wants& wants, Removed removed) {
    idle_.remove(part, [&](const Cohort& cohort, std::uint32_t /*weight*/) HWY_ATTR { removed(cohort); });
    for (Band* band : bands_) {
      band->remove(part, [&](const Cohort& cohort, std::uint32_t weight) HWY_ATTR {
        change_load(*band, -std::popcount(cohort.lanes), wants, weight);
        removed(cohort);
      });
    }
  }

  // Shares the node out afresh after an instant's changes. Returns the next instant for finish_due().
  HWY_INLINE Nanos settle(ShareMemo& shares, Nanos now_ns) {
    if (load_changed_) reshare(shares, now_ns);
    Nanos due_ns = idle_.due_ns();
    for (const auto& band : bands_) due_ns = std::min(due_ns, band->due_ns());
    return std::max(due_ns, now_ns);
  }

  // Returns what has been used since the last time, and goes on counting from `next_start_ns`.
  std::array<WideNanos, kResources> close_period(Nanos end_ns, Nanos next_start_ns) {
    count_use(end_ns);
    counted_ns_ = next_start_ns;
    return std::exchange(used_, {});
  }

 private:
  HWY_INLINE void change_load(Band& band, std::int64_t tasks, const Wants& wants, std::uint32_t weight) {
    for (int resource = 0; resource < kResources; ++resource) {
      band.wanted[resource] += tasks * wants[resource];
      wanted_[resource] += tasks * wants[resource];
    }
    band.weight += tasks * weight;
    load_changed_ = true;
    band_emptied_ |= band.weight == 0;
  }

  HWY_INLINE void count_use(Nanos now_ns) {
    const Nanos elapsed_ns = now_ns - std::exchange(counted_ns_, now_ns);
    for (int resource = 0; resource < kResources; ++resource)
      used_[resource] += WideNanos{elapsed_ns} * in_use_[resource];
  }

  HWY_INLINE Band& band_for(BandKey key, Nanos now_ns) {
    std::size_t index = 0;
    for (const auto& band : bands_) index += band->key < key ? 1 : 0;
    if (index == bands_.size() || bands_[index]->key != key) open_band(index, key, now_ns);
    return *bands_[index];
  }

  void open_band(std::size_t index, BandKey key, Nanos now_ns) {
    if (unused_.empty()) unused_.push_back(owned_.emplace_back(std::make_unique<Band>()).get());
    Band* band = unused_.back();
    unused_.pop_back();
    band->key = key;
    band->set_speed(kFullSpeed, now_ns);
    bands_.insert(bands_.begin() + static_cast<std::ptrdiff_t>(index), band);
  }

  HWY_INLINE void reshare(ShareMemo& shares, Nanos now_ns) {
    load_changed_ = false;
    count_use(now_ns);
    for (int resource = 0; resource < kResources; ++resource) in_use_[resource] = wanted_[resource];
    if (band_emptied_) close_empty_bands();
    if (is_short_ || exceeds(wanted_, capacity_)) set_speeds(shares, now_ns);
  }

  HWY_NOINLINE void close_empty_bands() {
    band_emptied_ = false;
    std::erase_if(bands_, [&](Band* band) {
      if (band->weight > 0) return false;
      unused_.emplace_back(band)->shed_memory();
      return true;
    });
  }

  HWY_NOINLINE HWY_FLATTEN void set_speeds(ShareMemo& shares, Nanos now_ns) {
    is_short_ = exceeds(wanted_, capacity_);
    if (is_short_) shares.share<Band>(bands_, capacity_, in_use_);
    for (Band* band : bands_) band->set_speed(is_short_ ? band->allowed : kFullSpeed, now_ns);
  }

  std::vector<Band*> bands_;  // those with running tasks, in order of key
  bool load_changed_ = false;
  bool band_emptied_ = false;
  bool is_short_ = false;
  Rates capacity_;
  Rates wanted_{};
  Rates in_use_{};  // since counted_ns_
  Nanos counted_ns_ = 0;
  std::array<WideNanos, kResources> used_{};
  Cohorts<false> idle_;
  std::vector<Band*> unused_;
  std::vector<std::unique_ptr<Band>> owned_;
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
