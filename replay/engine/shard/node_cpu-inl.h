// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_NODE_CPU_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_NODE_CPU_INL_H
#undef AMPFLOW_NODE_CPU_INL_H
#else
#define AMPFLOW_NODE_CPU_INL_H
#endif

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "core/cpu_share.h"
#include "replay/engine/shard/band-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

struct CohortPlace {
  const Band* band = nullptr;
  Slot slot = kNoSlot;
};

// One node's running cohorts, and how they share its cores.
class NodeCpu {
 public:
  explicit NodeCpu(std::int64_t capacity_ppm) : spare_ppm_(capacity_ppm), capacity_ppm_(capacity_ppm) {}

  // For a cohort that wants no CPU, and so is never slowed.
  HWY_INLINE void add_idle(const Cohort& cohort, Nanos duration_ns, Nanos now_ns) {
    idle_.add(cohort, duration_ns, now_ns);
  }

  HWY_INLINE CohortPlace add(Cohort cohort, Nanos demand_ns, std::uint32_t cpu_ppm, CpuClaim claim,
                             Nanos now_ns) {
    Band& band = band_for(claim.band, now_ns);
    cohort.weight = claim.weight;
    change_load(band, std::popcount(cohort.lanes), cpu_ppm, claim.weight);
    return {&band, band.add(cohort, demand_ns, now_ns)};
  }

  // What finish() tells of a cohort: the tasks that have stopped running, and what each wanted.
  struct Stopped {
    int tasks;
    std::uint32_t cpu_ppm;
  };

  // Calls finish(cohort, next) for each cohort that is due. It takes the tasks that stop out of the cohort's
  // lanes, and moves the tag on if some remain.
  template <class Finish>
  HWY_INLINE void finish_due(Nanos now_ns, Finish finish) {
    for (std::size_t index = 0; index <= bands_.size(); ++index) {
      Band& band = index < bands_.size() ? *bands_[index] : idle_;
      if (band.due_ns() > now_ns) continue;
      band.finish_due(now_ns, [&](Cohort& cohort, const Cohort& next) HWY_ATTR {
        const Stopped stopped = finish(cohort, next);
        if (&band != &idle_) change_load(band, -stopped.tasks, stopped.cpu_ppm, cohort.weight);
        return cohort.lanes != 0;
      });
    }
  }

  // Takes out the cohorts of `part`, whose tasks want `cpu_ppm`, and hands each to removed(cohort).
  template <class Removed>
  void remove(Slot part, std::uint32_t cpu_ppm, Removed removed) {
    idle_.remove(part, removed);
    for (Band* band : bands_) {
      band->remove(part, [&](const Cohort& cohort) HWY_ATTR {
        change_load(*band, -std::popcount(cohort.lanes), cpu_ppm, cohort.weight);
        removed(cohort);
      });
    }
  }

  // Shares the cores out afresh after an instant's changes. Returns the next instant for finish_due().
  HWY_INLINE Nanos settle(Nanos now_ns) {
    if (band_emptied_ || ((short_of_cpu_ || spare_ppm_ < 0) && load_changed_)) reshare(now_ns);
    Nanos due_ns = idle_.due_ns();
    for (const auto& band : bands_) due_ns = std::min(due_ns, band->due_ns());
    return std::max(due_ns, now_ns);
  }

 private:
  HWY_INLINE void change_load(Band& band, std::int64_t tasks, std::uint32_t cpu_ppm, std::uint32_t weight) {
    band.want_ppm += tasks * cpu_ppm;
    band.weight += tasks * weight;
    spare_ppm_ -= tasks * cpu_ppm;
    load_changed_ = true;
    band_emptied_ |= band.want_ppm == 0;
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

  void reshare(Nanos now_ns) {
    load_changed_ = false;
    if (std::exchange(band_emptied_, false)) {
      std::erase_if(bands_, [&](Band* band) {
        if (band->want_ppm > 0) return false;
        unused_.emplace_back(band)->shed_memory();
        return true;
      });
    }
    const bool was_short = std::exchange(short_of_cpu_, spare_ppm_ < 0);
    if (short_of_cpu_) {
      share_cpu(bands_, capacity_ppm_,
                [&](Band* band, Speed speed) HWY_ATTR { band->set_speed(speed, now_ns); });
    } else if (was_short) {
      for (Band* band : bands_) band->set_speed(kFullSpeed, now_ns);
    }
  }

  std::vector<Band*> bands_;  // those with running tasks, in order of key
  std::int64_t spare_ppm_;    // cores less wants
  bool load_changed_ = false;
  bool band_emptied_ = false;
  bool short_of_cpu_ = false;
  Band idle_;
  std::int64_t capacity_ppm_;
  std::vector<Band*> unused_;
  std::vector<std::unique_ptr<Band>> owned_;
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
