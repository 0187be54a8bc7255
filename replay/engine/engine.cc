#include "replay/engine/engine.h"

#include <algorithm>
#include <optional>

#include "core/limits.h"
#include "numa/arenas.h"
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
        observers_(observers),
        crew_(crew),
        ledger_(ledger),
        router_(system),
        arrivals_(system, trace, router_),
        bynet_(system, placements, crew),
        gates_(system, bynet_, crew),
        traffic_(system, requests_, agenda_, bynet_),
        dispatcher_(system, router_, requests_, agenda_, traffic_, ledger, observers),
        backlog_bytes_max_(std::max(kBacklogBytesMin, system.backlog_limit * kBacklogBytesPerRequest)),
        samples_(system.amps) {}

  Outcome run() {
    if (arrivals_.at_ns() == kNever) return {};
    Outcome outcome{.first_arrival_ns = arrivals_.at_ns()};
    period_end_ns_ = (arrivals_.at_ns() / system_.interval_ns + 1) * system_.interval_ns;
    while (!outcome.overloaded && (requests_.in_use() > 0 || arrivals_.at_ns() != kNever)) {
      const Nanos next_ns = std::min(arrivals_.at_ns(), agenda_.next_ns());
      if (bynet_.horizon_ns() <= std::min(next_ns, period_end_ns_)) {
        run_round(bynet_.horizon_ns());
      } else if (period_end_ns_ <= next_ns) {
        outcome.end_ns = period_end_ns_;
        outcome.overloaded = period_end_ns_ > limits::kClockNs;
        if (!outcome.overloaded) close_periods();
      } else if (Event::key_of(Event::Kind::kUnlock, arrivals_.at_ns(), 0) <= agenda_.next_key()) {
        outcome.end_ns = next_ns;
        dispatcher_.arrive(arrivals_);
        arrivals_.advance();
        outcome.overloaded =
            static_cast<std::int64_t>(requests_.in_use()) > system_.backlog_limit || backlog_is_too_large();
      } else {
        outcome.end_ns = next_ns;
        handle_next_event();
        outcome.overloaded = backlog_is_too_large();
      }
    }
    // A replay that was given up is cut off where it stands.
    if (outcome.overloaded) run_round(std::max(outcome.end_ns, bynet_.earliest_round_end_ns()));
    close_period(period_end_ns_ - system_.interval_ns, outcome.overloaded ? outcome.end_ns : period_end_ns_,
                 1);
    outcome.arrived = dispatcher_.arrived();
    outcome.retries = traffic_.flow_control().retries();
    outcome.deadlocks = deadlocks_;
    outcome.load_jobs_max = dispatcher_.loads().jobs_max();
    outcome.load_awts_max = dispatcher_.loads().awts_max();
    return outcome;
  }

 private:
  [[nodiscard]] bool backlog_is_too_large() const {
    return dispatcher_.backlog_bytes() + traffic_.backlog_bytes() > backlog_bytes_max_;
  }

  void handle_next_event() {
    const Event event = agenda_.pop();
    switch (event.kind) {
      case Event::Kind::kDispatch:
        return dispatcher_.dispatch(event.subject, event.at_ns());
      case Event::Kind::kReply:
        return dispatcher_.take_reply(traffic_.replied(event.subject), event.at_ns());
      case Event::Kind::kUnlock:
        return bynet_.unlock(event.subject, event.shard, event.at_ns());
      case Event::Kind::kDeadlockCheck:
        return break_deadlocks(event.at_ns());
      case Event::Kind::kDelivery:
        return offer(event.subject, event.at_ns());
    }
  }

  void offer(Slot run, Nanos now_ns) {
    Message& message = at_gates_;
    traffic_.describe(run, message);
    if (!gates_.surely_open(message.type, message.amps)) {
      run_round(now_ns + 1);
      traffic_.describe(run, message);  // the round may have settled when receivers are released
      if (!gates_.read_open(message.type, message.amps)) return traffic_.refused(run, message, now_ns);
    }
    gates_.count_delivery(message.type, message.amps);
    traffic_.accepted(run, message, now_ns);
    if (!check_scheduled_ && message.lock != LockMode::kNone) schedule_deadlock_check(now_ns);
  }

  void schedule_deadlock_check(Nanos now_ns) {
    const Nanos at_ns = (now_ns / system_.deadlock_check_ns + 1) * system_.deadlock_check_ns;
    agenda_.add(Agenda::kElsewhere, Event::Kind::kDeadlockCheck, at_ns, 0, kNoSlot);
    check_scheduled_ = true;
  }

  // An abort frees AWTs and may undo other cycles, so it looks afresh after each.
  void break_deadlocks(Nanos now_ns) {
    run_round(now_ns + 1);
    for (std::vector<Deadlock> found;
         !(found = find_deadlocks(system_, requests_, traffic_, bynet_, crew_)).empty();) {
      std::vector<Slot> victims(found.size());
      std::ranges::transform(found, victims.begin(), &Deadlock::youngest);
      traffic_.abort(victims, now_ns);
      run_round(now_ns + 1);
      traffic_.forget_aborted();
      for (const Deadlock& deadlock : found) dispatcher_.set_aside(deadlock, now_ns);
      deadlocks_ += found.size();
    }
    check_scheduled_ = false;
    if (bynet_.has_flights()) schedule_deadlock_check(now_ns);
  }

  void run_round(Nanos until_ns) {
    traffic_.reached(bynet_.run_round(until_ns));
    bynet_.look_ahead();
    for (std::size_t shard = 0; ledger_ != nullptr && shard < crew_.size(); ++shard) {
      std::vector<HoldRun>& log = crew_.shard(shard).hold_log();
      if (log.empty()) continue;
      ledger_->record(log);
      log.clear();
    }
  }

  // Closes the current period, and then in one go those in which nothing will happen.
  void close_periods() {
    const Nanos interval_ns = system_.interval_ns;
    run_round(period_end_ns_);
    close_period(period_end_ns_ - interval_ns, period_end_ns_, 1);
    const Nanos next_ns =
        std::min({arrivals_.at_ns(), agenda_.next_ns(), bynet_.next_event_ns(), limits::kClockNs});
    const std::int64_t quiet = (next_ns - period_end_ns_) / interval_ns;
    if (quiet > 0) close_period(period_end_ns_, period_end_ns_ + interval_ns, quiet);
    period_end_ns_ += (quiet + 1) * interval_ns;
  }

  void close_period(Nanos start_ns, Nanos end_ns, std::int64_t repeats) {
    Period period{.start_ns = start_ns, .repeats = repeats, .saturated = {}, .amps = samples_};
    const Nanos next_start_ns = end_ns + (repeats - 1) * system_.interval_ns;
    for (std::size_t shard = 0; shard < crew_.size(); ++shard) {
      period.saturated.add(crew_.shard(shard).close_period(end_ns, next_start_ns, samples_));
    }
    for (Observer* observer : observers_) observer->period_ended(period);
  }

  const System& system_;
  std::span<Observer* const> observers_;
  Crew& crew_;
  AmpLedger* ledger_;
  hashmap::Router router_;
  Arrivals arrivals_;
  ActiveRequests requests_;
  Agenda agenda_;
  Bynet bynet_;
  Gates gates_;
  StepTraffic traffic_;
  Dispatcher dispatcher_;
  std::int64_t backlog_bytes_max_;
  std::vector<AmpSample> samples_;
  Message at_gates_;
  Nanos period_end_ns_ = 0;
  bool check_scheduled_ = false;
  std::uint64_t deadlocks_ = 0;
};

}  // namespace

Run replay(const System& system, RequestSource& trace, std::span<Observer* const> observers,
           const numa::Topology& topology, const HostOptions& options) {
  const std::vector<Placement> placements = lay_out(system, topology, options.threads);
  std::vector<int> domains(placements.size());
  std::ranges::transform(placements, domains.begin(), &Placement::domain);
  numa::Arenas arenas(topology, domains);

  Run run;
  arenas.execute(domains.front(), [&] {
    std::optional<AmpLedger> ledger;
    if (std::ranges::any_of(observers, &Observer::wants_detail)) ledger.emplace(system.amps);
    Crew crew(system, placements, arenas, {ledger.has_value(), options.always_parallel});
    run.outcome = Coordinator(system, trace, observers, placements, crew, ledger ? &*ledger : nullptr).run();
    run.threads_used = crew.threads_used();
  });
  return run;
}

}  // namespace ampflow::engine
