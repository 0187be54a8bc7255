#include "replay/engine/throttles.h"

#include <algorithm>
#include <numeric>

namespace ampflow::engine {

void Throttles::list_throttles(const ActiveRequest& request) {
  const Management& management = system_.management;
  const bool all_amp = std::ranges::any_of(request.steps, [&](const RoutedStep& routed) {
    return is_all_amp(routed.step, system_.tables[routed.step.table].amps);
  });
  met_.clear();
  const auto meet = [&](int throttle) {
    if (throttle == kNoThrottle || std::ranges::count(met_, throttle) > 0) return;
    const ThrottleRules& rules = management.throttles[throttle];
    if (!rules.exempt[request.result.workload] && (all_amp || !rules.all_amp_only)) met_.push_back(throttle);
  };
  meet(management.system_throttle);
  meet(management.workload_throttles[request.result.workload]);
  for (const RoutedStep& routed : request.steps) meet(management.table_throttles[routed.step.table]);
  std::ranges::sort(met_);
}

bool Throttles::has_room(const Line& line) const {
  return std::ranges::all_of(line.throttles,
                             [&](int throttle) { return running_[throttle] < limits_[throttle]; });
}

bool Throttles::try_start(Slot slot, ActiveRequest& request) {
  list_throttles(request);
  if (met_.empty()) return true;
  const auto [number, is_new] = line_numbers_.try_emplace(met_, static_cast<Slot>(lines_.size()));
  if (is_new) lines_.push_back({met_});
  request.throttle_line = number->second;
  Line& line = lines_[number->second];
  if (has_room(line)) {
    for (const int throttle : line.throttles) ++running_[throttle];
    return true;
  }
  line.delayed.push_back({tickets_++, slot});
  if (line.delayed.size() == 1) list_first(number->second, true);
  return false;
}

void Throttles::list_first(Slot line, bool listed) {
  const std::pair first(lines_[line].delayed.front().ticket, line);
  for (const int throttle : lines_[line].throttles) {
    if (listed) {
      waiting_lines_[throttle].insert(first);
    } else {
      waiting_lines_[throttle].erase(first);
    }
  }
}

void Throttles::end(const ActiveRequest& request) {
  for (const int throttle : lines_[request.throttle_line].throttles) {
    if (running_[throttle]-- == limits_[throttle]) eased_.push_back(throttle);
  }
}

void Throttles::set_limits(std::span<const int> limits) {
  limits_ = limits;
  eased_.resize(limits.size());
  std::iota(eased_.begin(), eased_.end(), 0);
}

Slot Throttles::start_delayed() {
  constexpr std::pair<std::uint64_t, Slot> kNone(~std::uint64_t{0}, kNoSlot);
  std::pair first = kNone;
  std::erase_if(eased_, [&](int throttle) {
    if (running_[throttle] >= limits_[throttle]) return true;
    const auto& lines = waiting_lines_[throttle];
    const auto found =
        std::ranges::find_if(lines, [&](const auto& one) { return has_room(lines_[one.second]); });
    if (found != lines.end()) first = std::min(first, *found);
    return found == lines.end();
  });
  if (first == kNone) return kNoSlot;

  Line& line = lines_[first.second];
  for (const int throttle : line.throttles) ++running_[throttle];
  const Slot request = line.delayed.front().request;
  list_first(first.second, false);
  line.delayed.pop_front();
  if (!line.delayed.empty()) list_first(first.second, true);
  return request;
}

}  // namespace ampflow::engine
