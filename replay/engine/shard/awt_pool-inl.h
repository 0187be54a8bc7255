// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_AWT_POOL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_AWT_POOL_INL_H
#undef AMPFLOW_AWT_POOL_INL_H
#else
#define AMPFLOW_AWT_POOL_INL_H
#endif

#include <array>
#include <cstdint>

#include "core/awt_rules.h"
#include "core/results.h"
#include "replay/engine/shard/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// The AWTs in use on each AMP of a block, and their peaks in the period.
class AwtPool {
 public:
  // Takes an AWT on each of `lanes` where the rules allow one, and returns those lanes.
  HWY_INLINE LaneMask take(const AwtRules& rules, WorkType type, LaneMask lanes) {
    const auto limit = static_cast<Count>(rules.limit[type]);
    const auto reserve = static_cast<Count>(rules.reserve[type]);
    const auto pool = static_cast<Count>(rules.unassigned);
    return for_lanes<Count>(lanes, [&](auto tag, std::size_t first, auto asking) HWY_ATTR {
      const auto inuse = hn::Load(tag, &by_type_[type].now[first]);
      const auto in_reserve = hn::Lt(inuse, hn::Set(tag, reserve));
      const auto in_pool = hn::Lt(hn::Load(tag, &unassigned_.now[first]), hn::Set(tag, pool));
      const auto granted =
          hn::And(hn::And(asking, hn::Lt(inuse, hn::Set(tag, limit))), hn::Or(in_reserve, in_pool));
      by_type_[type].count_up(tag, first, granted);
      all_.count_up(tag, first, granted);
      unassigned_.count_up(tag, first, hn::AndNot(in_reserve, granted));
      return granted;
    });
  }

  HWY_INLINE void give_back(const AwtRules& rules, WorkType type, LaneMask lanes) {
    const auto reserve = static_cast<Count>(rules.reserve[type]);
    for_lanes<Count>(lanes, [&](auto tag, std::size_t first, auto giving) HWY_ATTR {
      const auto inuse = add_where(tag, giving, &by_type_[type].now[first], -1);
      add_where(tag, giving, &all_.now[first], -1);
      add_where(tag, hn::AndNot(hn::Lt(inuse, hn::Set(tag, reserve)), giving), &unassigned_.now[first], -1);
      return giving;
    });
  }

  void close_period(const AwtRules& rules, std::span<AmpSample> samples) {
    for (std::size_t lane = 0; lane < samples.size(); ++lane) {
      AmpSample& sample = samples[lane];
      for (int type = 0; type < kWorkTypes; ++type) {
        sample.inuse[type] = by_type_[type].now[lane];
        sample.type_max[type] = by_type_[type].peak[lane];
      }
      sample.inuse_max = all_.peak[lane];
      sample.available = static_cast<Count>(rules.unassigned - unassigned_.now[lane]);
      sample.available_min = static_cast<Count>(rules.unassigned - unassigned_.peak[lane]);
    }
    for (Gauge& gauge : by_type_) gauge.peak = gauge.now;
    all_.peak = all_.now;
    unassigned_.peak = unassigned_.now;
  }

 private:
  using Count = std::int16_t;

  struct Gauge {
    PerLane<Count> now{};
    PerLane<Count> peak{};

    template <class Tag>
    HWY_INLINE void count_up(Tag tag, std::size_t first, hn::Mask<Tag> mask) {
      raise_to(tag, add_where(tag, mask, &now[first], 1), &peak[first]);
    }
  };

  Gauge all_;
  Gauge unassigned_;
  std::array<Gauge, kWorkTypes> by_type_;
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
