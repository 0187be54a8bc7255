#pragma once
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "core/settings.h"
#include "core/time.h"

namespace ampflow {

// Which windows are open at each time of the week. Each set of them that occurs is a regime.
class Timetable {
 public:
  Timetable(std::span<const WindowSettings> windows, std::int64_t origin_day);

  [[nodiscard]] std::size_t regime_at(Nanos at_ns) const;
  // kNever if there is only one regime.
  [[nodiscard]] Nanos change_after(Nanos at_ns) const;
  // `settings` with the changes of each regime's windows, a later window over an earlier one.
  [[nodiscard]] std::vector<Settings> settings_by_regime(const Settings& settings) const;

 private:
  [[nodiscard]] Nanos in_week(Nanos at_ns) const;

  Nanos origin_in_week_ns_;
  std::vector<std::vector<bool>> open_windows_;  // by regime
  std::map<Nanos, std::size_t> regime_from_;     // by time since Monday began
};

}  // namespace ampflow
