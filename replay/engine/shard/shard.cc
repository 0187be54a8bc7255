#include "replay/engine/shard/shard.h"

#include <algorithm>
#include <utility>

#include "replay/engine/shard/report_order.h"

// The whole shard is compiled for each target, so that its kernels are inlined and dispatch is paid once.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "replay/engine/shard/shard.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "replay/engine/shard/nodes-inl.h"
#include "replay/engine/shard/queue_forecast-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {
namespace {

class SimdShard final : public Shard, private Nodes {
 public:
  SimdShard(const System& system, std::span<const NodeSpec> nodes, std::span<const std::uint16_t> node_of_amp,
            bool log_holds)
      : Nodes(system, nodes, node_of_amp, log_holds) {}

  void carry_out(std::span<const Order> orders) override {
    if (std::exchange(round_over_, false)) reports_.clear();
    for (const Order& order : orders) {
      if (const Order* coming = &order + kPrefetchAhead;
          coming < orders.data() + orders.size() && coming->part < parts_.size()) {
        prefetch(parts_[coming->part]);
      }
      if (order.kind == Order::Kind::kDeliver) {
        deliver(order);
      } else if (order.kind == Order::Kind::kRelease) {
        release_kept(parts_[order.part], order.at_ns);
      } else if (order.kind == Order::Kind::kUnlock) {
        unlock(order.message.request, order.at_ns);
      } else if (order.kind == Order::Kind::kAbort) {
        abort(order.part, order.at_ns);
      } else if (order.kind == Order::Kind::kAfterAbort) {
        start_after_abort(order.at_ns);
      } else if (order.kind == Order::Kind::kReshare) {
        reshare(order.at_ns);
      }
    }
  }

  std::span<const Report> advance(Nanos until_ns) override {
    if (std::exchange(round_over_, true)) reports_.clear();
    const Nanos next_ns =
        due_ns_.run_before(until_ns, [&](std::size_t node) HWY_ATTR { run_node(node, until_ns); });
    now_ns_ = until_ns - 1;
    if (reports_.size() > 1) report_order_.sort(reports_);
    Report& end = reports_.emplace_back();
    end.at_ns = next_ns;
    end.has_notes = !hold_log_.empty() || !glancer_.glances().empty();
    end.holds.count = std::exchange(work_done_, 0);
    return reports_;
  }

  void set_sharing(const Sharing& sharing) override {
    shares_.set_shares(sharing.shares);
    bynet_halved_ = sharing.bynet_halved;
  }
  std::vector<HoldRun>& hold_log() override { return hold_log_; }
  std::vector<Glance>& glances() override { return glancer_.glances(); }

  [[nodiscard]] Nanos earliest_worked_ns(Slot slot, Nanos now_ns) const override {
    const Part& part = parts_[slot];
    const auto [band, place] = part.slowest;
    return std::max(part.earliest_worked_ns,
                    band != nullptr ? band->earliest_end_ns(place, slot, now_ns) : 0);
  }
  [[nodiscard]] bool is_blocked(Slot part) const override { return parts_[part].unstarted > 0; }
  void tell_when_unblocked(Slot part, bool wanted) override { parts_[part].asked_blocked = wanted; }
  [[nodiscard]] Nanos earliest_unblocked_ns(Slot part, Nanos now_ns) const override {
    const auto [first_node, last_node] = nodes_spanned(parts_[part].message);
    for (int index = nodes_[first_node].first_block; index < nodes_[last_node].end_block; ++index) {
      const Block& block = blocks_[index];
      const Nanos awts_ns = earliest_awts_ns(system_, nodes_[block.node], block, parts_, part, now_ns);
      if (awts_ns != kNever) return awts_ns;
    }
    return now_ns;
  }

  void list_stalls(Stalls& stalls) const override {
    locks_.for_each_contended([&](std::size_t block, const TableLocks& locks) {
      for (const LockAsk& ask : locks.waiters)
        stalls.lock_waiters.push_back({ask.lanes, blocks_[block].first_amp, ask.request});
      locks.for_each_wait(
          [&](Slot waiter, Slot obstacle) { stalls.lock_waits.emplace_back(waiter, obstacle); });
    });
    for (const Part& part : parts_) {
      const Message& message = part.message;
      if (message.role != Role::kPrimary || part.kept.empty()) continue;
      stalls.primaries.push_back({{1, message.amps.first, message.request}, part.flight});
    }
  }

  [[nodiscard]] int awts_in_use(int amp) const override {
    const Block& block = blocks_[block_of(amp)];
    return block.awts.in_use(amp - block.first_amp);
  }

  [[nodiscard]] std::vector<Slot> queued_requests(int amp) const override {
    const Block& block = blocks_[block_of(amp)];
    std::vector<Slot> requests;
    block.queues.for_each_waiter([&](const Waiter& waiter) {
      if ((waiter.lanes & lane_of(amp, block.first_amp)) != 0)
        requests.push_back(parts_[waiter.part].message.request);
    });
    return requests;
  }

