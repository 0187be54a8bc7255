#include "replay/engine/bynet.h"

#include "bynet_merge/span_merge.h"

namespace ampflow::engine {

Bynet::Bynet(const System& system, std::span<const Placement> placements, Crew& crew)
    : system_(system), placements_(placements), crew_(crew), part_slots_(placements.size()) {
  for (std::size_t shard = 0; shard < placements.size(); ++shard) {
    shard_of_amp_.resize(placements[shard].end_amp(), static_cast<std::uint16_t>(shard));
  }
}

Slot Bynet::deliver(const Message& message, Slot owner, Nanos now_ns) {
  const Slot slot = flights_.take();
  Flight& flight = flights_[slot];
  flight.parts.clear();
  const AmpRange& amps = message.amps;
  const std::size_t last_shard = shard_of(amps.end() - 1);
  for (std::size_t shard = amps.wrapped_end() > 0 ? 0 : shard_of(amps.first); shard <= last_shard; ++shard) {
    if (amps.count_within(placements_[shard].first_amp(), placements_[shard].end_amp()) == 0) continue;
    const Slot part = part_slots_[shard].take();
    flight.parts.push_back({static_cast<std::uint32_t>(shard), part});
    crew_.new_order(shard) = {Order::Kind::kDeliver, part, slot, now_ns, message};
  }
  flight.owner = owner;
  flight.role = message.role;
  flight.working = message.role == Role::kPlain || message.role == Role::kPrimary;
  flight.unstarted_parts = flight.unreleased_parts = static_cast<std::uint32_t>(flight.parts.size());
  flight.delivered_ns = flight.last_start_ns = now_ns;
  flight.worked_bound_ns = now_ns + message.demand.long_one(system_, amps);
  flight.holds = {};

  next_event_ns_ = std::min(next_event_ns_, now_ns);
  if (flight.working) {
    watch(slot, flight.worked_bound_ns);
  } else if (message.role == Role::kSender) {
    watch(slot, now_ns);
  } else if (message.release_ns != kNever) {
    watch(slot, std::max(now_ns, message.release_ns));
  }
  return slot;
}

void Bynet::release(Slot flight, Nanos at_ns) {
  for (const PartRef& part : flights_[flight].parts) {
    crew_.new_order(part.shard) = {Order::Kind::kRelease, part.slot, flight, at_ns};
  }
  next_event_ns_ = std::min(next_event_ns_, at_ns);
  watch(flight, at_ns);
}

void Bynet::watch(Slot flight, Nanos bound_ns) {
  bounds_.push({bound_ns, flight, ++flights_[flight].watch});
  bound_ns_ = std::min(bound_ns_, bound_ns);
}

std::span<const Milestone> Bynet::run_round(Nanos until_ns) {
  milestones_.clear();
  synced_ns_ = until_ns - 1;
  bynet_merge::merge_spans(
      merge_, crew_.run_round(until_ns), [](const Report& report) { return report.at_ns; },
      [&](std::size_t /*shard*/, const Report& report) { take_report(report); });
  next_event_ns_ = crew_.next_event_ns();
  return milestones_;
}

// Reports come in order of time, so the one that completes a milestone also gives its time.
void Bynet::take_report(const Report& report) {
  Flight& flight = flights_[report.flight];
  flight.last_start_ns = std::max(flight.last_start_ns, report.last_start_ns);
  if (report.kind == Report::Kind::kReleased) {
    flight.holds.add(report.holds);
    if (--flight.unreleased_parts > 0) return;
    for (const PartRef& part : flight.parts) part_slots_[part.shard].give_back(part.slot);
    flights_.give_back(report.flight);
  } else if (--flight.unstarted_parts > 0) {
    return;
  }
  ++flight.watch;
  flight.working = report.kind == Report::Kind::kStarted;
  if (flight.working) watch(report.flight, flight.worked_bound_ns);
  milestones_.push_back({report.kind, flight.role, report.flight, flight.owner, report.at_ns,
                         flight.last_start_ns - flight.delivered_ns, flight.holds});
}

Nanos Bynet::fresh_bound_ns(const Flight& flight) const {
  Nanos bound_ns = 0;
  if (!flight.working) return bound_ns;
  for (const PartRef& part : flight.parts) {
    bound_ns = std::max(bound_ns, crew_.shard(part.shard).earliest_worked_ns(part.slot, synced_ns_));
  }
  return bound_ns;
}

// Queueing and sharing delay a flight past its bound, and then it needs a new one. If none can be given, the
// nodes' next event is the only limit, and there is no point in looking at other flights.
void Bynet::look_ahead() {
  while (!bounds_.empty()) {
    const Bound bound = bounds_.top();
    const Flight& flight = flights_[bound.flight];
    const bool current = bound.watch == flight.watch;
    if (current && bound.at_ns >= next_event_ns_) break;
    bounds_.pop();
    if (!current) continue;
    // Held up flights go back in line too, so that outdated bounds cannot pile up behind one.
    const Nanos fresh_ns = fresh_bound_ns(flight);
    bounds_.push({std::max(fresh_ns, synced_ns_), bound.flight, bound.watch});
    if (fresh_ns <= next_event_ns_) break;
  }
  bound_ns_ = bounds_.empty() ? kNever : bounds_.top().at_ns;
}

}  // namespace ampflow::engine
