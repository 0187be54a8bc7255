#pragma once
#include <vector>

#include "replay/engine/step_traffic.h"

namespace ampflow::engine {

struct Deadlock {
  Slot youngest;
  Slot oldest;
};

// One for each group of requests that wait for one another, through locks or through AWTs. The nodes must
// have run up to and at the present instant.
std::vector<Deadlock> find_deadlocks(const System& system, const ActiveRequests& requests,
                                     const StepTraffic& traffic, const Bynet& bynet, const Crew& crew);

}  // namespace ampflow::engine
