#include "replay/engine/engine.h"

#include <algorithm>
#include <optional>

#include "core/limits.h"
#include "numa/arenas.h"
#include "replay/engine/conditions.h"
#include "replay/engine/dispatcher.h"
#include "replay/engine/gates.h"

namespace ampflow::engine {
namespace {

// A backlog of large requests is given up before it reaches replay.backlog_limit in number.
constexpr std::int64_t kBacklogBytesPerRequest = 360;
constexpr std::int64_t kBacklogBytesMin = 64 << 20;

// Everything that is not inside one node happens here, in the model's order. The coordinator runs ahead of
// the nodes as far as nothing that they do can reach it; then they catch up, in one round, and report.
class Coordinator {
 public:
  Coordinator(const System& system, RequestSource& trace, std::span<Observer* const> observers,
              std::span<const Placement> placements, Crew& crew, AmpLedger* ledger)
      : system_(system),
        router_(system),
        outages_(system),
        arrivals_(system, trace, router_),
        bynet_(system, placements, crew),
        gates_(system, bynet_, crew),
        traffic_(system, outages_, requests_, agenda_, bynet_),
        lookout_(system, {crew, bynet_, traffic_, requests_, ledger}, observers),
        rounds_(crew, bynet_, traffic_, lookout_, ledger),
        periods_(system, crew, lookout_, observers, arrivals_.at_ns()),
        dispatcher_(system, router_, requests_, agenda_, traffic_, lookout_, ledger, observers),
        conditions_(system, outages_, {crew, bynet_, traffic_, rounds_, periods_, dispatcher_}),
        deadlock_search_(system, requests_, traffic_, bynet_, crew),
        backlog_bytes_max_(std::max(kBacklogBytesMin, system.backlog_limit * kBacklogBytesPerRequest)) {}

  Outcome run() {
    if (arrivals_.at_ns() == kNever) return {};
    Outcome outcome{.first_arrival_ns = arrivals_.at_ns()};
    conditions_.change(arrivals_.at_ns());
    Nanos now_ns = arrivals_.at_ns();
    Nanos boundary_ns = next_boundary_ns();
    while (!outcome.overloaded &&
           (requests_.in_use() > 0 || arrivals_.at_ns() != kNever || conditions_.catch_up_to_come())) {
      const Nanos next_ns = std::min(arrivals_.at_ns(), agenda_.next_ns());
      if (bynet_.horizon_ns() <= std::min(next_ns, boundary_ns)) {
        rounds_.run(bynet_.horizon_ns());
      } else if (boundary_ns <= next_ns) {
        now_ns = boundary_ns;
        outcome.overloaded = boundary_ns > limits::kClockNs;
        if (!outcome.overloaded) cross_boundary(boundary_ns);
        boundary_ns = next_boundary_ns();
        if (!outcome.overloaded && rest_is_unwanted(now_ns)) break;
      } else if (Event::key_of(Event::Kind::kUnlock, arrivals_.at_ns(), 0) <= agenda_.next_key()) {
        now_ns = next_ns;
        dispatcher_.arrive(arrivals_);
        arrivals_.advance();
        outcome.overloaded =
            static_cast<std::int64_t>(requests_.in_use()) > system_.backlog_limit || backlog_is_too_large();
      } else {
        now_ns = next_ns;
        handle_next_event();
        outcome.overloaded = backlog_is_too_large();
      }
    }
    return finish(std::move(outcome), now_ns);
  }

  [[nodiscard]] double reading_s() const { return arrivals_.reading_s(); }

 private:
  Outcome finish(Outcome outcome, Nanos now_ns) {
    // A replay that was given up is cut off where it stands.
    if (outcome.overloaded) rounds_.run(std::max(now_ns, bynet_.earliest_round_end_ns()));
    periods_.close_last(requests_.in_use() > 0 ? now_ns : periods_.end_ns(), tally());
    outcome.overloaded = outcome.overloaded && !rest_is_unwanted(now_ns);
    outcome.end_ns = outcome.overloaded ? now_ns : dispatcher_.last_response_ns();
    outcome.arrived = dispatcher_.arrived();
    outcome.retries = traffic_.flow_control().retries();
    outcome.deadlocks = deadlocks_;
    outcome.load_jobs_max = dispatcher_.loads().jobs_max();
    outcome.load_awts_max = dispatcher_.loads().awts_max();
    outcome.stops = conditions_.stops();
    outcome.catch_ups = dispatcher_.catch_ups();
    return outcome;
  }

  [[nodiscard]] Nanos next_boundary_ns() const {
    return std::min(periods_.end_ns(), conditions_.next_change_ns());
  }

  void cross_boundary(Nanos now_ns) {
    if (now_ns < periods_.end_ns()) {
      conditions_.change(now_ns);
      if (requests_.in_use() == 0)
        conditions_.skip_windows_before(std::min(arrivals_.at_ns(), agenda_.next_ns()));
    } else {
      rounds_.run(now_ns);
      periods_.close(next_event_ns(), tally());
    }
  }

  [[nodiscard]] Nanos next_event_ns() const {
    return std::min({arrivals_.at_ns(), agenda_.next_ns(), bynet_.next_event_ns(),
                     conditions_.next_change_ns(), limits::kClockNs});
  }

  [[nodiscard]] Tally tally() const { return {traffic_.flow_control().retries(), deadlocks_}; }

