// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_NODES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_NODES_INL_H
#undef AMPFLOW_NODES_INL_H
#else
#define AMPFLOW_NODES_INL_H
#endif

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "replay/engine/message.h"
#include "replay/engine/shard/due_times-inl.h"
#include "replay/engine/shard/glances-inl.h"
#include "replay/engine/shard/holds-inl.h"
#include "replay/engine/shard/lock_manager.h"
#include "replay/engine/shard/node_layout-inl.h"
#include "replay/engine/shard/part-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// The life of a shard's tasks: from delivery through queue, AWT, lock and CPU to release.
class Nodes : protected NodeLayout, protected Holds {
 protected:
  Nodes(const System& system, std::span<const NodeSpec> nodes, std::span<const std::uint16_t> node_of_amp,
        bool log_holds)
      : NodeLayout(system, nodes, node_of_amp), Holds(system, log_holds), due_ns_(nodes.size()) {
    for (std::size_t block = 0; block < blocks_.size(); ++block) locks_.add_block();
  }

  void deliver(const Order& order) {
    if (order.part >= parts_.size()) parts_.resize(order.part + 1);
    Part& part = parts_[order.part];
    part.reset(order);
    part.ladder = ladder_of_table_[part.message.demand.table];
    if (part.message.amps.count == 1) return deliver_to_amp(order.part, part, order.at_ns);

    part.unstarted = part.unreleased = part.message.count_within(first_amp_, end_amp_);
    if (part.unstarted == end_amp_ - first_amp_ && part.message.amps_on_node == 0) {
      for (std::size_t node = 0; node < nodes_.size(); ++node)
        deliver_to_node<true>(node, order.part, part, order.at_ns);
      return;
    }
    const auto [first_node, last_node] = nodes_spanned(part.message);
    for (std::size_t node = first_node; node <= last_node; ++node)
      deliver_to_node<false>(node, order.part, part, order.at_ns);
  }

  HWY_INLINE void deliver_to_amp(Slot slot, Part& part, Nanos now_ns) {
    part.unstarted = part.unreleased = 1;
    const int block = block_of(part.message.amps.first);
    const std::size_t node = blocks_[block].node;
    if (!part.message.follows_on_node) catch_up(node, now_ns);
    ++work_done_;
    offer(nodes_[node], blocks_[block], part,
          {LaneMask{1} << (part.message.amps.first - blocks_[block].first_amp), slot,
           std::max<std::uint32_t>(1, part.message.amps_on_node)},
          now_ns);
    settle(node, now_ns);
  }

  HWY_INLINE void catch_up(std::size_t node, Nanos now_ns) {
    if (due_ns_[node] <= now_ns) run_node(node, now_ns + 1);
    glancer_.look_before(nodes_[node], now_ns);
  }

  // Most messages are for every AMP, and then nothing need be counted.
  template <bool kToEveryAmp>
  HWY_INLINE void deliver_to_node(std::size_t index, Slot slot, Part& part, Nanos now_ns) {
    Node& node = nodes_[index];
    const Message& message = part.message;
    std::uint32_t amps_on_node = kToEveryAmp ? node.amps : message.amps_on_node;
    if (!kToEveryAmp && amps_on_node == 0)
      amps_on_node = message.amps.count_within(node.first_amp, node.first_amp + node.amps);
    if (amps_on_node == 0) return;
    if (!message.follows_on_node) catch_up(index, now_ns);
    ++work_done_;
    const bool whole_node =
        kToEveryAmp || (static_cast<int>(amps_on_node) == node.amps && message.amps_on_node == 0);
    for (int block_index = node.first_block; block_index < node.end_block; ++block_index) {
      Block& block = blocks_[block_index];
      const LaneMask lanes =
          block.all_lanes & (whole_node ? ~LaneMask{0} : lanes_of(message.amps, block.first_amp));
      if (lanes != 0) offer(node, block, part, {lanes, slot, amps_on_node}, now_ns);
    }
    settle(index, now_ns);
  }

