#pragma once
#include <algorithm>

#include "core/system.h"

namespace ampflow::engine {

// When a node next looks at who holds its AWTs. The first look is as soon as a queue forms, and the gaps then
// grow with the saturation: a short one is never missed, and a long one costs little. It goes by the node's
// own history alone, so the looks are the same on any layout.
class LookClock {
 public:
  LookClock(const System& system, int node)
      : due_ns_(system.looks_from_ns),
        from_ns_(system.looks_from_ns),
        interval_ns_(system.interval_ns),
        eighths_alone_(std::min<Nanos>(1 + std::ssize(system.nodes) / 64, 8)),
        eighths_in_a_crowd_(std::min<Nanos>(std::ssize(system.nodes), 24 + std::ssize(system.nodes) / 8)),
        // Out of step with its neighbours, so that together they see more.
        least_gap_ns_((4 + node % 12) * kMillisecond * (1 + std::ssize(system.nodes) / 8)) {}

  [[nodiscard]] Nanos due_ns() const { return due_ns_; }
  [[nodiscard]] Nanos gap_ns() const { return gap_ns_; }

  void queue_formed(Nanos now_ns) {
    if (now_ns < from_ns_) return;
    const bool is_new_episode = now_ns - last_look_ns_ >= interval_ns_;
    if (is_new_episode) {
      seen_ns_ = 0;
      gap_ns_ = least_gap_ns_;
    }
    due_ns_ = std::min(due_ns_, is_new_episode ? now_ns : now_ns + gap_ns_);
  }

  void found_no_queue() { due_ns_ = kNever; }

  // Where many AMPs have a queue, other nodes most likely have too, and the nodes can share the looking.
  void found_queues(int amps) {
    last_look_ns_ = due_ns_;
    seen_ns_ += gap_ns_;
    const Nanos grown_ns = std::min(seen_ns_, kDay) / 8 * (amps > 2 ? eighths_in_a_crowd_ : eighths_alone_);
    const Nanos long_run_ns = seen_ns_ / 32 * (amps > 2 ? eighths_alone_ : 1);
    gap_ns_ = std::max({least_gap_ns_, std::min(grown_ns, interval_ns_ / 4), long_run_ns});
    due_ns_ += gap_ns_;
  }

 private:
  Nanos due_ns_;
  Nanos from_ns_;
  Nanos interval_ns_;
  // A gap is so many eighths of the time seen. Many nodes each look less, which bounds the sightings.
  Nanos eighths_alone_;
  Nanos eighths_in_a_crowd_;
  Nanos least_gap_ns_;
  Nanos gap_ns_ = least_gap_ns_;
  Nanos seen_ns_ = 0;  // the saturated time that the looks so far stand for
  Nanos last_look_ns_ = -kNever;
};

}  // namespace ampflow::engine
