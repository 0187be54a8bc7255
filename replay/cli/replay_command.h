#pragma once
#include <functional>
#include <memory>
#include <string>

#include "replay/cli/command.h"
#include "replay/cli/window_options.h"
#include "traces/trace.h"

namespace ampflow::cli {

using OpenTrace = std::function<std::unique_ptr<traces::Trace>(const traces::ReadProgress&)>;

// What `replay` and `demo` are asked, beyond the options that all commands know.
struct Questions {
  WindowOptions window;
  std::vector<std::string> goals;
};

void add_result_options(OptionList& list, Options& options, Questions& questions);

// All of `ampflow replay`, on a trace from anywhere.
Answer replay_and_report(const Options& options, const Questions& questions, const OpenTrace& open_trace);

}  // namespace ampflow::cli
