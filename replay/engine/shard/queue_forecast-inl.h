// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_QUEUE_FORECAST_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_QUEUE_FORECAST_INL_H
#undef AMPFLOW_QUEUE_FORECAST_INL_H
#else
#define AMPFLOW_QUEUE_FORECAST_INL_H
#endif

#include <algorithm>
#include <functional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "replay/engine/shard/node_layout-inl.h"
#include "replay/engine/shard/part-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// When each AWT in use on one AMP could go back, at the earliest.
inline std::vector<Nanos> earliest_releases_ns(const Node& node, const Block& block, int lane, Nanos now_ns) {
  std::vector<Nanos> releases_ns;
  node.tasks.for_each_cohort([&](const Cohort& cohort, const auto& band) HWY_ATTR {
    if ((cohort.lanes >> lane & 1) != 0 && cohort.block == block.number)
      releases_ns.push_back(band.earliest_end_ns(cohort, now_ns));
  });
  releases_ns.resize(block.awts.in_use(lane), now_ns);  // the rest wait for a lock or a message
  return releases_ns;
}

// The part `slot` cannot have all of its AWTs in the block before the time returned, unless something is
// aborted. kNever if it is in no queue there.
//
// Each message ahead of it in its line needs an AWT to go back first, and then holds it for its demand. Any
// other message gives back only what it has taken, and so can only delay them.
inline Nanos earliest_awts_ns(const System& system, const Node& node, const Block& block,
                              std::span<const Part> parts, Slot slot, Nanos now_ns) {
  const Message& message = parts[slot].message;
  const std::span<const Waiter> line = block.queues.line(message.type, message.priority);
  const auto own = std::ranges::find_if(
      line, [&](const Waiter& waiter) { return waiter.part == slot && waiter.lanes != 0; });
  if (own == line.end()) return kNever;

  // Any of its AMPs gives a bound, and the longest queue most likely the best.
  const PerLane<std::int32_t>& depths = block.queues.depths(message.type);
  int lane = std::countr_zero(own->lanes);
  for (LaneMask rest = own->lanes; rest != 0; rest &= rest - 1) {
    if (depths[std::countr_zero(rest)] > depths[lane]) lane = std::countr_zero(rest);
  }

  std::priority_queue releases_ns(std::greater<>(), earliest_releases_ns(node, block, lane, now_ns));
  if (releases_ns.empty()) return now_ns;
  for (const Waiter& ahead : std::span(line.begin(), own)) {
    if ((ahead.lanes >> lane & 1) == 0) continue;
    const Nanos start_ns = std::min(releases_ns.top(), limits::kClockNs);
    releases_ns.pop();
    releases_ns.push(start_ns + parts[ahead.part].message.demand.on_amp(system, block.first_amp + lane));
  }
  return std::min(releases_ns.top(), limits::kClockNs);
}

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
