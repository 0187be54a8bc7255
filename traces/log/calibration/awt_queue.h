#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "traces/log/calibration/awt_load.h"

namespace ampflow::traces {

// Whether a workload's requests kept to the queue that the stated AWTs imply.
struct QueueEvidence {
  double met = 0;     // those that had several ahead of them
  double passed = 0;  // those of them that were served far sooner than that allows
  double held_s = 0;

  void add(const QueueEvidence& more) {
    met += more.met;
    passed += more.passed;
    held_s += more.held_s;
  }
};

struct QueueOutcome {
  double waited_s = 0;  // in the units of AwtLoad::excess_s
  std::vector<QueueEvidence> workloads;
};

// Sets the wait_s of the runs that met a queue, by replaying it with their ends known: when one ends, the
// next gets its AWT. So the AWTs are busy for as long as they were. `works_s` bounds how long each can have
// worked, which corrects the order where the model's is not the system's. With `may_idle`, its upper bounds
// count even against an AWT that seems free.
QueueOutcome find_awt_waits(std::span<Run> runs, const Timeline& timeline, const AwtLoad& load,
                            std::span<const Estimate> works_s, const LoggedSystem& system, bool may_idle);

}  // namespace ampflow::traces