  HWY_INLINE void offer(Node& node, Block& block, Part& part, const Waiter& asking, Nanos now_ns) {
    const Message& message = part.message;
    const LaneMask granted = take_awts(node, block, message.type, asking.lanes);
    if (granted != 0) start(node, block, part, {granted, asking.part, asking.amps_on_node}, now_ns);
    if (granted == asking.lanes) return;
    if (block.queues.waiting() == 0) node.looks.queue_formed(now_ns);
    block.queues.push(message.type, message.priority,
                      {asking.lanes & ~granted, asking.part, asking.amps_on_node}, system_.flow.queue_limit,
                      now_ns);
  }

  // The waiter's tasks have their AWTs.
  HWY_INLINE void start(Node& node, const Block& block, Part& part, const Waiter& waiter, Nanos now_ns) {
    if (HWY_UNLIKELY(part.message.lock != LockMode::kNone))
      return ask_for_lock(node, block, part, waiter, now_ns);
    begin(node, block, part, waiter, now_ns, now_ns);
  }

  HWY_NOINLINE HWY_FLATTEN void ask_for_lock(Node& node, const Block& block, Part& part, Waiter waiter,
                                             Nanos now_ns) {
    const Message& message = part.message;
    part.last_awt_ns = std::max(part.last_awt_ns, now_ns);
    // With the AMP, since a row has two when one of them has gone down under its holder.
    const RowLocks::Key name = message.lock_scope == LockScope::kRowHash
                                   ? message.row_hash
                                   : (RowLocks::Key{1} << 32) + message.request;
    const RowLocks::Key row =
        message.lock_scope == LockScope::kTable ? LockAsk::kWholeTable : name << 16 | message.amps.first;
    waiter.lanes = locks_.acquire(
        block.number, message.demand.table,
        {waiter.lanes, row, message.request, waiter.part, now_ns, waiter.amps_on_node, message.lock});
    if (waiter.lanes != 0) begin(node, block, part, waiter, now_ns, now_ns);
    if (!locks_.grants.empty()) begin_granted(now_ns);
  }

  HWY_NOINLINE void begin_granted(Nanos now_ns) {
    for (const auto& [ask, block] : locks_.grants) {
      begin(nodes_[blocks_[block].node], blocks_[block], parts_[ask.part],
            {ask.lanes, ask.part, ask.amps_on_node}, ask.awt_ns, now_ns);
    }
    for (const LockManager::Grant& grant : locks_.grants) settle(blocks_[grant.block].node, now_ns);
    locks_.grants.clear();
  }

  HWY_INLINE void settle(std::size_t node, Nanos now_ns) {
    due_ns_[node] = nodes_[node].tasks.settle(shares_, now_ns);
  }

  // The waiter's tasks have had their AWTs since `awt_ns`, and now have any lock that they need.
  HWY_INLINE void begin(Node& node, const Block& block, Part& part, const Waiter& waiter, Nanos awt_ns,
                        Nanos now_ns) {
    const Message& message = part.message;
    part.last_begin_ns = std::max(part.last_begin_ns, now_ns);
    part.unstarted -= std::popcount(waiter.lanes);
    if (HWY_UNLIKELY(part.unstarted == 0)) {
      if (std::exchange(part.asked_blocked, false))
        report(Report::Kind::kUnblocked, part, part.last_begin_ns);
      if (message.role == Role::kSender) report(Report::Kind::kStarted, part, part.last_begin_ns);
    }

    if (message.role == Role::kReceiver)
      return keep(part, waiter.part, block.number, waiter.lanes, awt_ns, now_ns);

    const Demand& demand = message.demand;
    const LaneMask hot = waiter.lanes & lane_of(part.hot_amp, block.first_amp);
    Cohort cohort{.lanes = waiter.lanes, .start_ns = awt_ns, .part = waiter.part, .block = block.number};
    if (HWY_UNLIKELY(hot != 0)) {
      run_hot(node, part, {hot, waiter.part, waiter.amps_on_node}, awt_ns, now_ns);
      cohort.lanes &= ~hot;
      if (cohort.lanes == 0) return;
    }
    Nanos demand_ns = demand.base_ns;
    if (demand.follows_rows() && is_one_lane(cohort.lanes)) {
      demand_ns = demand.for_rows(block.ladders[part.ladder].rows_of(cohort.lanes));
    } else if (demand.follows_rows()) {
      const Ladder& ladder = block.ladders[part.ladder];
      cohort.rung = ladder.lowest(cohort.lanes, 0);
      demand_ns = demand.for_rows(ladder[cohort.rung].rows);
      const Nanos longest_ns = demand.for_rows(ladder[ladder.highest(cohort.lanes)].rows);
      part.earliest_worked_ns = std::max(part.earliest_worked_ns, now_ns + longest_ns);
    }
    run(node, part, cohort, demand_ns, waiter.amps_on_node, now_ns);
  }

