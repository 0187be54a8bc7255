#pragma once
#include <vector>

#include "core/settings.h"
#include "numa/topology.h"
#include "replay/analysis/diagnosis/diagnosis.h"
#include "replay/analysis/scorecard.h"
#include "replay/analysis/window.h"
#include "replay/engine/phases.h"
#include "traces/trace.h"

namespace ampflow::analysis {

struct ReplayOptions {
  Window window{};
  int threads = 0;     // at most; 0 for as many as pay
  bool pinned = true;  // to cores, which does not suit several replays at once
  bool diagnose = true;
  // Without them, the diagnosis of a saturated replay reads the trace again for its names. They are the same.
  bool with_labels = false;
  bool two_awts = false;  // gives each all-AMP task a receiver, for a log that does not show them
  // These are told only of what lies in the window.
  std::vector<Observer*> observers{};
  Observer* timeline = nullptr;  // may have periods cut, and gets the pieces
};

struct Replayed {
  TraceNames names;
  System system;
  std::int64_t origin_day = kDefaultOriginDay;
  Window window{};
  Score score{};
  Diagnosis diagnosis{};
  int threads_used = 1;
  engine::Phases phases{};
};

// Replays a settled trace. Several threads may do so at once if the trace allows it. The caller has to see to
// Trace::read_to_end(). Throws InputError.
Replayed replay_and_score(traces::Trace& trace, const Settings& settings, const numa::Topology& topology,
                          const ReplayOptions& options);

}  // namespace ampflow::analysis
