#pragma once
#include "replay/planning/size_range.h"
#include "replay/planning/what_if.h"

namespace ampflow::planning {

// Searches for the best value that meets the goals: {runs, answer, at_edge, conclusion}. `answer` is null if
// there is none. Up to `lanes` values are replayed at once, which changes nothing that is returned.
Json find_size(const SizeRange& range, const Replayer& replay, std::size_t lanes);

}  // namespace ampflow::planning
