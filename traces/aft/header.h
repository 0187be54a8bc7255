#pragma once
#include "traces/aft/column_reader.h"
#include "traces/aft/column_writer.h"

// The first frame of a binary trace: all that a replay must know before the first request.
namespace ampflow::traces::aft {

void add_header(const TraceNames& names, const TraceFacts& facts, ColumnWriter& columns);
void read_header(ColumnReader& columns, TraceNames& names, TraceFacts& facts);

}  // namespace ampflow::traces::aft