  [[nodiscard]] bool rest_is_unwanted(Nanos now_ns) const {
    if (now_ns < periods_.wanted_until_ns()) return false;
    const std::vector<bool> unfinished = requests_.taken();
    for (Slot slot = 0; slot < unfinished.size(); ++slot) {
      if (unfinished[slot] && requests_[slot].result.arrival_ns < periods_.wanted_until_ns()) return false;
    }
    return periods_.start_ns() >= periods_.wanted_until_ns();
  }

  [[nodiscard]] bool backlog_is_too_large() const {
    return dispatcher_.backlog_bytes() + traffic_.backlog_bytes() > backlog_bytes_max_;
  }

  void handle_next_event() {
    const Event event = agenda_.pop();
    switch (event.kind) {
      case Event::Kind::kDispatch:
        return dispatcher_.dispatch(event.subject, event.at_ns());
      case Event::Kind::kFailure:
        return dispatcher_.fail(event.subject, event.at_ns());
      case Event::Kind::kReply:
        return dispatcher_.take_reply(traffic_.replied(event.subject, event.at_ns()), event.at_ns());
      case Event::Kind::kUnlock:
        return bynet_.unlock(event.subject, event.shard, event.at_ns());
      case Event::Kind::kGroupWakes:
      case Event::Kind::kGroupMaySleep:
        if (traffic_.groups().take_news(event)) conditions_.reshare(event.at_ns());
        return;
      case Event::Kind::kDeadlockCheck:
        return break_deadlocks(event.at_ns());
      case Event::Kind::kDelivery:
        return offer(event.subject, event.at_ns());
    }
  }

  void offer(Slot run, Nanos now_ns) {
    const Message& message = at_gates_.message;
    traffic_.describe(run, at_gates_);
    if (!gates_.surely_open(message.type, message.amps)) {
      rounds_.run(now_ns + 1);
      traffic_.describe(run, at_gates_);  // the round may have settled when receivers are released
      if (!gates_.read_open(at_gates_)) {
        return traffic_.refused(run, message, now_ns,
                                std::min({arrivals_.at_ns(), bynet_.next_event_ns(), next_boundary_ns()}));
      }
    }
    gates_.count_delivery(message.type, message.amps);
    traffic_.accepted(run, at_gates_, now_ns);
    if (!check_scheduled_ && message.lock != LockMode::kNone) schedule_deadlock_check(now_ns);
  }

  void schedule_deadlock_check(Nanos after_ns) {
    const Nanos at_ns = system_.deadlock_check_after(after_ns);
    agenda_.add(Agenda::kElsewhere, Event::Kind::kDeadlockCheck, at_ns, 0, kNoSlot);
    check_scheduled_ = true;
  }

  // An abort frees AWTs and may undo other cycles, so it looks afresh after each.
  void break_deadlocks(Nanos now_ns) {
    rounds_.run(now_ns + 1);
    for (std::vector<Deadlock> found; !(found = deadlock_search_.run()).empty();) {
      std::vector<Slot> victims(found.size());
      std::ranges::transform(found, victims.begin(), &Deadlock::youngest);
      rounds_.abort(victims, now_ns);
      for (const Deadlock& deadlock : found) dispatcher_.set_aside(deadlock, now_ns);
      deadlocks_ += found.size();
    }
    check_scheduled_ = false;
    // Until something happens, another look would find the same.
    if (bynet_.has_flights()) schedule_deadlock_check(std::max(now_ns, next_event_ns() - 1));
  }

  const System& system_;
  hashmap::Router router_;
  hashmap::Outages outages_;
  Arrivals arrivals_;
  ActiveRequests requests_;
  Agenda agenda_;
  Bynet bynet_;
  Gates gates_;
  StepTraffic traffic_;
  Lookout lookout_;
  Rounds rounds_;
  Periods periods_;
  Dispatcher dispatcher_;
  Conditions conditions_;
  DeadlockSearch deadlock_search_;
  std::int64_t backlog_bytes_max_;
  Delivery at_gates_;
  bool check_scheduled_ = false;
  std::uint64_t deadlocks_ = 0;
};

}  // namespace

Run replay(const System& system, RequestSource& trace, std::span<Observer* const> observers,
           const numa::Topology& topology, const HostOptions& options) {
  const std::vector<Placement> placements = lay_out(system, topology, options.threads);
  std::vector<int> domains(placements.size());
  std::ranges::transform(placements, domains.begin(), &Placement::domain);
  numa::Arenas arenas(topology, domains, options.pinned);

  Run run;
  arenas.execute(domains.front(), [&] {
    std::optional<AmpLedger> ledger;
    const bool with_holds = std::ranges::any_of(observers, &Observer::wants_detail);
    if (std::ranges::any_of(observers, &Observer::wants_labels)) ledger.emplace(with_holds ? system.amps : 0);
    Crew crew(system, placements, arenas, {with_holds, options.always_parallel});
    const Stopwatch watch;
    Coordinator coordinator(system, trace, observers, placements, crew, ledger ? &*ledger : nullptr);
    run.outcome = coordinator.run();
    run.phases = crew.sampler().phases(watch.seconds(), coordinator.reading_s());
    run.threads_used = crew.threads_used();
  });
  return run;
}

}  // namespace ampflow::engine
