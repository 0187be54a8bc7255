#pragma once
#include <functional>
#include <memory>
#include <string>

#include "replay/cli/options.h"
#include "traces/trace.h"

namespace ampflow::cli {

using OpenTrace = std::function<std::unique_ptr<traces::Trace>(const traces::ReadProgress&)>;

// All of `ampflow replay`, on a trace from anywhere. Returns what goes to standard output.
std::string replay_and_report(const Options& options, const OpenTrace& open_trace);

}  // namespace ampflow::cli
