#pragma once
#include "core/system.h"

namespace ampflow {

// Teradata's thresholds for the free memory of a node.
inline constexpr double kMemoryLowMb = 100;
inline constexpr double kMemoryCriticalMb = 40;

// With `awts` in use on all of the node's AMPs together. Below 0, it is the shortfall.
inline double free_memory_mb(const System& system, const NodeSpec& node, int awts) {
  return node.memory_mb - awts * system.awt_memory_mb;
}

}  // namespace ampflow
