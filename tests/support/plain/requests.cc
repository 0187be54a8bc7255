#include <algorithm>

#include "tests/support/plain/simulator.h"
#include "tests/support/plain_simulator.h"

namespace ampflow::test {

Recording simulate_plainly(const Case& given) { return PlainSimulator(given).run(); }

PlainSimulator::PlainSimulator(const Case& given)
    : system_(given.settings, given.names),
      latency_ns_(system_.latency_ns),
      router_(system_),
      outages_(system_),
      health_(outages_.health_at(-kNever)),
      amps_(system_, health_),
      to_arrive_(given.requests.size()) {
  const Nanos first_ns = given.requests.front().request.at_ns;
  for (const TestRequest& one : given.requests) {
    const int number = static_cast<int>(requests_.size());
    PlainRequest& request = requests_.emplace_back();
    request.given = one.request;
    request.steps = one.steps;
    router_.route(one.steps, request.routes);
    double cpu_ns = 0;
    for (const Step& step : one.steps) {
      cpu_ns += step_cpu_ns(step, system_.tables[step.table].amps);
      if (step.moves_table) request.result.moved_table = step.table;
    }
    request.result.cpu_ns = round_nanos(cpu_ns);
    request.result.position = number;
    request.result.workload = one.request.workload;
    request.result.delay_ns = one.request.delay_ns;
    request.result.arrival_ns =
        first_ns + round_nanos(static_cast<double>(one.request.at_ns - first_ns) / system_.arrival_rate);
    at(request.result.arrival_ns, kArrivals, number, 0, [this, number] { arrive(number); });
  }
  recording_.outcome.first_arrival_ns = now_ns_ = first_ns;
  change_conditions();
  at(first_ns / system_.deadlock_check_ns * system_.deadlock_check_ns + system_.deadlock_check_ns, kChecks, 0,
     0, [this] { check_for_deadlocks(); });
}

Recording PlainSimulator::run() {
  Outcome& outcome = recording_.outcome;
  Nanos period_end_ns = (outcome.first_arrival_ns / system_.interval_ns + 1) * system_.interval_ns;
  while ((to_arrive_ > 0 || unfinished_ > 0 || catch_up_to_come()) && !outcome.overloaded) {
    amps_.set_speeds(regime_->shares.shares(active_groups_));
    const Nanos finish_ns = amps_.next_finish_ns();
    const Nanos event_ns = std::get<0>(events_.begin()->first);
    const Phase phase = std::get<1>(events_.begin()->first);
    now_ns_ = std::min({finish_ns, event_ns, period_end_ns});
    amps_.pass_time(now_ns_);
    // Nothing that the PEs do touches an AMP at the same instant, so they may as well go before the finishes.
    if (now_ns_ == period_end_ns) {
      amps_.close_period(recording_);
      period_end_ns += system_.interval_ns;
    } else if (now_ns_ == event_ns && (finish_ns > now_ns_ || phase == kAtPe || phase == kArrivals)) {
      events_.extract(events_.begin()).mapped()();
    } else {
      finish_tasks();
    }
  }
  if (outcome.overloaded) outcome.end_ns = now_ns_;
  amps_.close_period(recording_);
  return recording_;
}

void PlainSimulator::at(Nanos at_ns, Phase phase, int request, int step,
                        const std::function<void()>& action) {
  const bool lasting = phase == kChanges || phase == kUnlocks || phase == kChecks;
  events_.emplace(std::tuple(at_ns, phase, requests_[request].place(), step),
                  [=, this, attempt = requests_[request].attempt] {
                    if (lasting || requests_[request].attempt == attempt) action();
                  });
}

void PlainSimulator::arrive(int number) {
  const PlainRequest& request = requests_[number];
  --to_arrive_;
  ++unfinished_;
  if (request.steps.empty() || request.steps[0].kind != StepKind::kStream) ++recording_.outcome.arrived;
  const std::uint32_t session = request.given.session;
  if (session != kNoSession) sessions_[session].push_back(number);
  if (session == kNoSession || sessions_[session].size() == 1) start_request(number);
  recording_.outcome.overloaded = unfinished_ > system_.backlog_limit;
}

void PlainSimulator::start_request(int number) {
  const Request& given = requests_[number].given;
  RequestResult& result = requests_[number].result;
  result.start_ns = result.arrival_ns;
  if (const auto ended = session_end_ns_.find(given.session); ended != session_end_ns_.end()) {
    result.start_ns = std::max(result.start_ns, ended->second + given.think_ns);
  }
  result.first_step_ns = result.start_ns + given.parse_ns + given.delay_ns;
  if (result.arrival_ns == now_ns_ && result.first_step_ns == now_ns_) return dispatch(number);
  at(result.first_step_ns, kAtPe, number, 0, [this, number] { dispatch(number); });
}

void PlainSimulator::dispatch(int number) {
  const std::vector<Step>& steps = requests_[number].steps;
  if (std::ranges::any_of(steps, is_load_phase, &Step::kind)) return try_load(number);
  if (!steps.empty() && steps[0].kind == StepKind::kStream) return log_on(number);
  if (steps.empty()) return end_request(number);
  meet_throttles(number);
}

void PlainSimulator::send_steps(int number) {
  PlainRequest& request = requests_[number];
  if (request.next_step == request.steps.size()) return end_request(number);
  if (stopped_) return hold(number);
  request.step_waits.assign(request.steps.size(), {});
  request.steps_sent_ns = now_ns_;
  if (request.next_step == 0) request.result.serial_steps = 0;
  ++request.result.serial_steps;
  do {
    ++request.unanswered;
    send_step(number, static_cast<int>(request.next_step++));
  } while (request.next_step < request.steps.size() && request.steps[request.next_step].joins_previous);
}

void PlainSimulator::reply(int number, int step, Nanos at_ns) {
  at(at_ns, kAtPe, number, step, [this, number, step] {
    PlainRequest& request = requests_[number];
    group_work_ended(number, step);
    if (--request.unanswered > 0) return;
    request.result.waits.awt_ns += request.step_waits[step].awt_ns;
    request.result.waits.flow_control_ns += request.step_waits[step].flow_control_ns;
    request.result.waits.lock_ns += request.step_waits[step].lock_ns;
    if (running_loads_.contains(number)) load_phase_ended(number);
    send_steps(number);
  });
}

void PlainSimulator::end_request(int number) {
  PlainRequest& request = requests_[number];
  request.result.end_ns = now_ns_;
  AmpUsage usage;
  Nanos longest_ns = -1;
  for (const auto& [amp, totals] : request.held_and_cpu_ns) {
    if (usage.active_amps++ == 0 || totals.second > usage.busiest_cpu_ns) usage.busiest_amp = amp;
    usage.cpu_ns += totals.second;
    usage.busiest_cpu_ns = std::max<WideNanos>(usage.busiest_cpu_ns, totals.second);
    if (totals.first > longest_ns)
      std::tie(longest_ns, usage.longest_held_amp) = std::pair(totals.first, amp);
  }
  if (!request.catches_up) {
    recording_.outcome.end_ns = now_ns_;
    recording_.request_ended(request.result, {"", usage});
  } else if (request.result.status == Status::kCompleted) {
    recording_.outcome.catch_ups.push_back(
        {request.routes[0].amp, request.result.start_ns, now_ns_, request.result.holds});
  }
  if (request.result.moved_table != 0) moved_tables_.insert(request.result.moved_table);

  unlock_later(number);
  for (const int victim : request.victims) {
    requests_[victim].result.waits.lock_ns += now_ns_ - requests_[victim].steps_sent_ns;
    send_steps(victim);
  }
  admitted_.erase(number);
  release_throttled();
  leave_session(number);
  if (request.job < 0) return;
  streams_[request.job].busy[request.stream_session] = false;
  streams_[request.job].free_sessions.push_back(request.stream_session);
  feed_stream(request.job);
}

void PlainSimulator::leave_session(int number) {
  --unfinished_;
  const std::uint32_t session = requests_[number].given.session;
  if (session == kNoSession) return;
  session_end_ns_[session] = now_ns_;
  sessions_[session].pop_front();
  if (!sessions_[session].empty()) start_request(sessions_[session].front());
}

}  // namespace ampflow::test
