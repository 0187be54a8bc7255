// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_AWT_POOL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_AWT_POOL_INL_H
#undef AMPFLOW_AWT_POOL_INL_H
#else
#define AMPFLOW_AWT_POOL_INL_H
#endif

#include <array>
#include <cstdint>
#include <limits>

#include "core/awt_rules.h"
#include "core/results.h"
#include "replay/engine/shard/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// The AWTs in use on each AMP of a block, and their peaks in the period.
template <class Count>
class AwtCounts {
 public:
  // Takes an AWT on each of `lanes` where the rules allow one, and returns those lanes.
  HWY_INLINE LaneMask take(const AwtRules& rules, WorkType type, LaneMask lanes) {
    const auto limit = static_cast<Count>(rules.limit[type]);
    const auto reserve = static_cast<Count>(rules.reserve[type]);
    const auto pool = static_cast<Count>(rules.unassigned);
    return for_lanes<Count>(lanes, [&](auto at, auto asking) AMPFLOW_HOT {
      const auto inuse = at.get(by_type_[type].now);
      const auto in_reserve = at.below(inuse, reserve);
      const auto has_room = at.either(in_reserve, at.below(at.get(unassigned_.now), pool));
      const auto granted = at.both(at.both(asking, at.below(inuse, limit)), has_room);
      by_type_[type].count_up(at, granted);
      all_.count_up(at, granted);
      unassigned_.count_up(at, at.except(granted, in_reserve));
      return granted;
    });
  }

  HWY_INLINE void give_back(const AwtRules& rules, WorkType type, LaneMask lanes) {
    const auto reserve = static_cast<Count>(rules.reserve[type]);
    for_lanes<Count>(lanes, [&](auto at, auto giving) AMPFLOW_HOT {
      const auto in_reserve = at.below(at.add(by_type_[type].now, giving, -1), reserve);
      at.add(all_.now, giving, -1);
      at.add(unassigned_.now, at.except(giving, in_reserve), -1);
      return giving;
    });
  }

  [[nodiscard]] int in_use(int lane) const { return all_.now[lane]; }

  // NOLINTBEGIN(bugprone-signed-char-misuse): these bytes are counts, and never negative
  void close_period(const AwtRules& rules, std::span<AmpSample> samples) {
    for (std::size_t lane = 0; lane < samples.size(); ++lane) {
      AmpSample& sample = samples[lane];
      for (int type = 0; type < kWorkTypes; ++type) {
        sample.inuse[type] = by_type_[type].now[lane];
        sample.type_max[type] = by_type_[type].peak[lane];
      }
      sample.inuse_max = all_.peak[lane];
      sample.available = static_cast<std::int16_t>(rules.unassigned - unassigned_.now[lane]);
      sample.available_min = static_cast<std::int16_t>(rules.unassigned - unassigned_.peak[lane]);
    }
    for (Gauge& gauge : by_type_) gauge.peak = gauge.now;
    all_.peak = all_.now;
    unassigned_.peak = unassigned_.now;
  }
  // NOLINTEND(bugprone-signed-char-misuse)

 private:
  struct Gauge {
    PerLane<Count> now{};
    PerLane<Count> peak{};

    template <class At, class Mask>
    HWY_INLINE void count_up(At at, Mask mask) {
      at.raise(peak, at.add(now, mask, 1));
    }
  };

  Gauge all_;
  Gauge unassigned_;
  std::array<Gauge, kWorkTypes> by_type_;
};

// Most sites have few enough AWTs to count them in bytes, which halves the vectors and the cache lines.
class AwtPool {
 public:
  HWY_INLINE LaneMask take(const AwtRules& rules, WorkType type, LaneMask lanes) {
    return is_narrow(rules) ? narrow_.take(rules, type, lanes) : wide_.take(rules, type, lanes);
  }
  HWY_INLINE void give_back(const AwtRules& rules, WorkType type, LaneMask lanes) {
    is_narrow(rules) ? narrow_.give_back(rules, type, lanes) : wide_.give_back(rules, type, lanes);
  }
  [[nodiscard]] int in_use(int lane) const { return narrow_.in_use(lane) + wide_.in_use(lane); }
  void close_period(const AwtRules& rules, std::span<AmpSample> samples) {
    is_narrow(rules) ? narrow_.close_period(rules, samples) : wide_.close_period(rules, samples);
  }

 private:
  static bool is_narrow(const AwtRules& rules) {
    return rules.total <= std::numeric_limits<std::int8_t>::max();
  }

  AwtCounts<std::int8_t> narrow_;
  AwtCounts<std::int16_t> wide_;
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
