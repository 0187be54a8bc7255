#include "replay/engine/flow_control.h"

#include <algorithm>
#include <utility>

namespace ampflow::engine {

void FlowControl::refused(Slot slot, const Message& message, Nanos now_ns, Nanos calm_until_ns) {
  StepRun& run = runs_[slot];
  if (run.last_wait_ns < system_.flow.longest_wait_ns) {
    run.last_wait_ns = system_.flow.wait_after(run.last_wait_ns);
    return send_again(slot, now_ns + run.last_wait_ns);
  }
  if (run.line == kNoSlot) {
    join(message.type * (system_.amps + 1) + (message.amps.count > 1 ? system_.amps : message.amps.first),
         slot);
  }
  if (first_in_line(slot) != slot) return;
  send_again(slot, now_ns + system_.flow.first_wait_ns, Agenda::kLines);
  skip_vain_tries(now_ns, std::min(calm_until_ns, agenda_.next_ns_apart_from(Agenda::kLines)));
}

// Once every line has been refused with nothing else going on, they will be until something does. A stall
// that lasts until the next deadlock check is then counted, and not tried thousands of times.
void FlowControl::skip_vain_tries(Nanos now_ns, Nanos calm_until_ns) {
  if (std::exchange(calm_until_ns_, calm_until_ns) != calm_until_ns) lines_refused_ = 0;
  if (++lines_refused_ < agenda_.count(Agenda::kLines)) return;
  const Nanos cycle_ns = system_.flow.first_wait_ns + system_.latency_ns;
  const Nanos cycles = (calm_until_ns - 1 - now_ns) / cycle_ns;
  if (cycles <= 0) return;
  agenda_.postpone(Agenda::kLines, cycles * cycle_ns);
  retries_ += cycles * agenda_.count(Agenda::kLines);
}

void FlowControl::join(Slot line, Slot run) {
  const Slot ahead = std::exchange(lines_[line].last, run);
  (ahead == kNoSlot ? lines_[line].first : runs_[ahead].next_in_line) = run;
  runs_[run].line = line;
}

void FlowControl::leave_line(StepRun& first, Nanos now_ns) {
  lines_refused_ = 0;
  Line& line = lines_[std::exchange(first.line, kNoSlot)];
  line.first = std::exchange(first.next_in_line, kNoSlot);
  if (line.first == kNoSlot) {
    line.last = kNoSlot;
  } else {
    send_again(line.first, now_ns);
  }
}

void FlowControl::withdraw(std::span<const Slot> runs, Nanos now_ns) {
  for (const Slot aborted : runs) {
    const Slot line = runs_[aborted].line;
    if (line == kNoSlot) continue;
    const Slot old_first = std::exchange(lines_[line], {}).first;
    for (Slot slot = old_first; slot != kNoSlot;) {
      const Slot next = std::exchange(runs_[slot].next_in_line, kNoSlot);
      runs_[slot].line = kNoSlot;
      if (!runs_[slot].aborted) join(line, slot);
      slot = next;
    }
    if (lines_[line].first != old_first && lines_[line].first != kNoSlot)
      send_again(lines_[line].first, now_ns);
  }
}

void FlowControl::send_again(Slot run, Nanos sent_ns, Agenda::Source source) {
  ++retries_;
  agenda_.add(source, Event::Kind::kDelivery, sent_ns + system_.latency_ns, runs_[run].rank, run);
}

}  // namespace ampflow::engine