  [[nodiscard]] int queue_depth(WorkType type, int amp) const override {
    const Block& block = blocks_[block_of(amp)];
    return block.queues.depths(type)[amp - block.first_amp];
  }

  void read_queue_depths(WorkType type, std::span<std::int32_t> depths) const override {
    for (const Block& block : blocks_) {
      std::copy_n(block.queues.depths(type).begin(), block.amps, depths.begin() + block.first_amp);
    }
  }

  SaturatedSpan close_period(Nanos end_ns, Nanos next_start_ns, std::span<AmpSample> amps,
                             std::span<NodeSample> nodes) override {
    for (Node& node : nodes_) {
      glancer_.look_before(node, next_start_ns);
      nodes[node.number] = {.used = node.tasks.close_period(end_ns, next_start_ns),
                            .amps = node.amps,
                            .awts_inuse = node.awts,
                            .awts_inuse_max = std::exchange(node.awts_max, node.awts)};
    }
    SaturatedSpan saturated;
    for (Block& block : blocks_) {
      const std::span<AmpSample> own = amps.subspan(block.first_amp, block.amps);
      block.awts.close_period(awt_rules_, own);
      saturated.add(block.queues.close_period(end_ns, next_start_ns, own));
    }
    return saturated;
  }

 private:
  void reshare(Nanos now_ns) {
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      Rates capacity = system_.nodes[nodes_[index].number].capacity;
      if (bynet_halved_ && capacity[kBynet] != kUnlimited) capacity[kBynet] /= 2;
      glancer_.look_before(nodes_[index], now_ns);
      nodes_[index].tasks.set_capacity(capacity);
      settle(index, now_ns);
    }
  }

  void unlock(Slot request, Nanos now_ns) {
    locks_.release(request, [&](std::uint16_t block) HWY_ATTR { catch_up(blocks_[block].node, now_ns); });
    if (!locks_.grants.empty()) begin_granted(now_ns);
  }

  // The nodes have run up to and at `now_ns`.
  HWY_NOINLINE void abort(Slot slot, Nanos now_ns) {
    if (aborted_on_.empty()) {
      for (Node& node : nodes_) glancer_.look_before(node, now_ns);
    }
    Part& part = parts_[slot];
    const Message& message = part.message;
    if (std::exchange(part.asked_blocked, false)) report(Report::Kind::kUnblocked, part, now_ns);
    const auto end_hold = [&](int block, LaneMask lanes, Nanos awt_ns) HWY_ATTR {
      give_back(nodes_[blocks_[block].node], blocks_[block], message.type, lanes, false);
      if (log_holds_) log_holds(blocks_[block], message, lanes, now_ns - awt_ns, 0);
      part.count_holds(blocks_[block].first_amp, lanes, now_ns - awt_ns);
      count_released(part, lanes, now_ns);
    };
    const auto end_cohort = [&](const Cohort& cohort) HWY_ATTR {
      end_hold(cohort.block, cohort.lanes, cohort.start_ns);
    };
    std::ranges::for_each(std::exchange(part.kept, {}), end_cohort);

    const auto [first_node, last_node] = nodes_spanned(message);
    for (std::size_t index = first_node; index <= last_node; ++index) {
      Node& node = nodes_[index];
      aborted_on_.push_back(index);
      node.tasks.remove(slot, message.demand.wants, end_cohort);
      for (int block = node.first_block; block < node.end_block; ++block) {
        const LaneMask queued = blocks_[block].queues.withdraw(message.type, message.priority, slot, now_ns);
        if (queued != 0) count_released(part, queued, now_ns);
        for (const LockAsk& ask :
             locks_.withdraw(static_cast<std::uint16_t>(block), message.demand.table, slot)) {
          end_hold(block, ask.lanes, ask.awt_ns);
        }
      }
    }
  }

  HWY_NOINLINE void start_after_abort(Nanos now_ns) {
    locks_.grant_changed();
    begin_granted(now_ns);
    for (const std::size_t index : std::exchange(aborted_on_, {})) {
      serve_blocks(nodes_[index], now_ns);
      settle(index, now_ns);
    }
  }

  ReportOrder report_order_;
  bool bynet_halved_ = false;
  bool round_over_ = false;
  std::vector<std::size_t> aborted_on_;  // nodes
};

}  // namespace

Shard* new_shard(const System& system, std::span<const NodeSpec> nodes,
                 std::span<const std::uint16_t> node_of_amp, bool log_holds) {
  return new SimdShard(system, nodes, node_of_amp, log_holds);
}

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ampflow::engine {

HWY_EXPORT(new_shard);

std::unique_ptr<Shard> make_shard(const System& system, std::span<const NodeSpec> nodes,
                                  std::span<const std::uint16_t> node_of_amp, bool log_holds) {
  return std::unique_ptr<Shard>(HWY_DYNAMIC_DISPATCH(new_shard)(system, nodes, node_of_amp, log_holds));
}

}  // namespace ampflow::engine
#endif
