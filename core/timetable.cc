#include "core/timetable.h"

#include <algorithm>
#include <set>

namespace ampflow {
namespace {

constexpr int kWeekDays = 7;
constexpr Nanos kWeek = kWeekDays * kDay;
constexpr int kFirstWeekday = 3;  // 1970 began on a Thursday

bool is_open(const WindowSettings& window, Nanos in_week_ns) {
  const Nanos since_start_ns = (in_week_ns - window.from_ns + kWeek) % kWeek;
  const Nanos length_ns = window.until_ns - window.from_ns + (window.until_ns > window.from_ns ? 0 : kDay);
  return (window.days >> (since_start_ns / kDay) & 1) != 0 && since_start_ns % kDay < length_ns;
}

}  // namespace

Timetable::Timetable(std::span<const WindowSettings> windows, std::int64_t origin_day)
    : origin_in_week_ns_((origin_day + kFirstWeekday) % kWeekDays * kDay) {
  std::set<Nanos> edges = {0};
  for (const WindowSettings& window : windows) {
    for (Nanos day_ns = 0; day_ns < kWeek; day_ns += kDay)
      edges.insert({(day_ns + window.from_ns) % kWeek, (day_ns + window.until_ns) % kWeek});
  }
  for (const Nanos edge_ns : edges) {
    std::vector<bool> open(windows.size());
    for (std::size_t window = 0; window < windows.size(); ++window)
      open[window] = is_open(windows[window], edge_ns);
    const std::size_t regime = std::ranges::find(open_windows_, open) - open_windows_.begin();
    if (regime == open_windows_.size()) open_windows_.push_back(open);
    if (regime_from_.empty() || regime_from_.rbegin()->second != regime) regime_from_[edge_ns] = regime;
  }
}

Nanos Timetable::in_week(Nanos at_ns) const { return (origin_in_week_ns_ + at_ns) % kWeek; }

std::size_t Timetable::regime_at(Nanos at_ns) const {
  return std::prev(regime_from_.upper_bound(in_week(at_ns)))->second;
}

Nanos Timetable::change_after(Nanos at_ns) const {
  if (regime_from_.size() == 1) return kNever;
  const auto next = regime_from_.upper_bound(in_week(at_ns));
  return at_ns - in_week(at_ns) + (next == regime_from_.end() ? kWeek : next->first);
}

std::vector<Settings> Timetable::settings_by_regime(const Settings& settings) const {
  std::vector<Settings> by_regime;
  by_regime.reserve(open_windows_.size());
  for (const std::vector<bool>& open : open_windows_) {
    Settings& changed = by_regime.emplace_back(settings);
    changed.hashmap.site_map = {};  // megabytes that no window can change
    for (std::size_t window = 0; window < open.size(); ++window) {
      if (!open[window]) continue;
      for (const auto& change : settings.windows[window].changes) change(changed);
    }
  }
  return by_regime;
}

}  // namespace ampflow
