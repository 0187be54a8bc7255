#pragma once
#include <cstdint>
#include <queue>

#include "core/slot_pool.h"
#include "core/time.h"

namespace ampflow::engine {

struct Event {
  enum class Kind : std::uint8_t {
    kDispatch,  // a request's first steps are ready to send
    kReply,     // a step's reply reaches the PE
    kDelivery,  // a step's message reaches the gates
  };

  // At one instant, the PE acts before messages are delivered; within each, by position and then by step.
  Event(Kind what, Nanos when_ns, std::uint64_t position, std::uint32_t step, Slot subject_slot)
      : at_ns(when_ns),
        rank((what == Kind::kDelivery ? std::uint64_t{1} << 63 : 0) | position << 16 | step),
        subject(subject_slot),
        kind(what) {}

  [[nodiscard]] unsigned __int128 order() const { return static_cast<unsigned __int128>(at_ns) << 64 | rank; }
  bool operator>(const Event& other) const { return order() > other.order(); }

  Nanos at_ns;
  std::uint64_t rank;
  Slot subject;
  Kind kind;
};

// The coordinator's events, in the model's order.
class Agenda {
 public:
  Agenda() { add({Event::Kind::kDelivery, kNever, 0, 0, kNoSlot}); }

  void add(const Event& event) { heap_.push(event); }
  // With nothing to come, an event at kNever.
  [[nodiscard]] const Event& next() const { return heap_.top(); }
  void pop() { heap_.pop(); }

 private:
  std::priority_queue<Event, std::vector<Event>, std::greater<>> heap_;
};

}  // namespace ampflow::engine
