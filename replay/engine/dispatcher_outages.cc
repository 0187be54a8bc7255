#include <algorithm>
#include <utility>

#include "core/limits.h"
#include "replay/engine/dispatcher.h"

namespace ampflow::engine {

std::vector<Slot> Dispatcher::running_requests() const {
  std::vector<Slot> running;
  for (Slot slot = 0; slot < requests_.issued(); ++slot) {
    if (requests_[slot].unanswered_steps > 0) running.push_back(slot);
  }
  return running;
}

void Dispatcher::halt(std::span<const Slot> interrupted, Nanos now_ns) {
  service_ = Service::kHalted;
  for (const Slot slot : interrupted) {
    rewind(slot, now_ns);
    held_.push_back(slot);
  }
}

void Dispatcher::hold(Slot slot, Nanos now_ns) {
  requests_[slot].steps_sent_ns = now_ns;
  if (service_ == Service::kHalted) return held_.push_back(slot);
  // Through the agenda, since one failure lets the next request in, and so on for the whole backlog.
  agenda_.add(Agenda::kElsewhere, Event::Kind::kFailure, now_ns, requests_[slot].rank, slot);
}

void Dispatcher::end_halt(bool for_good, Nanos now_ns) {
  service_ = for_good ? Service::kLost : Service::kRunning;
  for (const Slot slot : std::exchange(held_, {})) {
    requests_[slot].result.waits.outage_ns += now_ns - requests_[slot].steps_sent_ns;
    send_next_steps(slot, now_ns);
  }
}

void Dispatcher::fail(Slot slot, Nanos now_ns) {
  ActiveRequest& request = requests_[slot];
  request.result.status = Status::kFailed;
  request.next_step = static_cast<std::uint16_t>(request.steps.size());
  go_on(slot, now_ns);
}

void Dispatcher::start_catch_up(const Step& step, Nanos now_ns) {
  // Its place in the model's order is after every request of the trace.
  const Slot slot = open(limits::kRequests + catch_ups_begun_++, 0, now_ns, 1);
  ActiveRequest& request = requests_[slot];
  request.sort = Sort::kCatchUp;
  request.session = kNoSession;
  request.result.start_ns = now_ns;
  request.steps.front() = {step, {.amp = static_cast<std::uint16_t>(step.place)}};
  if (ledger_ != nullptr) ledger_->open(slot, "");
  send_next_steps(slot, now_ns);
}

}  // namespace ampflow::engine
