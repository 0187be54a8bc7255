#pragma once
#include <functional>
#include <memory>
#include <string>

#include "replay/cli/command.h"
#include "traces/trace.h"

namespace ampflow::cli {

using OpenTrace = std::function<std::unique_ptr<traces::Trace>(const traces::ReadProgress&)>;

void add_result_options(OptionList& list, Options& options);

// All of `ampflow replay`, on a trace from anywhere. Returns what goes to standard output.
std::string replay_and_report(const Options& options, const OpenTrace& open_trace);

}  // namespace ampflow::cli
