// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_HOLDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_HOLDS_INL_H
#undef AMPFLOW_HOLDS_INL_H
#else
#define AMPFLOW_HOLDS_INL_H
#endif

#include <algorithm>
#include <utility>
#include <vector>

#include "replay/engine/shard/node_layout-inl.h"
#include "replay/engine/shard/part-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// Takes AWTs and gives them back, and writes down what the coordinator is to hear of it.
class Holds {
 protected:
  Holds(const System& system, bool log_holds)
      : system_(system), awt_rules_(system.awt), log_holds_(log_holds) {}

  HWY_INLINE void release(Node& node, Block& block, Part& part, LaneMask lanes, Nanos held_ns, Nanos now_ns) {
    give_back(node, block, part.message.type, lanes, true);
    if (HWY_UNLIKELY(log_holds_))
      log_holds(block, part.message, lanes, held_ns, part.message.demand.wants[kCpu]);
    part.count_holds(block.first_amp, lanes, held_ns);
    count_released(part, lanes, now_ns);
  }

  HWY_INLINE LaneMask take_awts(Node& node, Block& block, WorkType type, LaneMask lanes) {
    const LaneMask granted = block.awts.take(awt_rules_, type, lanes);
    node.awts_max = std::max(node.awts_max, node.awts += std::popcount(granted));
    return granted;
  }

  // `may_pass_on` if the queues are sure to stay as they are until they are served.
  HWY_INLINE void give_back(Node& node, Block& block, WorkType type, LaneMask lanes, bool may_pass_on) {
    if (const LaneMask awaited = lanes & block.queues.waiting(); awaited != 0) {
      if ((block.passed_on | block.freed) == 0)
        block.next_to_serve = std::exchange(node.first_to_serve, &block);
      // Where only its own type waits, the AWT is sure to go to the first in line, so it need not pass the
      // pool.
      const LaneMask passed =
          may_pass_on && block.queues.waiting_types() == 1U << type ? awaited & ~block.passed_on : 0;
      block.passed_on |= passed;
      lanes &= ~passed;
      if (lanes == 0) return;
      block.freed_several |= block.freed & lanes;
      block.freed |= lanes & awaited;
    }
    node.awts -= std::popcount(lanes);
    block.awts.give_back(awt_rules_, type, lanes);
  }

  HWY_INLINE void count_released(Part& part, LaneMask lanes, Nanos now_ns) {
    part.last_release_ns = std::max(part.last_release_ns, now_ns);
    part.unreleased -= std::popcount(lanes);
    if (HWY_UNLIKELY(part.unreleased == 0)) report(Report::Kind::kReleased, part, part.last_release_ns);
  }

  HWY_NOINLINE void log_holds(const Block& block, const Message& message, LaneMask lanes, Nanos held_ns,
                              std::uint32_t cpu_ppm) {
    while (lanes != 0) {
      const int lane = std::countr_zero(lanes);
      const int amp = block.first_amp + lane;
      const int amps = std::countr_one(lanes >> lane);
      // The hot AMP is always a cohort of its own, so tasks that end together had the same demand.
      hold_log_.push_back({message.request, static_cast<std::uint16_t>(amp), static_cast<std::uint16_t>(amps),
                           held_ns, cpu_part(message.demand.on_amp(system_, amp), cpu_ppm)});
      lanes &= ~lanes_between(0, lane + amps);
    }
  }

  HWY_NOINLINE void report(Report::Kind kind, const Part& part, Nanos at_ns) {
    reports_.emplace_back(kind, false, part.flight, at_ns,
                          part.message.lock == LockMode::kNone ? part.last_begin_ns : part.last_awt_ns,
                          part.last_begin_ns, part.holds);
  }

  const System& system_;
  const AwtRules awt_rules_;
  const bool log_holds_;
  std::vector<Report> reports_;
  std::vector<HoldRun> hold_log_;
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
