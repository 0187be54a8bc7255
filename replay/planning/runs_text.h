#pragma once
#include <string>

#include "replay/planning/json.h"

namespace ampflow::planning {

// A table of the runs of a sweep or a sizing, and then why any was refused or met no goal.
std::string runs_text(const Json& runs);

}  // namespace ampflow::planning
