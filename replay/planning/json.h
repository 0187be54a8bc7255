#pragma once
#include <nlohmann/json_fwd.hpp>

namespace ampflow::planning {

// Planning works on results as JSON, the form in which they are stored and cross between machines.
using Json = nlohmann::ordered_json;

}  // namespace ampflow::planning
