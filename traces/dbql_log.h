#pragma once
#include <memory>

#include "traces/table_trace.h"

// An export of the DBQL request log, DBC.DBQLogTbl or DBC.QryLogV: a row for each request.
namespace ampflow::traces {

Schema dbql_schema();
std::unique_ptr<TableTrace> make_dbql_log();

}  // namespace ampflow::traces
