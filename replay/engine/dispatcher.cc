#include "replay/engine/dispatcher.h"

#include <algorithm>
#include <utility>

namespace ampflow::engine {
namespace {

// Fixed figures and not sizeof, so that every build gives up at the same point.
std::int64_t nominal_bytes(const ActiveRequest& request) { return 200 + 56 * std::ssize(request.steps); }

}  // namespace

void Dispatcher::arrive(const Arrivals& arrival) {
  const Request& given = arrival.request();
  const Slot slot = requests_.take();
  ActiveRequest& request = requests_[slot];
  request.result = {.position = arrival.position(),
                    .arrival_ns = arrival.at_ns(),
                    .delay_ns = given.delay_ns,
                    .waits = {},
                    .holds = {},
                    .workload = given.workload};
  request.steps.clear();
  request.steps.reserve(given.step_count);
  for (std::size_t i = 0; i < given.step_count; ++i)
    request.steps.push_back({arrival.steps()[i], arrival.routes()[i]});
  request.think_ns = given.think_ns;
  request.parse_ns = given.parse_ns;
  request.session = given.session;
  request.next_in_session = kNoSlot;
  request.next_step = 0;
  backlog_bytes_ += nominal_bytes(request);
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
  const Nanos first_step_ns = start(slot, previous_end_ns);
  // An arrival is the last thing that the PEs do at its instant, so it need not go through the agenda.
  if (first_step_ns == arrival.at_ns()) return send_next_steps(slot, first_step_ns);
  agenda_.add({Event::Kind::kDispatch, first_step_ns, arrival.position(), 0, slot});
}

// Returns when its first steps are sent.
Nanos Dispatcher::start(Slot slot, Nanos previous_end_ns) {
  ActiveRequest& request = requests_[slot];
  RequestResult& result = request.result;
  result.start_ns = std::max(result.arrival_ns, previous_end_ns + request.think_ns);
  result.first_step_ns = result.start_ns + request.parse_ns + result.delay_ns;
  return result.first_step_ns;
}

void Dispatcher::send_next_steps(Slot slot, Nanos now_ns) {
  ActiveRequest& request = requests_[slot];
  if (request.next_step == request.steps.size()) return end(slot, now_ns);
  do {
    traffic_.send(slot, request.next_step++, now_ns);
    ++request.unanswered_steps;
  } while (request.next_step < request.steps.size() && request.steps[request.next_step].step.joins_previous);
}

void Dispatcher::take_reply(const StepTraffic::Reply& reply, Nanos now_ns) {
  ActiveRequest& request = requests_[reply.request];
  if (--request.unanswered_steps > 0) return;
  request.result.waits.awt_ns += reply.waits.awt_ns;
  request.result.waits.flow_control_ns += reply.waits.flow_control_ns;
  send_next_steps(reply.request, now_ns);
}

void Dispatcher::end(Slot slot, Nanos now_ns) {
  ActiveRequest& request = requests_[slot];
  request.result.end_ns = now_ns;
  const RequestDetail detail = ledger_ != nullptr ? ledger_->close(slot) : RequestDetail{};
  for (Observer* observer : observers_) observer->request_ended(request.result, detail);

  if (request.next_in_session != kNoSlot) {
    const Slot next = request.next_in_session;
    agenda_.add({Event::Kind::kDispatch, start(next, now_ns), requests_[next].result.position, 0, next});
  } else if (request.session != kNoSession) {
    sessions_[request.session] = {.last_end_ns = now_ns};
  }
  backlog_bytes_ -= nominal_bytes(request);
  requests_.give_back(slot);
}

}  // namespace ampflow::engine
