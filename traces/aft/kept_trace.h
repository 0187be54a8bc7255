#pragma once
#include <memory>

#include "traces/aft/frames.h"
#include "traces/trace.h"

namespace ampflow::traces::aft {

// Reads a settled trace to its end, into a binary trace in TMPDIR, so that what came through a pipe can be
// replayed many times, also at once. `witness` sees the bytes of that copy.
std::unique_ptr<Trace> keep(std::unique_ptr<Trace> trace, const ByteSink& witness);
// The same, for a trace that will outlive its copy.
std::unique_ptr<Trace> keep(Trace& trace);

}  // namespace ampflow::traces::aft