  HWY_NOINLINE void run_hot(Node& node, Part& part, Waiter hot, Nanos awt_ns, Nanos now_ns) {
    const Demand& demand = part.message.demand;
    const Cohort cohort{.lanes = hot.lanes,
                        .start_ns = awt_ns,
                        .part = hot.part,
                        .block = static_cast<std::uint16_t>(block_of(part.hot_amp))};
    run(node, part, cohort, demand.on_amp(system_, demand.hot_amp), hot.amps_on_node, now_ns);
  }

  HWY_INLINE static void run(Node& node, Part& part, const Cohort& cohort, Nanos demand_ns,
                             std::uint32_t amps_on_node, Nanos now_ns) {
    const bool wants_nothing = part.message.demand.wants_nothing();
    CohortPlace place;
    if (wants_nothing) {
      node.tasks.add_idle(cohort, demand_ns, now_ns);
    } else {
      place = node.tasks.add(cohort, demand_ns, part.message, amps_on_node, now_ns);
    }
    if (now_ns + demand_ns <= part.earliest_worked_ns) return;
    part.earliest_worked_ns = now_ns + demand_ns;
    if (!wants_nothing) part.slowest = place;
  }

  // The cohort has nothing left to do, and holds its AWTs until it is released.
  HWY_NOINLINE void keep(Part& part, Slot slot, int block, LaneMask lanes, Nanos awt_ns, Nanos now_ns) {
    const Cohort cohort{.lanes = lanes,
                        .start_ns = awt_ns,
                        .part = slot,
                        .block = static_cast<std::uint16_t>(block),
                        .rung = Cohort::kReleased};
    if (part.message.release_ns == kNever) return part.kept.push_back(cohort);
    nodes_[blocks_[cohort.block].node].tasks.add_idle(
        cohort, std::max<Nanos>(0, part.message.release_ns - now_ns), now_ns);
  }

  void release_kept(Part& part, Nanos release_ns) {
    part.message.release_ns = release_ns;
    for (const Cohort& cohort : part.kept) {
      keep(part, cohort.part, cohort.block, cohort.lanes, cohort.start_ns, now_ns_);
      settle(blocks_[cohort.block].node, now_ns_);
    }
    part.kept.clear();
  }

  // At each instant, every task that is due ends, and only then are the queues served. So the order among
  // those tasks does not matter.
  HWY_NOINLINE HWY_FLATTEN void run_node(std::size_t index, Nanos until_ns) {
    Node& node = nodes_[index];
    Nanos now_ns = due_ns_[index];
    do {
      glancer_.look_before(node, now_ns);
      node.tasks.finish_due(
          now_ns, [&](Cohort& cohort) AMPFLOW_HOT { return finish(node, cohort, now_ns, until_ns); });
      serve_blocks(node, now_ns);
      ++work_done_;
      now_ns = node.tasks.settle(shares_, now_ns);
    } while (now_ns < until_ns);
    due_ns_[index] = now_ns;
  }

