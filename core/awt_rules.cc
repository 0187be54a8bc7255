#include "core/awt_rules.h"

#include <algorithm>

namespace ampflow {

AwtRules::AwtRules(const Settings& settings) : total(settings.awt.total) {
  constexpr int kReserve = 3;
  constexpr int kReservedTypes = 8;  // 00 to 03 and 12 to 15
  constexpr int kKeptFromNewWork = 30;

  const int expedited = settings.awt.expedited_reserve;
  const int level2 = expedited > 0 ? settings.awt.expedited_level2 : 0;
  reserve = {kReserve, kReserve, kReserve, 0, expedited, expedited, level2};
  unassigned = total - kReservedTypes * kReserve - 2 * expedited - level2;

  const int stated = settings.awt.new_work_limit;
  const int new_work = stated > 0 ? stated : std::max(1, total - kKeptFromNewWork);
  limit = {new_work, total, total, total, new_work, total, total};
}

}  // namespace ampflow
