#include "replay/engine/crew.h"

#include <algorithm>
#include <optional>

namespace ampflow::engine {
namespace {

const Report kRoundEnd{.kind = Report::Kind::kRoundEnd, .at_ns = kNever};

}  // namespace

Crew::Crew(const System& system, std::span<const Placement> placements, numa::Arenas& arenas,
           CrewOptions options)
    : system_(system), placements_(placements), options_(options), sampler_(system.nodes.size()) {
  try {
    for (const Placement& placement : placements) {
      Member& member = *members_.emplace_back(std::make_unique<Member>());
      if (members_.size() == 1) continue;
      member.thread = std::thread([&system, &arenas, &member, placement, options] {
        arenas.execute(placement.domain, [&] {
          // Built here, so that its memory is local to the worker.
          try {
            member.shard = make_shard(system, placement.nodes, {}, options.log_holds);
          } catch (...) {
            member.failure = std::current_exception();
          }
          member.from_worker.send({&kRoundEnd, 1});
          serve(member);
        });
      });
    }
    members_[0]->shard = make_shard(system, placements[0].nodes, {}, options.log_holds);
    for (std::size_t index = 1; index < size(); ++index) await_reports(*members_[index]);
  } catch (...) {
    stop_workers();
    throw;
  }
}

Crew::~Crew() { stop_workers(); }

void Crew::lay_out_afresh(std::span<const std::uint16_t> node_of_amp) {
  for (std::size_t index = 0; index < size(); ++index) {
    members_[index]->shard = make_shard(system_, placements_[index].nodes, node_of_amp, options_.log_holds);
  }
}

void Crew::stop_workers() {
  const Order stop{.kind = Order::Kind::kStop};
  for (const auto& member : members_) {
    if (!member->thread.joinable()) continue;
    // After a failure elsewhere, a worker may still be waiting to hand in its reports.
    for (bool over = !member->handed_over; !over;) {
      member->from_worker.receive(
          [&](std::span<const Report> reports) { over = reports.back().kind == kRoundEnd.kind; });
    }
    member->to_worker.send({&stop, 1});
    member->thread.join();
  }
}

// A worker sends nothing until it has a round's last order, so the two rings are never full at once.
void Crew::serve(Member& member) {
  for (Order::Kind last = Order::Kind::kAdvance; last != Order::Kind::kStop;) {
    std::span<const Report> reports(&kRoundEnd, 1);
    member.to_worker.receive([&](std::span<const Order> orders) {
      last = orders.back().kind;
      if (last == Order::Kind::kStop || member.failure) return;
      try {
        member.shard->carry_out(orders);
        if (last == Order::Kind::kAdvance) reports = member.shard->advance(orders.back().at_ns);
      } catch (...) {
        member.failure = std::current_exception();
      }
    });
    if (last == Order::Kind::kAdvance) member.from_worker.send(reports);
  }
}

std::span<const Report> Crew::await_reports(Member& member) {
  member.received.clear();
  while (member.received.empty() || member.received.back().kind != Report::Kind::kRoundEnd) {
    member.from_worker.receive([&](std::span<const Report> reports) {
      member.received.insert(member.received.end(), reports.begin(), reports.end());
    });
  }
  member.handed_over = false;
  if (member.failure) std::rethrow_exception(member.failure);
  return member.received;
}

void Crew::hand_over(Nanos until_ns) {
  for (const std::unique_ptr<Member>& member : std::span(members_).subspan(1)) {
    member->handed_over = member->has_work(until_ns);
    if (!member->handed_over) continue;
    member->new_order() = {.kind = Order::Kind::kAdvance, .at_ns = until_ns};
    member->to_worker.send(member->orders());
  }
}

// Returns how many node events they took.
inline std::uint32_t Crew::take_reports(Member& member, std::span<const Report> reports) {
  member.order_count = 0;
  member.next_event_ns = reports.back().at_ns;
  has_notes_ |= reports.back().has_notes;
  if (reports.size() > 1) reports_.push_back(reports.first(reports.size() - 1));
  return reports.back().holds.count;
}

std::span<std::span<const Report>> Crew::run_round(Nanos until_ns) {
  std::optional<Stopwatch> watch;
  const bool is_sampled = sampler_.wants_next_round();
  if (options_.always_parallel || pace_.parallel()) hand_over(until_ns);
  if (is_sampled || pace_.parallel()) watch.emplace();
  reports_.clear();
  has_notes_ = false;

  std::uint32_t own_events = 0;
  for (const std::unique_ptr<Member>& member : members_) {
    if (member->handed_over || !member->has_work(until_ns)) continue;
    if (member->order_count > 0) member->shard->carry_out(member->orders());
    own_events += take_reports(*member, member->shard->advance(until_ns));
  }
  const double own_s = watch ? watch->seconds() : 0;
  std::uint32_t events = own_events;
  next_event_ns_ = kNever;
  for (const std::unique_ptr<Member>& member : members_) {
    if (member->handed_over) events += take_reports(*member, await_reports(*member));
    next_event_ns_ = std::min(next_event_ns_, member->next_event_ns);
  }

  sampler_.count(events);
  const double wall_s = watch && events > own_events ? watch->seconds() : own_s;
  if (is_sampled) sampler_.add_timed(events, wall_s, own_events == 0 ? wall_s : own_s * events / own_events);
  if (size() > 1) pace_.round_done({events, own_events, own_s, wall_s - own_s});
  return reports_;
}

}  // namespace ampflow::engine