  HWY_INLINE void serve_blocks(Node& node, Nanos now_ns) {
    for (Block* block = std::exchange(node.first_to_serve, nullptr); block != nullptr;
         block = block->next_to_serve) {
      if (block->passed_on != 0) {
        const auto type = static_cast<WorkType>(std::countr_zero(block->queues.waiting_types()));
        start_queued(node, *block, type, std::exchange(block->passed_on, 0), now_ns);
      }
      if (block->freed != 0) serve_queues(node, *block, now_ns);
    }
  }

  HWY_INLINE RunningTasks::Stopped finish(Node& node, Cohort& cohort, Nanos now_ns, Nanos until_ns) {
    Part& part = parts_[cohort.part];
    Block& block = blocks_[cohort.block];
    const int tasks = std::popcount(cohort.lanes);
    if (cohort.rung < Cohort::kLevel) {
      finish_rungs(node, block, part, cohort, now_ns, until_ns);
      return {tasks - std::popcount(cohort.lanes), part.message.demand.wants};
    }
    if (HWY_UNLIKELY(part.message.role == Role::kPrimary && cohort.rung != Cohort::kReleased)) {
      keep(part, cohort.part, cohort.block, cohort.lanes, cohort.start_ns, now_ns);
      report(Report::Kind::kWorked, part, now_ns);
    } else {
      release(node, block, part, cohort.lanes, now_ns - cohort.start_ns, now_ns);
    }
    cohort.lanes = 0;
    return {tasks, part.message.demand.wants};
  }

  // The end of a task that slows no other, and whose AWT nobody awaits, matters to nothing before the node's
  // next delivery or look. So such rungs need not wait for their turn.
  HWY_INLINE void finish_rungs(Node& node, Block& block, Part& part, Cohort& cohort, Nanos now_ns,
                               Nanos until_ns) {
    const Demand& demand = part.message.demand;
    const Ladder& ladder = block.ladders[part.ladder];
    const Nanos unseen_until_ns = demand.wants_nothing() ? std::min(until_ns, node.looks.due_ns()) : 0;
    const Nanos first_tag_ns = cohort.tag_ns - demand.for_rows(ladder[cohort.rung].rows);
    LaneMask done = cohort.lanes & ladder[cohort.rung].lanes;
    for (Nanos end_ns = now_ns;; end_ns = cohort.tag_ns) {
      release(node, block, part, done, end_ns - cohort.start_ns, end_ns);
      cohort.lanes &= ~done;
      if (cohort.lanes == 0) return;
      cohort.rung = ladder.lowest(cohort.lanes, cohort.rung + 1);
      cohort.tag_ns = first_tag_ns + demand.for_rows(ladder[cohort.rung].rows);
      done = cohort.lanes & ladder[cohort.rung].lanes;
      if (cohort.tag_ns >= unseen_until_ns || (done & block.queues.waiting()) != 0) return;
    }
  }

  HWY_INLINE void start_queued(Node& node, Block& block, WorkType type, LaneMask lanes, Nanos now_ns) {
    block.queues.pop(type, lanes, now_ns, [&](const Waiter& waiter) AMPFLOW_HOT {
      start(node, block, parts_[waiter.part], waiter, now_ns);
    });
  }

  HWY_NOINLINE void serve_queues(Node& node, Block& block, Nanos now_ns) {
    LaneMask freed = std::exchange(block.freed, 0);
    const LaneMask several = std::exchange(block.freed_several, 0);
    for (unsigned types = block.queues.waiting_types(); types != 0;) {
      const auto type = static_cast<WorkType>(std::bit_width(types) - 1);
      types &= ~(1U << type);
      for (LaneMask asking = freed & block.queues.waiting(type); asking != 0;) {
        const LaneMask granted = take_awts(node, block, type, asking);
        if (granted == 0) break;
        start_queued(node, block, type, granted, now_ns);
        freed &= ~granted | several;
        asking = granted & freed & block.queues.waiting(type);
      }
    }
  }

  std::uint32_t work_done_ = 0;
  Nanos now_ns_ = 0;  // the last instant of the last round
  ShareMemo shares_;
  DueTimes due_ns_;
  std::vector<Part> parts_;
  LockManager locks_;
  Glancer glancer_{blocks_, parts_, locks_};
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
