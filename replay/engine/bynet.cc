#include "replay/engine/bynet.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "bynet_merge/span_merge.h"

namespace ampflow::engine {

Bynet::Bynet(const System& system, std::span<const Placement> placements, Crew& crew)
    : system_(system), placements_(placements), crew_(crew), part_slots_(placements.size()) {
  for (std::size_t shard = 0; shard < placements.size(); ++shard) {
    shard_of_amp_.resize(placements[shard].end_amp(), static_cast<std::uint16_t>(shard));
  }
}

inline Order& Bynet::order(std::size_t shard, Order::Kind kind, Slot part, Slot flight, Nanos at_ns) {
  Order& added = crew_.new_order(shard);
  added.kind = kind;
  added.part = part;
  added.flight = flight;
  added.at_ns = at_ns;
  if (kind != Order::Kind::kRelease) latest_order_ns_ = at_ns;
  next_event_ns_ = std::min(next_event_ns_, at_ns);
  return added;
}

inline void Bynet::add_parts(Slot slot, const Message& piece, Nanos now_ns) {
  Flight& flight = flights_[slot];
  const auto add_part = [&](std::size_t shard) {
    const Slot part = part_slots_[shard].take();
    flight.parts.emplace_back(static_cast<std::uint32_t>(shard), part);
    order(shard, Order::Kind::kDeliver, part, slot, now_ns).message = piece;
  };
  if (piece.amps.count == 1) add_part(shard_of(piece.amps.first));
  for (std::size_t shard = 0; piece.amps.count > 1 && shard < placements_.size(); ++shard) {
    if (piece.count_within(placements_[shard].first_amp(), placements_[shard].end_amp()) > 0) add_part(shard);
  }
  flight.worked_bound_ns = std::max(flight.worked_bound_ns, now_ns + piece.demand.long_one(system_, piece));
  flight.least_demand_ns = std::min(flight.least_demand_ns, piece.demand.least(system_));
}

Slot Bynet::deliver(std::span<const Message> pieces, Slot owner, std::uint8_t leg, Nanos now_ns) {
  const Slot slot = flights_.take();
  Flight& flight = flights_[slot];
  flight.parts.clear();
  flight.worked_bound_ns = now_ns;
  flight.least_demand_ns = kNever;
  for (const Message& piece : pieces) add_parts(slot, piece, now_ns);
  const Message& message = pieces.front();
  flight.owner = owner;
  flight.leg = leg;
  flight.role = message.role;

  flight.unstarted_parts = flight.unreleased_parts = static_cast<std::uint32_t>(flight.parts.size());
  flight.delivered_ns = flight.last_awt_ns = flight.last_begin_ns = now_ns;
  flight.lead_ns = message.role == Role::kSender ? 0 : flight.least_demand_ns;
  flight.holds = {};

  if (message.role != Role::kReceiver) {
    watch_or_not(slot, message.role == Role::kSender ? now_ns : flight.worked_bound_ns);
  } else if (message.release_ns != kNever) {
    watch(slot, std::max(now_ns, message.release_ns));
  }
  return slot;
}

void Bynet::release(Slot flight, Nanos at_ns) {
  for (const PartRef& part : flights_[flight].parts) {
    order(part.shard, Order::Kind::kRelease, part.slot, flight, at_ns);
  }
  watch_or_not(flight, at_ns);
}

void Bynet::unlock(Slot request, std::uint16_t shard, Nanos now_ns) {
  const std::size_t end = shard == kAllShards ? crew_.size() : shard + 1;
  for (std::size_t index = shard == kAllShards ? 0 : shard; index < end; ++index) {
    order(index, Order::Kind::kUnlock, kNoSlot, kNoSlot, now_ns).message.request = request;
  }
}

void Bynet::abort(std::span<const Slot> flights, Nanos now_ns) {
  for (const Slot flight : flights) {
    for (const PartRef& part : flights_[flight].parts)
      order(part.shard, Order::Kind::kAbort, part.slot, flight, now_ns);
  }
  for (std::size_t shard = 0; shard < crew_.size(); ++shard)
    order(shard, Order::Kind::kAfterAbort, kNoSlot, kNoSlot, now_ns);
}

void Bynet::reshare(const Sharing& sharing, Nanos now_ns) {
  for (std::size_t shard = 0; shard < crew_.size(); ++shard) {
    crew_.shard(shard).set_sharing(sharing);
    order(shard, Order::Kind::kReshare, kNoSlot, kNoSlot, now_ns);
  }
}

bool Bynet::is_blocked(Slot flight) const {
  return std::ranges::any_of(flights_[flight].parts, [&](const PartRef& part) { return is_blocked(part); });
}

inline void Bynet::watch_or_not(Slot flight, Nanos bound_ns) {
  constexpr Nanos kShortLatencies = 256;
  if (!crowded_ || bound_ns - synced_ns_ > kShortLatencies * system_.latency_ns)
    return watch(flight, bound_ns);
  flights_[flight].unwatched = true;
  ++unwatched_flights_;
  unwatched_bound_ns_ = std::min(unwatched_bound_ns_, bound_ns);
}

void Bynet::watch(Slot flight, Nanos bound_ns) {
  bounds_.push({bound_ns, flight, ++flights_[flight].watch});
  bound_ns_ = std::min(bound_ns_, bound_ns);
}

std::span<const Milestone> Bynet::run_round(Nanos until_ns) {
  if (until_ns < earliest_round_end_ns()) throw std::logic_error("a round would end before its own orders");
  milestones_.clear();
  const Nanos round_ns = until_ns - 1 - std::exchange(synced_ns_, until_ns - 1);
  const std::span<std::span<const Report>> reports = crew_.run_round(until_ns);
  for (const std::span<const Report> of_shard : reports) {
    for (const Report& report : of_shard) prefetch(flights_[report.flight]);
  }
  bynet_merge::merge_spans(
      merge_, reports, [](const Report& report) { return report.at_ns; },
      [&](const Report& report) { take_report(report); });
  if (!milestones_.empty() && milestones_.front().at_ns + system_.latency_ns < until_ns)
    throw std::logic_error("a round ran past the effect of one of its milestones");
  next_event_ns_ = crew_.next_event_ns();
  constexpr Nanos kCrowdPerLatency = 4;
  crowded_ = std::ssize(milestones_) * system_.latency_ns >= kCrowdPerLatency * std::min(round_ns, kDay) &&
             milestones_.size() >= kCrowdPerLatency;
  return milestones_;
}

// Reports come in order of time, so the one that completes a milestone also gives its time.
void Bynet::take_report(const Report& report) {
  Flight& flight = flights_[report.flight];
  if (report.kind == Report::Kind::kUnblocked) {
    --blocked_flights_;
    return watch(report.flight, report.at_ns + flight.lead_ns);
  }
  if (report.kind == Report::Kind::kReleased) {
    flight.last_awt_ns = std::max(flight.last_awt_ns, report.last_awt_ns);
    flight.last_begin_ns = std::max(flight.last_begin_ns, report.last_begin_ns);
    flight.holds.add(report.holds);
    if (--flight.unreleased_parts > 0) return;
    for (const PartRef& part : flight.parts) part_slots_[part.shard].give_back(part.slot);
    flights_.give_back(report.flight);
  } else if (--flight.unstarted_parts > 0) {
    return;
  }
  ++flight.watch;
  if (std::exchange(flight.unwatched, false) && --unwatched_flights_ == 0) unwatched_bound_ns_ = kNever;
  if (report.kind == Report::Kind::kStarted) {
    flight.lead_ns = flight.least_demand_ns;
    watch(report.flight, flight.worked_bound_ns);
  }
  milestones_.emplace_back(report.kind, flight.role, flight.leg, flight.owner, report.at_ns,
                           flight.last_awt_ns - flight.delivered_ns,
                           flight.last_begin_ns - flight.last_awt_ns, flight.holds);
}

// Returns false if the flight has been slowed, so that it may end at the nodes' next event.
bool Bynet::renew_bound(Slot slot) {
  Flight& flight = flights_[slot];
  Nanos bound_ns = synced_ns_;
  for (const PartRef& part : flight.parts) {
    Shard& shard = crew_.shard(part.shard);
    if (shard.is_blocked(part.slot)) {
      shard.tell_when_unblocked(part.slot, true);
      ++blocked_flights_;
      blocked_.push_back({flight.lead_ns, slot, ++flight.watch});
      std::ranges::push_heap(blocked_, std::less<>());
      return true;
    }
    bound_ns = std::max(bound_ns, shard.earliest_worked_ns(part.slot, synced_ns_));
  }
  // It goes back in line even so, or outdated bounds would pile up behind it.
  watch(slot, bound_ns);
  return bound_ns >= next_event_ns_;
}

// A short flight far back in a queue would keep every round as short as itself, so it is given a time.
void Bynet::forecast(Slot slot) {
  const Flight& flight = flights_[slot];
  const PartRef part =
      *std::ranges::find_if(flight.parts, [&](const PartRef& one) { return is_blocked(one); });
  Shard& shard = crew_.shard(part.shard);
  // A deadlock's victim may make way for it.
  const Nanos check_ns = system_.deadlock_check_after(synced_ns_ - 1);
  const Nanos unblocked_ns = std::min(shard.earliest_unblocked_ns(part.slot, synced_ns_), check_ns);
  if (unblocked_ns <= next_event_ns_) return;
  shard.tell_when_unblocked(part.slot, false);
  --blocked_flights_;
  watch(slot, unblocked_ns + flight.lead_ns);
}

void Bynet::look_ahead() {
  while (!bounds_.empty()) {
    const Bound bound = bounds_.top();
    if (is_current(bound) && bound.ns >= next_event_ns_) break;
    bounds_.pop();
    if (is_current(bound) && !renew_bound(bound.flight)) break;
  }
  bound_ns_ = bounds_.empty() ? kNever : bounds_.top().ns;

  const bool lead_sets_horizon =
      !blocked_.empty() && blocked_.front().ns < bound_ns_ - next_event_ns_ && is_current(blocked_.front());
  const std::size_t forecast_cost_rounds = 16 + flights_.in_use() / 32;
  if (lead_sets_horizon && ++rounds_cut_short_ >= forecast_cost_rounds) {
    rounds_cut_short_ = 0;
    forecast(blocked_.front().flight);
  }
  if (blocked_.size() > 2 * blocked_flights_) {
    std::erase_if(blocked_, [&](const Bound& bound) { return !is_current(bound); });
    std::ranges::make_heap(blocked_, std::less<>());
  }
  for (; !blocked_.empty() && !is_current(blocked_.front()); blocked_.pop_back()) {
    std::ranges::pop_heap(blocked_, std::less<>());
  }
  blocked_lead_ns_ = blocked_.empty() ? kLongestLeadNs : blocked_.front().ns;
}

}  // namespace ampflow::engine
