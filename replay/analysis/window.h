#pragma once
#include "core/time.h"

namespace ampflow::analysis {

// The part of a replay that is scored: the requests that arrive in it, and the AMPs during it.
struct Window {
  Nanos from_ns = 0;
  Nanos to_ns = kNever;

  [[nodiscard]] bool contains(Nanos at_ns) const { return at_ns >= from_ns && at_ns < to_ns; }
  [[nodiscard]] bool is_whole() const { return from_ns == 0 && to_ns == kNever; }
};

}  // namespace ampflow::analysis
