#pragma once
#include <span>

#include "core/request.h"
#include "core/results.h"
#include "core/system.h"
#include "numa/topology.h"
#include "replay/engine/phases.h"

namespace ampflow::engine {

// How to use the host. None of it changes a result.
struct HostOptions {
  int threads = 0;               // at most; 0 chooses from the cores and the AMPs
  bool pinned = true;            // to NUMA nodes, which replays that run side by side would all choose alike
  bool always_parallel = false;  // hand every round to the workers, even where that is slower
};

struct Run {
  Outcome outcome;
  int threads_used = 1;
  Phases phases{};
};

// Replays the trace, and tells `observers` of each request and period as it ends.
Run replay(const System& system, RequestSource& trace, std::span<Observer* const> observers,
           const numa::Topology& topology, const HostOptions& options);

}  // namespace ampflow::engine
