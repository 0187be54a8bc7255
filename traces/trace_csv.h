#pragma once
#include <memory>

#include "traces/table_trace.h"

// The trace CSV: a row for each step.
namespace ampflow::traces {

Schema trace_csv_schema();
std::unique_ptr<TableTrace> make_trace_csv();

}  // namespace ampflow::traces
