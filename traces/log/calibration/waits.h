#pragma once
#include <span>

#include "traces/log/calibration/awt_queue.h"
#include "traces/log/calibration/quiet_times.h"

// Takes out of the runs of one stretch of a log the waits that a replay will put back.
namespace ampflow::traces {

// Sets `quiet` in the runs that the stretch owns.
void mark_quiet_runs(Stretch& stretch, const LoggedSystem& system);

struct Congestion {
  double cores_peak = 0;
  double awts_peak = 0;  // as a share of the limits
  double excess_s = 0;   // as in AwtLoad
  QueueOutcome queue;

  void add(const Congestion& more);
};

// Sets each run's wait_s, cpu_share and shape.
Congestion take_out_waits(Stretch& stretch, const LoggedSystem& system, const QuietTimes& quiet);

}  // namespace ampflow::traces
