#pragma once
#include <array>
#include <cstdint>

#include "core/settings.h"

namespace ampflow {

// The work types that are used, lowest first: Work04 by an AMP that catches up, the others by user work.
// A queue serves the highest first.
enum WorkType : std::uint8_t { kWork00, kWork01, kWork02, kWork04, kWork08, kWork09, kWork10, kWorkTypes };

// Teradata's number for each, out of sixteen.
inline constexpr std::array<int, kWorkTypes> kWorkTypeNumber = {0, 1, 2, 4, 8, 9, 10};
inline constexpr int kWorkTypeNumbers = 16;

// The type that stands in for Work00, 01 or 02 in a workload.
constexpr WorkType work_type(WorkType ordinary, bool expedited) {
  return expedited ? static_cast<WorkType>(ordinary + kWork08) : ordinary;
}

// How one AMP's AWTs are divided. A message gets one if its type is under its limit, and either under its
// reserve or the unassigned pool has one left.
struct AwtRules {
  explicit AwtRules(const Settings& settings);

  int total;
  int unassigned;
  std::array<int, kWorkTypes> reserve;
  std::array<int, kWorkTypes> limit;
};

}  // namespace ampflow
