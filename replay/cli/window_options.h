#pragma once
#include <string>

#include "replay/analysis/window.h"
#include "replay/cli/command.h"
#include "traces/trace.h"

namespace ampflow::cli {

// As given; empty if not.
struct WindowOptions {
  std::string from;
  std::string to;
};

void add_window_options(OptionList& list, WindowOptions& options);

// On the clock of a settled trace. Throws InputError.
analysis::Window window_of(const WindowOptions& options, const traces::TraceFacts& facts);

}  // namespace ampflow::cli
