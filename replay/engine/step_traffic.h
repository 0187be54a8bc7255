#pragma once
#include <cstdint>
#include <vector>

#include "core/system.h"
#include "replay/engine/active_request.h"
#include "replay/engine/agenda.h"
#include "replay/engine/bynet.h"

namespace ampflow::engine {

// The messages of each step, from the PE's sending it to its reply: which follows which, and what a sender
// does when the gates refuse it.
class StepTraffic {
 public:
  StepTraffic(const System& system, ActiveRequests& requests, Agenda& agenda, Bynet& bynet);

  // Leads to kDelivery events, and in the end to a kReply.
  void send(Slot request, std::uint16_t step, Nanos now_ns);

  // For a kDelivery event: the message at the gates, and then what became of it.
  [[nodiscard]] Message message_of(Slot run) const;
  void accepted(Slot run, const Message& message, Nanos now_ns);
  void refused(Slot run, const Message& message, Nanos now_ns);

  void reached(const Milestone& milestone);

  struct Reply {
    Slot request;
    Waits waits;
  };
  // For a kReply event.
  Reply replied(Slot run);

  [[nodiscard]] std::uint64_t retries() const { return retries_; }
  // Nominal memory held by steps under way. It depends on the model's state alone, not on the layout.
  [[nodiscard]] std::int64_t backlog_bytes() const { return backlog_bytes_; }

 private:
  // A step has one message, or two: receivers after senders, or a fallback copy after the primary.
  struct StepRun {
    Slot request = kNoSlot;
    std::uint16_t step = 0;
    bool on_second_message = false;
    bool in_line = false;
    Slot next_in_line = kNoSlot;
    Slot keeper = kNoSlot;  // the flight that keeps its AWTs until released
    std::int32_t backlog_bytes = 0;
    Nanos first_try_ns = 0;
    Nanos last_wait_ns = 0;
    Nanos accepted_ns = 0;
    Nanos release_ns = kNever;  // of the receivers
    Waits waits;
  };
  // Messages refused after the longest wait. Only the first tries.
  struct Line {
    Slot last = kNoSlot;
  };

  void start_message(Slot run, Nanos sent_ns);
  void schedule(Event::Kind kind, Slot run, Nanos at_ns);
  void send_again(Slot run, Nanos sent_ns);
  void released(const Milestone& milestone);
  Line& line_for(const Message& message);

  const System& system_;
  ActiveRequests& requests_;
  Agenda& agenda_;
  Bynet& bynet_;
  SlotPool<StepRun> runs_;
  std::vector<Line> lines_;  // by work type, then by AMP, with one more for messages to several
  std::uint64_t retries_ = 0;
  std::int64_t backlog_bytes_ = 0;
};

}  // namespace ampflow::engine
