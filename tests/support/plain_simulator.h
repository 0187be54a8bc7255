#pragma once
#include "tests/support/memory_trace.h"

namespace ampflow::test {

// The model of docs/model.md, written for reading: a record for each AMP task, one clock, no look-ahead, no
// cohorts, no SIMD. With the engine it shares the settings, the hash map, and the function from wants to
// speeds.
Recording simulate_plainly(const Case& given);

}  // namespace ampflow::test
