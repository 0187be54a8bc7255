// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_AMP_QUEUES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_AMP_QUEUES_INL_H
#undef AMPFLOW_AMP_QUEUES_INL_H
#else
#define AMPFLOW_AMP_QUEUES_INL_H
#endif

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "core/awt_rules.h"
#include "core/results.h"
#include "replay/engine/shard/lanes-inl.h"
#include "replay/engine/shard/wait_line-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// How long each AMP of a block has spent in some state.
class LaneStopwatch {
 public:
  [[nodiscard]] LaneMask running() const { return running_; }

  // Starts the watch on `lanes`, and returns those on which it was not running.
  HWY_INLINE LaneMask start(LaneMask lanes, Nanos now_ns) {
    lanes &= ~running_;
    if (lanes != 0) add_to_lanes(elapsed_ns_, lanes, -now_ns);
    running_ |= lanes;
    return lanes;
  }

  HWY_INLINE void keep_only(LaneMask lanes, Nanos now_ns) {
    if (running_ != lanes) add_to_lanes(elapsed_ns_, running_ & ~lanes, now_ns);
    running_ = lanes;
  }

  // Returns a lane's time up to `end_ns`, and counts afresh from `restart_ns`.
  Nanos lap(std::size_t lane, Nanos end_ns, Nanos restart_ns) {
    const bool running = (running_ >> lane & 1) != 0;
    return std::exchange(elapsed_ns_[lane], running ? -restart_ns : 0) + (running ? end_ns : 0);
  }

 private:
  LaneMask running_ = 0;
  PerLane<Nanos> elapsed_ns_{};  // less the start time, while running
};

// The message queues of a block's AMPs, their gates, and what ResUsageSAWT says of both.
class AmpQueues {
 public:
  [[nodiscard]] LaneMask waiting() const { return saturated_.running(); }
  [[nodiscard]] LaneMask waiting(WorkType type) const { return waiting_[type]; }
  // A bit for each work type that has a message waiting.
  [[nodiscard]] unsigned waiting_types() const { return waiting_types_; }
  [[nodiscard]] const PerLane<std::int32_t>& depths(WorkType type) const { return by_type_[type].depth; }
  // In order of arrival. Some may have been served.
  [[nodiscard]] std::span<const Waiter> line(WorkType type, Priority priority) const {
    const std::unique_ptr<WaitLine>& line = by_type_[type].lines[static_cast<int>(priority)];
    return line ? line->waiters() : std::span<const Waiter>();
  }

  void push(WorkType type, Priority priority, const Waiter& waiter, int queue_limit, Nanos now_ns) {
    TypeQueue& queue = by_type_[type];
    std::unique_ptr<WaitLine>& line = queue.lines[static_cast<int>(priority)];
    if (!line) line = std::make_unique<WaitLine>();
    line->push(waiter);
    queue.priorities |= 1U << static_cast<int>(priority);
    waiting_[type] |= waiter.lanes;
    waiting_types_ |= 1U << type;

    const LaneMask closing = for_lanes<std::int32_t>(waiter.lanes, [&](auto at, auto mask) AMPFLOW_HOT {
      at.raise(depth_peak_, at.add(depth_, mask, 1));
      return at.both(mask, at.equal(at.add(queue.depth, mask, 1), queue_limit));
    });
    saturated_.start(waiter.lanes, now_ns);
    saturated_span_.add({now_ns, now_ns});
    if (closing == 0) return;
    closed_[type] |= closing;
    const LaneMask entering = flow_controlled_.start(closing, now_ns);
    if (entering != 0) add_to_lanes<std::int64_t>(flow_control_entries_, entering, 1);
  }

  // Takes the first message of `type` off the queue of each of `lanes`, and hands them to start(waiter).
  template <class Start>
  HWY_INLINE void pop(WorkType type, LaneMask lanes, Nanos now_ns, Start start) {
    if (is_one_lane(lanes)) return pop_lanes<true>(type, lanes, now_ns, start);
    pop_lanes<false>(type, lanes, now_ns, start);
  }

  // Takes a message out of the queues, and returns the lanes on which it was waiting.
  LaneMask withdraw(WorkType type, Priority priority, Slot part, Nanos now_ns) {
    const std::unique_ptr<WaitLine>& line = by_type_[type].lines[static_cast<int>(priority)];
    const LaneMask lanes = line ? line->withdraw(part) : 0;
    if (lanes != 0) count_departures(type, lanes, true, now_ns);
    return lanes;
  }

