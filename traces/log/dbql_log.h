#pragma once
#include <memory>

#include "traces/log/tables.h"
#include "traces/table_trace.h"

namespace ampflow::traces {

// A trace made from exports of the tables in log_schemas(), given in any order.
std::unique_ptr<TableTrace> make_dbql_log();

}  // namespace ampflow::traces
