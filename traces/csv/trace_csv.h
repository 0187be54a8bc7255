#pragma once
#include <memory>

#include "traces/table_trace.h"

// The trace CSV: a row for each step.
namespace ampflow::traces {

std::unique_ptr<TableTrace> make_trace_csv();

}  // namespace ampflow::traces
