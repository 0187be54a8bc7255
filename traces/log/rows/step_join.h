#pragma once
#include "traces/log/rows/query_rows.h"

namespace ampflow::traces {

// Gives each request in `by_id` the steps in `steps` that have its QueryID and lie within its time, and adds
// it to `by_start`. Both inputs are sorted by id_key(), so one request's steps are in memory at a time.
void join_steps(const RecordSorter& by_id, const RecordSorter& steps, RecordSorter& by_start,
                RowCounts& counts);

}  // namespace ampflow::traces
