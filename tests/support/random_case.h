#pragma once
#include <cstdint>

#include "tests/support/memory_trace.h"

namespace ampflow::test {

// A system and a trace from one seed: calm or overloaded, with many ties or none, on nodes small or wide.
Case random_case(std::uint64_t seed);
// A burst of long and very short steps on a few AMPs with open gates, in transactions that deadlock.
Case long_queue_case(std::uint64_t seed);

}  // namespace ampflow::test
