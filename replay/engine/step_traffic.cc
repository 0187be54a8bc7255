#include "replay/engine/step_traffic.h"

#include <algorithm>
#include <utility>

#include "core/limits.h"

namespace ampflow::engine {
namespace {

constexpr std::int32_t kRunBytes = 96;
constexpr std::int32_t kFlightBytes = 448;
constexpr std::int32_t kQueueEntryBytes = 32;

}  // namespace

StepTraffic::StepTraffic(const System& system, ActiveRequests& requests, Agenda& agenda, Bynet& bynet)
    : system_(system),
      requests_(requests),
      agenda_(agenda),
      bynet_(bynet),
      lines_(std::size_t{kWorkTypes} * (system.amps + 1)) {}

void StepTraffic::send(Slot request, std::uint16_t step, Nanos now_ns) {
  const Slot slot = runs_.take();
  runs_[slot] = {.request = request, .step = step, .backlog_bytes = kRunBytes, .waits = {}};
  backlog_bytes_ += kRunBytes;
  start_message(slot, now_ns);
}

void StepTraffic::start_message(Slot slot, Nanos sent_ns) {
  StepRun& run = runs_[slot];
  run.first_try_ns = sent_ns + system_.latency_ns;
  run.last_wait_ns = 0;
  schedule(Event::Kind::kDelivery, slot, run.first_try_ns);
}

void StepTraffic::schedule(Event::Kind kind, Slot slot, Nanos at_ns) {
  const StepRun& run = runs_[slot];
  agenda_.add({kind, at_ns, requests_[run.request].result.position, run.step, slot});
}

Message StepTraffic::message_of(Slot slot) const {
  const StepRun& run = runs_[slot];
  const ActiveRequest& request = requests_[run.request];
  const auto& [step, route] = request.steps[run.step];
  const WorkloadRules& workload = system_.workloads[request.result.workload];

  const WorkType first_type = step.kind == StepKind::kEnd ? kWork02 : kWork00;
  Message message{.demand = {},
                  .amps = {0, system_.amps, system_.amps},
                  .request = run.request,
                  .type = work_type(run.on_second_message ? kWork01 : first_type, workload.expedited),
                  .priority = workload.priority};
  if (step.kind == StepKind::kRedistribute) {
    message.role = run.on_second_message ? Role::kReceiver : Role::kSender;
    message.release_ns = run.release_ns;
    if (run.on_second_message) return message;
  } else if (step.kind == StepKind::kDml && !run.on_second_message) {
    const bool has_copy = system_.tables[step.table].fallback && route.fallback_amp != route.amp;
    if (has_copy) message.role = Role::kPrimary;
  }
  const int named_amp = run.on_second_message ? route.fallback_amp : route.amp;
  message.amps = working_amps(system_, step, named_amp);
  message.demand = demand_of(system_, step, message.amps, named_amp);
  return message;
}

StepTraffic::Line& StepTraffic::line_for(const Message& message) {
  const int place = message.amps.count > 1 ? system_.amps : message.amps.first;
  return lines_[message.type * (system_.amps + 1) + place];
}

void StepTraffic::accepted(Slot slot, const Message& message, Nanos now_ns) {
  StepRun& run = runs_[slot];
  const Slot flight = bynet_.deliver(message, slot, now_ns);
  if (message.role == Role::kPrimary || message.role == Role::kReceiver) run.keeper = flight;
  run.accepted_ns = now_ns;
  if (message.role != Role::kReceiver) run.waits.flow_control_ns += now_ns - run.first_try_ns;

  const int queue_entries =
      message.amps.count == 1 ? 1 : static_cast<int>(system_.nodes.size()) + system_.amps / 64;
  const std::int32_t bytes = kFlightBytes + kQueueEntryBytes * std::min(queue_entries, message.amps.count);
  run.backlog_bytes += bytes;
  backlog_bytes_ += bytes;

  if (!std::exchange(run.in_line, false)) return;
  const Slot next = std::exchange(run.next_in_line, kNoSlot);
  if (next == kNoSlot) {
    line_for(message).last = kNoSlot;
  } else {
    send_again(next, now_ns);
  }
}

void StepTraffic::refused(Slot slot, const Message& message, Nanos now_ns) {
  StepRun& run = runs_[slot];
  if (!run.in_line && run.last_wait_ns < system_.flow.longest_wait_ns) {
    run.last_wait_ns = system_.flow.wait_after(run.last_wait_ns);
    return send_again(slot, now_ns + run.last_wait_ns);
  }
  if (!std::exchange(run.in_line, true)) {
    const Slot ahead = std::exchange(line_for(message).last, slot);
    if (ahead != kNoSlot) {
      runs_[ahead].next_in_line = slot;
      return;
    }
  }
  send_again(slot, now_ns + system_.flow.first_wait_ns);
}

void StepTraffic::send_again(Slot slot, Nanos sent_ns) {
  ++retries_;
  schedule(Event::Kind::kDelivery, slot, sent_ns + system_.latency_ns);
}

void StepTraffic::reached(const Milestone& milestone) {
  if (milestone.kind == Report::Kind::kReleased) return released(milestone);
  // The senders all have their AWTs, or the primary has written its row.
  runs_[milestone.owner].on_second_message = true;
  start_message(milestone.owner, milestone.at_ns);
}

void StepTraffic::released(const Milestone& milestone) {
  StepRun& run = runs_[milestone.owner];
  ActiveRequest& request = requests_[run.request];
  request.result.holds.add(milestone.holds);
  Nanos heard_ns = milestone.at_ns + system_.latency_ns;

  if (milestone.role == Role::kReceiver) {
    // Nobody waits for receivers until the senders are done.
    const Nanos refused_ns = std::max<Nanos>(0, run.accepted_ns - run.release_ns);
    run.waits.flow_control_ns += refused_ns;
    run.waits.awt_ns += milestone.at_ns - run.release_ns - refused_ns;
  } else {
    run.waits.awt_ns += milestone.queued_ns;
  }

  if (run.on_second_message && milestone.flight != run.keeper) {
    // The senders or the fallback copy are done, which lets the others go.
    run.release_ns = heard_ns;
    if (run.keeper != kNoSlot) bynet_.release(run.keeper, heard_ns);
    return;
  }
  const Step& step = request.steps[run.step].step;
  if (step.kind == StepKind::kMerge) {
    heard_ns +=
        std::min(round_nanos(static_cast<double>(step.rows) * system_.merge_ns_per_row), limits::kDurationNs);
  }
  schedule(Event::Kind::kReply, milestone.owner, heard_ns);
}

StepTraffic::Reply StepTraffic::replied(Slot slot) {
  const StepRun& run = runs_[slot];
  backlog_bytes_ -= run.backlog_bytes;
  runs_.give_back(slot);
  return {run.request, run.waits};
}

}  // namespace ampflow::engine
