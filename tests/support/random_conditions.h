#pragma once
#include "tests/support/dice.h"
#include "tests/support/memory_trace.h"

namespace ampflow::test {

void add_node_group(Dice& dice, Settings& settings);
// Some of throttles, schedulers, windows, bandwidth limits, a table's move and faults, or none.
void add_conditions(Dice& dice, Case& made, Nanos scale_ns);

}  // namespace ampflow::test
