#pragma once
#include "core/request.h"
#include "traces/name_numbers.h"
#include "traces/text/row.h"

// What one row of a trace CSV says of its step. These throw InputError.
namespace ampflow::traces {

// Whether it is of the kind `none`: the only row of a request that never reaches an AMP.
bool is_stepless(const Row& row);

// In place, since copying a step that has just been written stalls the processor.
void read_step(const Row& row, NameNumbers& numbers, Step& step);

}  // namespace ampflow::traces
