#pragma once
#include "traces/log/ordered_log.h"
#include "traces/log/rows/query_rows.h"
#include "traces/log/stream_jobs.h"

namespace ampflow::traces {

// Adds the requests of `rows` to `log` so that each piece of work counts once, and counts the rows left out.
// Returns the TPump jobs, whose numbers their packs now carry.
std::vector<LoggedStream> put_in_order(QueryRows& rows, OrderedLog& log);

}  // namespace ampflow::traces
