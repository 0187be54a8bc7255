#pragma once
#include <algorithm>
#include <cstdint>
#include <queue>
#include <span>
#include <vector>

#include "bynet_merge/loser_tree.h"
#include "core/slot_pool.h"
#include "replay/engine/crew.h"
#include "replay/engine/message.h"

namespace ampflow::engine {

// A whole message has reached a milestone on the last of its AMPs.
struct Milestone {
  Report::Kind kind;
  Role role;
  std::uint8_t leg;  // these two as given to deliver()
  Slot owner;
  Nanos at_ns;
  // For kReleased: from delivery until the last of its tasks had an AWT, and from then until the last had its
  // lock.
  Nanos queued_ns;
  Nanos locked_ns;
  HoldTotals holds;
};

// The coordinator's link to the AMPs. It splits messages among the shards, merges their reports, and knows
// how far the coordinator may run ahead of the nodes.
class Bynet {
 public:
  static constexpr std::uint16_t kAllShards = 0xFFFF;

  Bynet(const System& system, std::span<const Placement> placements, Crew& crew);

  // The pieces of a message have passed the gates. Returns their flight, which lasts until its kReleased
  // milestone.
  Slot deliver(std::span<const Message> pieces, Slot owner, std::uint8_t leg, Nanos now_ns);
  // The AWTs that the flight keeps go back at `at_ns`, one latency after a milestone of the last round.
  void release(Slot flight, Nanos at_ns);

  // Releases a request's locks on one shard, or on kAllShards.
  void unlock(Slot request, std::uint16_t shard, Nanos now_ns);
  // For nodes that have run up to and at `now_ns`. The flights' kReleased milestones follow in the next
  // round.
  void abort(std::span<const Slot> flights, Nanos now_ns);

  // For nodes that have run up to and at `now_ns`.
  void reshare(const Sharing& sharing, Nanos now_ns);

  [[nodiscard]] bool has_flights() const { return flights_.in_use() > 0; }
  [[nodiscard]] Slot owner_of(Slot flight) const { return flights_[flight].owner; }
  // Only between rounds.
  [[nodiscard]] bool is_blocked(Slot flight) const;

  // No milestone that is still unknown can have an effect before this.
  [[nodiscard]] Nanos horizon_ns() const {
    return std::clamp(std::min(bound_ns_, unwatched_bound_ns_), next_event_ns_,
                      next_event_ns_ + blocked_lead_ns_) +
           system_.latency_ns;
  }
  // No node does anything before this.
  [[nodiscard]] Nanos next_event_ns() const { return next_event_ns_; }

  [[nodiscard]] Nanos earliest_round_end_ns() const { return latest_order_ns_ + 1; }

  // Runs every node up to, but not at, `until_ns`, which is not past the horizon. Returns the milestones in
  // order of time. Call look_ahead() once their releases have been ordered.
  std::span<const Milestone> run_round(Nanos until_ns);
  void look_ahead();

  [[nodiscard]] std::uint16_t shard_of(int amp) const { return shard_of_amp_[amp]; }

 private:
  static constexpr Nanos kLongestLeadNs = kNever / 2;

  struct PartRef {
    std::uint32_t shard;
    Slot slot;
  };
  struct Flight {
    std::vector<PartRef> parts;
    Slot owner = kNoSlot;
    Role role = Role::kPlain;
    std::uint8_t leg = 0;
    bool unwatched = false;

    std::uint32_t watch = 0;  // tells the flight's current Bound from older ones
    std::uint32_t unstarted_parts = 0;
    std::uint32_t unreleased_parts = 0;
    Nanos delivered_ns = 0;
    Nanos worked_bound_ns = 0;
    Nanos least_demand_ns = 0;
    Nanos lead_ns = 0;  // the least time from a task's start to the next milestone
    Nanos last_awt_ns = 0;
    Nanos last_begin_ns = 0;
    HoldTotals holds;
  };
  struct Bound {
    Nanos ns;
    Slot flight;
    std::uint32_t watch;
    bool operator<(const Bound& other) const { return ns > other.ns; }
  };

  Order& order(std::size_t shard, Order::Kind kind, Slot part, Slot flight, Nanos at_ns);
  void add_parts(Slot flight, const Message& piece, Nanos now_ns);
  void watch_or_not(Slot flight, Nanos bound_ns);
  void watch(Slot flight, Nanos bound_ns);
  void take_report(const Report& report);
  [[nodiscard]] bool is_current(const Bound& bound) const {
    return bound.watch == flights_[bound.flight].watch;
  }
  [[nodiscard]] bool is_blocked(const PartRef& part) const {
    return crew_.shard(part.shard).is_blocked(part.slot);
  }
  bool renew_bound(Slot flight);
  void forecast(Slot flight);

  const System& system_;
  std::span<const Placement> placements_;
  Crew& crew_;
  std::vector<std::uint16_t> shard_of_amp_;
  std::vector<SlotNumbers> part_slots_;  // by shard
  SlotPool<Flight> flights_;
  // A flight's next milestone is not before its bound, whatever else is delivered.
  std::priority_queue<Bound> bounds_;
  // One that waits for an AWT has no such time. It is here with its lead, so that waiting costs nothing.
  std::vector<Bound> blocked_;  // a heap
  std::size_t blocked_flights_ = 0;
  Nanos blocked_lead_ns_ = kLongestLeadNs;
  std::size_t rounds_cut_short_ = 0;  // by such a lead, since the last forecast
  // When every latency has events enough for a round, a short flight's bound costs more than it gains.
  bool crowded_ = false;
  std::size_t unwatched_flights_ = 0;
  Nanos unwatched_bound_ns_ = kNever;  // the least since there were none
  Nanos bound_ns_ = kNever;
  Nanos next_event_ns_ = kNever;
  Nanos latest_order_ns_ = -1;  // of those that take effect at once
  Nanos synced_ns_ = 0;         // the last instant that the nodes have run
  bynet_merge::LoserTree merge_;
  std::vector<Milestone> milestones_;
};

}  // namespace ampflow::engine