  template <class Visit>
  void for_each_waiter(Visit visit) const {
    for (const TypeQueue& queue : by_type_) {
      for (const std::unique_ptr<WaitLine>& line : queue.lines) {
        if (line) std::ranges::for_each(line->waiters(), visit);
      }
    }
  }

  SaturatedSpan close_period(Nanos end_ns, Nanos next_start_ns, std::span<AmpSample> samples) {
    for (std::size_t lane = 0; lane < samples.size(); ++lane) {
      AmpSample& sample = samples[lane];
      sample.queued = depth_[lane];
      sample.queued_max = std::exchange(depth_peak_[lane], depth_[lane]);
      sample.flow_controlled = (flow_controlled_.running() >> lane & 1) != 0;
      sample.flow_control_entries = std::exchange(flow_control_entries_[lane], 0);
      sample.flow_control_ns = flow_controlled_.lap(lane, end_ns, next_start_ns);
      sample.saturated_ns = saturated_.lap(lane, end_ns, next_start_ns);
    }
    if (waiting() == 0) return std::exchange(saturated_span_, {});
    saturated_span_.to_ns = next_start_ns;
    return std::exchange(saturated_span_, {next_start_ns, next_start_ns});
  }

 private:
  struct TypeQueue {
    PerLane<std::int32_t> depth{};
    unsigned priorities = 0;  // a bit for each line that is not empty
    std::array<std::unique_ptr<WaitLine>, kPriorityNames.size()> lines;
  };

  // Long queues leave each AMP on its own, and knowing that there is one lane saves every loop.
  template <bool kOneLane, class Start>
  HWY_INLINE void pop_lanes(WorkType type, LaneMask lanes, Nanos now_ns, Start start) {
    TypeQueue& queue = by_type_[type];
    LaneMask unserved = lanes;
    LaneMask emptied = 0;
    unsigned priorities = queue.priorities;
    do {
      WaitLine* line = queue.lines[std::countr_zero(priorities)].get();
      while ((unserved & line->waiting()) == 0)
        line = queue.lines[std::countr_zero(priorities &= priorities - 1)].get();
      const Waiter waiter = line->pop<kOneLane>(kOneLane ? lanes : unserved & line->waiting());
      unserved &= ~waiter.lanes;
      emptied |= waiter.lanes & ~line->waiting();
      start(waiter);
    } while (!kOneLane && unserved != 0);
    count_departures<kOneLane>(type, lanes, emptied != 0, now_ns);
  }

  template <bool kOneLane = false>
  HWY_INLINE void count_departures(WorkType type, LaneMask lanes, bool some_line_emptied, Nanos now_ns) {
    for_lanes<std::int32_t, kOneLane>(lanes, [&](auto at, auto mask) AMPFLOW_HOT {
      at.add(depth_, mask, -1);
      at.add(by_type_[type].depth, mask, -1);
      return mask;
    });
    if (some_line_emptied) recount_waiting(type, now_ns);
    // A closed gate lets nothing in, so no queue is past the limit and one message fewer opens it.
    if ((closed_[type] & lanes) != 0) {
      closed_[type] &= ~lanes;
      flow_controlled_.keep_only(on_any_type(closed_), now_ns);
    }
  }

  HWY_NOINLINE void recount_waiting(WorkType type, Nanos now_ns) {
    TypeQueue& queue = by_type_[type];
    waiting_[type] = 0;
    for (unsigned priorities = queue.priorities; priorities != 0; priorities &= priorities - 1) {
      const LaneMask waiting = queue.lines[std::countr_zero(priorities)]->waiting();
      if (waiting == 0) queue.priorities &= ~(1U << std::countr_zero(priorities));
      waiting_[type] |= waiting;
    }
    if (waiting_[type] == 0) waiting_types_ &= ~(1U << type);
    saturated_.keep_only(on_any_type(waiting_), now_ns);
    saturated_span_.to_ns = now_ns;
  }

  static LaneMask on_any_type(const std::array<LaneMask, kWorkTypes>& by_type) {
    LaneMask any = 0;
    for (const LaneMask lanes : by_type) any |= lanes;
    return any;
  }

  std::array<LaneMask, kWorkTypes> waiting_{};
  std::array<LaneMask, kWorkTypes> closed_{};
  unsigned waiting_types_ = 0;
  SaturatedSpan saturated_span_;
  LaneStopwatch saturated_;
  LaneStopwatch flow_controlled_;
  PerLane<std::int32_t> depth_{};
  PerLane<std::int32_t> depth_peak_{};
  PerLane<std::int64_t> flow_control_entries_{};
  std::array<TypeQueue, kWorkTypes> by_type_;
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
