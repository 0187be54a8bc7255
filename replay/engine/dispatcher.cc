#include "replay/engine/dispatcher.h"

#include <algorithm>
#include <utility>

namespace ampflow::engine {
namespace {

// Fixed figures and not sizeof, so that every build gives up at the same point.
std::int64_t nominal_bytes(std::size_t steps) { return 256 + 80 * static_cast<std::int64_t>(steps); }

}  // namespace

// The steps are left for the caller to fill in.
Slot Dispatcher::open(std::uint64_t position, std::uint32_t workload, Nanos arrival_ns, std::size_t steps) {
  const Slot slot = requests_.take();
  ActiveRequest& request = requests_[slot];
  request.result = {
      .position = position, .arrival_ns = arrival_ns, .waits = {}, .holds = {}, .workload = workload};
  // A slot that once held a large pack would otherwise keep its memory for good.
  if (request.steps.capacity() > 4 * steps + 16) request.steps = std::vector<RoutedStep>();
  request.steps.resize(steps);
  request.rank = rank_of(position, 0);
  request.next_in_session = request.first_victim = request.throttle_line = kNoSlot;
  request.first_sent_step = request.next_step = request.unanswered_steps = 0;
  request.sort = Sort::kQuery;
  backlog_bytes_ += nominal_bytes(steps);
  return slot;
}

void Dispatcher::arrive(const Arrivals& arrival) {
  const Request& given = arrival.request();
  const Slot slot = open(arrival.position(), given.workload, arrival.at_ns(), given.step_count);
  ActiveRequest& request = requests_[slot];
  bool is_utility = false;
  double cpu_ns = 0;
  for (std::size_t i = 0; i < given.step_count; ++i) {
    const Step& step = request.steps[i].step = arrival.steps()[i];
    request.steps[i].route = arrival.routes()[i];
    is_utility |= step.kind >= StepKind::kStream;
    if (step.cpu_ppm > 0) cpu_ns += step_cpu_ns(step, system_.tables[step.table].amps);
    if (step.moves_table) request.result.moved_table = step.table;
  }
  request.result.cpu_ns = round_nanos(cpu_ns);
  if (is_utility) classify_utility(request);
  arrived_ += request.sort == Sort::kStreamJob ? 0 : 1;
  request.result.delay_ns = given.delay_ns;
  request.think_ns = given.think_ns;
  request.parse_ns = given.parse_ns;
  request.session = given.session;
  if (ledger_ != nullptr) ledger_->open(slot, arrival.labels());

  Nanos previous_end_ns = -kNever;
  if (given.session != kNoSession) {
    if (given.session >= sessions_.size()) sessions_.resize(given.session + 1);
    Session& session = sessions_[given.session];
    const Slot ahead = std::exchange(session.last_request, slot);
    if (ahead != kNoSlot) {
      requests_[ahead].next_in_session = slot;
      return;
    }
    previous_end_ns = session.last_end_ns;
  }
  const Nanos parsed_ns = start(request, previous_end_ns);
  // An arrival is the last thing that the PEs do at its instant, so it need not go through the agenda.
  if (parsed_ns == arrival.at_ns()) return dispatch(slot, parsed_ns);
  schedule_dispatch(slot, parsed_ns);
}

// Returns when its first steps are ready to send.
Nanos Dispatcher::start(ActiveRequest& request, Nanos previous_end_ns) {
  RequestResult& result = request.result;
  result.start_ns = std::max(result.arrival_ns, previous_end_ns + request.think_ns);
  result.first_step_ns = result.start_ns + request.parse_ns + result.delay_ns;
  return result.first_step_ns;
}

void Dispatcher::schedule_dispatch(Slot slot, Nanos at_ns) {
  agenda_.add(Agenda::kElsewhere, Event::Kind::kDispatch, at_ns, requests_[slot].rank, slot);
}

void Dispatcher::dispatch(Slot slot, Nanos now_ns) {
  const ActiveRequest& request = requests_[slot];
  if (request.steps.empty()) return end(slot, now_ns);
  if (request.sort == Sort::kStreamJob) return log_on(slot, now_ns);
  if (request.sort == Sort::kLoad || request.sort == Sort::kExport) return dispatch_load(slot, now_ns);
  admit(slot, now_ns);
}

void Dispatcher::admit(Slot slot, Nanos now_ns) {
  if (!throttles_.exist() || throttles_.try_start(slot, requests_[slot])) begin(slot, now_ns);
}

// The request has passed every limit.
void Dispatcher::begin(Slot slot, Nanos now_ns) {
  ActiveRequest& request = requests_[slot];
  request.result.delay_ns += now_ns - std::exchange(request.result.first_step_ns, now_ns);
  for (std::size_t index = 0; !moved_tables_.empty() && index < request.steps.size(); ++index) {
    RoutedStep& routed = request.steps[index];
    if (!moved_tables_[routed.step.table]) continue;
    routed.step.table = system_.tables[routed.step.table].moves_to;
    routed.route = router_.route_one(routed.step, routed.route.row_hash);
  }
  send_next_steps(slot, now_ns);
}

void Dispatcher::begin_delayed(Nanos now_ns) {
  for (Slot next = throttles_.start_delayed(); next != kNoSlot; next = throttles_.start_delayed())
    begin(next, now_ns);
}

void Dispatcher::follow(const Regime& regime, Nanos now_ns) {
  throttles_.set_limits(regime.throttle_limits);
  begin_delayed(now_ns);
  loads_.set_rules(regime.loads);
  start_delayed_loads(now_ns);
}

void Dispatcher::send_next_steps(Slot slot, Nanos now_ns) {
  if (service_ != Service::kRunning) return hold(slot, now_ns);
  ActiveRequest& request = requests_[slot];
  request.first_sent_step = request.next_step;
  request.steps_sent_ns = now_ns;
  request.result.serial_steps = request.next_step == 0 ? 1 : request.result.serial_steps + 1;
  do {
    traffic_.send(slot, request.next_step++, now_ns);
    ++request.unanswered_steps;
  } while (request.next_step < request.steps.size() && request.steps[request.next_step].step.joins_previous);
}

void Dispatcher::take_reply(const StepRun& reply, Nanos now_ns) {
  const Slot slot = reply.request;
  ActiveRequest& request = requests_[slot];
  if (--request.unanswered_steps > 0) return;
  request.result.waits.awt_ns += reply.waits.awt_ns;
  request.result.waits.flow_control_ns += reply.waits.flow_control_ns;
  request.result.waits.lock_ns += reply.waits.lock_ns;
  go_on(slot, now_ns);
}

void Dispatcher::go_on(Slot slot, Nanos now_ns) {
  ActiveRequest& request = requests_[slot];
  if (request.sort == Sort::kLoad || request.sort == Sort::kExport) end_load_phase(slot, now_ns);
  if (request.next_step < request.steps.size()) return send_next_steps(slot, now_ns);

  const Slot job = request.sort == Sort::kPack ? request.job : kNoSlot;
  if (job != kNoSlot) feeds_.at(job).pack_ended(std::exchange(request.session, kNoSession));
  end(slot, now_ns);
  if (job != kNoSlot) send_packs(job, now_ns);
}

void Dispatcher::set_aside(const Deadlock& deadlock, Nanos now_ns) {
  rewind(deadlock.youngest, now_ns);
  requests_[deadlock.youngest].next_victim =
      std::exchange(requests_[deadlock.oldest].first_victim, deadlock.youngest);
}

void Dispatcher::rewind(Slot slot, Nanos now_ns) {
  ActiveRequest& request = requests_[slot];
  request.first_sent_step = request.next_step = request.unanswered_steps = 0;
  unlock(slot, now_ns);
}

void Dispatcher::unlock(Slot slot, Nanos now_ns) {
  ActiveRequest& request = requests_[slot];
  if (request.lock_shard == ActiveRequest::kNoShard) return;
  agenda_.add(Agenda::kUnlocks, Event::Kind::kUnlock, now_ns + system_.latency_ns, request.rank, slot,
              std::exchange(request.lock_shard, ActiveRequest::kNoShard));
}

void Dispatcher::end(Slot slot, Nanos now_ns) {
  ActiveRequest& request = requests_[slot];
  request.result.end_ns = now_ns;
  const RequestDetail detail = ledger_ != nullptr ? ledger_->close(slot) : RequestDetail{};
  if (request.sort != Sort::kCatchUp) {
    last_response_ns_ = now_ns;
    for (Observer* observer : observers_) observer->request_ended(request.result, detail);
  } else if (request.result.status == Status::kCompleted) {
    catch_ups_.push_back(
        {request.steps.front().route.amp, request.result.start_ns, now_ns, request.result.holds});
  }
  if (request.result.moved_table != 0) {
    moved_tables_.resize(system_.tables.size());
    moved_tables_[request.result.moved_table] = true;
  }

  if (request.lock_shard != ActiveRequest::kNoShard) lookout_.lock_holder_ends(slot, request);
  unlock(slot, now_ns);
  for (Slot victim = request.first_victim; victim != kNoSlot; victim = requests_[victim].next_victim) {
    requests_[victim].result.waits.lock_ns += now_ns - requests_[victim].steps_sent_ns;
    send_next_steps(victim, now_ns);
  }
  if (request.throttle_line != kNoSlot) {
    throttles_.end(request);
    begin_delayed(now_ns);
  }
  close(slot, now_ns);
}

void Dispatcher::close(Slot slot, Nanos now_ns) {
  const ActiveRequest& request = requests_[slot];
  if (request.next_in_session != kNoSlot) {
    schedule_dispatch(request.next_in_session, start(requests_[request.next_in_session], now_ns));
  } else if (request.session != kNoSession) {
    sessions_[request.session] = {.last_end_ns = now_ns};
  }
  backlog_bytes_ -= nominal_bytes(request.steps.size());
  requests_.give_back(slot);
}

}  // namespace ampflow::engine
