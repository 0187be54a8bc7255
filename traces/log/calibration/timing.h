#pragma once
#include <cstddef>

#include "traces/log/calibration/run.h"

namespace ampflow::traces {

inline constexpr Nanos kStepFloorNs = kMillisecond;  // the part of a step that more AMPs do not shrink

// How the logged time of one of an entry's works divides, before any wait for AWTs or CPU is taken out.
struct Timing {
  // `locked` says that the request's LockDelay falls in this work.
  Timing(const LoggedRequest& request, const LoggedWork& work, bool locked, const LoggedSystem& system);

  int amps;
  int serial = 1;    // steps, one after another
  int parallel = 1;  // tasks that an AMP must have had at once, to use its CPU in the time
  Nanos lock_ns = 0;
  Nanos busiest_cpu_ns = 0;
  Nanos held_ns = 0;  // the rest, less its messages
};

// The index of the work that waited for a lock, if any did: the one with the most time to spare.
std::size_t locked_work(const LogEntry& entry);

}  // namespace ampflow::traces
