#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "core/system.h"
#include "replay/engine/agenda.h"
#include "replay/engine/step_run.h"

namespace ampflow::engine {

// What a sender does when the gates refuse its message: it waits ever longer, and in the end joins a line.
class FlowControl {
 public:
  FlowControl(const System& system, StepRuns& runs, Agenda& agenda)
      : system_(system), runs_(runs), agenda_(agenda), lines_(std::size_t{kWorkTypes} * (system.amps + 1)) {}

  // Nothing but the agenda's events can change a gate before `calm_until_ns`.
  void refused(Slot run, const Message& message, Nanos now_ns, Nanos calm_until_ns);
  void accepted(StepRun& run, Nanos now_ns) {
    run.last_wait_ns = 0;
    if (run.line != kNoSlot) leave_line(run, now_ns);
  }
  // Takes runs that have been marked as aborted out of their lines.
  void withdraw(std::span<const Slot> runs, Nanos now_ns);

  // The run that tries on behalf of `run`: the first of its line, if it is in one.
  [[nodiscard]] Slot first_in_line(Slot run) const {
    return runs_[run].line == kNoSlot ? run : lines_[runs_[run].line].first;
  }
  [[nodiscard]] std::uint64_t retries() const { return retries_; }

 private:
  struct Line {
    Slot first = kNoSlot;
    Slot last = kNoSlot;
  };

  void join(Slot line, Slot run);
  void leave_line(StepRun& first, Nanos now_ns);
  void send_again(Slot run, Nanos sent_ns, Agenda::Source source = Agenda::kElsewhere);
  void skip_vain_tries(Nanos now_ns, Nanos calm_until_ns);

  const System& system_;
  StepRuns& runs_;
  Agenda& agenda_;
  std::vector<Line> lines_;  // by work type, then by AMP, with one more for messages to several
  std::uint64_t retries_ = 0;
  Nanos calm_until_ns_ = 0;
  std::size_t lines_refused_ = 0;  // since that was last different
};

}  // namespace ampflow::engine
