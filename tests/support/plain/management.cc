#include <algorithm>
#include <utility>

#include "tests/support/plain/simulator.h"

namespace ampflow::test {

std::set<int> PlainSimulator::throttles_of(int number) const {
  const Management& management = system_.management;
  const PlainRequest& request = requests_[number];
  std::set<int> throttles = {management.system_throttle,
                             management.workload_throttles[request.result.workload]};
  bool all_amp = false;
  for (const Step& step : request.steps) {
    throttles.insert(management.table_throttles[step.table]);
    const bool one_amp = step.kind == StepKind::kSingle || step.kind == StepKind::kDml;
    all_amp |= step.kind == StepKind::kRedistribute ||
               (!one_amp && std::ssize(amps_of({}, step, 0)) == system_.tables[step.table].amps);
  }
  std::erase_if(throttles, [&](int throttle) {
    return throttle == kNoThrottle || management.throttles[throttle].exempt[request.result.workload] ||
           (management.throttles[throttle].all_amp_only && !all_amp);
  });
  return throttles;
}

bool PlainSimulator::throttles_have_room(int number) const {
  return std::ranges::all_of(requests_[number].throttles, [&](int throttle) {
    return std::ranges::count_if(admitted_, [&](int other) {
             return requests_[other].throttles.contains(throttle);
           }) < regime_->throttle_limits[throttle];
  });
}

void PlainSimulator::meet_throttles(int number) {
  requests_[number].throttles = throttles_of(number);
  if (!throttles_have_room(number)) return throttled_.push_back(number);
  pass_throttles(number);
}

void PlainSimulator::pass_throttles(int number) {
  PlainRequest& request = requests_[number];
  admitted_.insert(number);
  request.result.delay_ns += now_ns_ - request.result.first_step_ns;
  request.result.first_step_ns = now_ns_;
  for (std::size_t index = 0; index < request.steps.size(); ++index) {
    Step& step = request.steps[index];
    if (!moved_tables_.contains(step.table)) continue;
    step.table = system_.tables[step.table].moves_to;
    request.routes[index] = router_.route_one(step, request.routes[index].row_hash);
  }
  send_steps(number);
}

void PlainSimulator::release_throttled() {
  for (const int number : std::vector(throttled_)) {
    if (!throttles_have_room(number)) continue;
    std::erase(throttled_, number);
    pass_throttles(number);
  }
}

void PlainSimulator::group_has_work(int number, int step) {
  const ShareClass group = requests_[number].step_rules[step].share_class;
  group_steps_[group].emplace(number, step);
  ++group_stirs_[group];
  if (!waking_or_active_.insert(group).second) return;
  at(now_ns_ + latency_ns_, kUnlocks, 0, 0, [this, group] { active_groups_[group] = true; });
}

void PlainSimulator::group_work_ended(int number, int step) {
  const ShareClass group = requests_[number].step_rules[step].share_class;
  if (group_steps_[group].erase({number, step}) == 0 || !group_steps_[group].empty()) return;
  at(now_ns_ + 61 * kSecond + latency_ns_, kUnlocks, 0, 0, [this, group, stirs = group_stirs_[group]] {
    if (group_stirs_[group] != stirs) return;
    active_groups_[group] = false;
    waking_or_active_.erase(group);
  });
}

}  // namespace ampflow::test
