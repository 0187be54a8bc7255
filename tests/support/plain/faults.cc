#include <algorithm>
#include <utility>

#include "core/limits.h"
#include "hashmap/row_hash.h"
#include "tests/support/plain/simulator.h"

namespace ampflow::test {

void PlainSimulator::change_conditions() {
  health_ = outages_.health_at(now_ns_);
  regime_ = &system_.management.regime_at(now_ns_);
  std::vector<Stop>& stops = recording_.outcome.stops;
  const bool stays_stopped = health_.cluster_down || outages_.is_restarting_at(now_ns_);
  if (!stopped_ && (stays_stopped || outages_.restart_begins_at(now_ns_))) {
    for (int number = 0; number < std::ssize(requests_); ++number) {
      if (requests_[number].unanswered > 0) held_.insert(number);
    }
    abort(held_);
    stops.push_back({health_.cluster_down ? Stop::Cause::kClusterDown : Stop::Cause::kRestart, now_ns_,
                     kNever, held_.size()});
  }
  if (!stays_stopped && !stops.empty()) stops.back().until_ns = std::min(stops.back().until_ns, now_ns_);
  stopped_ = stays_stopped;
  for (const int number :
       stopped_&& now_ns_ < outages_.lost_from_ns() ? std::set<int>() : std::exchange(held_, {})) {
    requests_[number].result.waits.outage_ns += now_ns_ - requests_[number].steps_sent_ns;
    send_steps(number);
  }
  for (int amp = 0; amp < system_.amps; ++amp) {
    if (!health_.amp_down[amp] && missed_writes_.contains(amp)) catch_up(amp);
  }
  release_throttled();
  start_delayed_loads();
  const Nanos next_ns =
      std::min(outages_.change_after(now_ns_), system_.management.timetable.change_after(now_ns_));
  at(next_ns, kChanges, 0, 0, [this] { change_conditions(); });
}

void PlainSimulator::hold(int number) {
  requests_[number].steps_sent_ns = now_ns_;
  if (now_ns_ < outages_.lost_from_ns()) {
    held_.insert(number);
    return;
  }
  at(now_ns_, kAtPe, number, 0, [this, number] {
    PlainRequest& request = requests_[number];
    request.result.status = Status::kFailed;
    request.next_step = request.steps.size();
    if (running_loads_.contains(number)) load_phase_ended(number);
    end_request(number);
  });
}

void PlainSimulator::catch_up(int amp) {
  const auto [demand_ns, cpu_ppm_ns] = missed_writes_.extract(amp).mapped();
  PlainRequest& request = requests_.emplace_back();
  request.catches_up = true;
  request.result.position = limits::kRequests + catch_ups_begun_++;
  request.result.start_ns = now_ns_;
  request.steps = {{.each_ns = demand_ns,
                    .cpu_ppm = static_cast<std::uint32_t>(demand_ns > 0 ? cpu_ppm_ns / demand_ns : 0),
                    .kind = StepKind::kSingle}};
  request.routes = {{.amp = static_cast<std::uint16_t>(amp)}};
  ++unfinished_;
  send_steps(static_cast<int>(requests_.size()) - 1);
}

bool PlainSimulator::catch_up_to_come() const {
  if (missed_writes_.empty() || outages_.lost_from_ns() != kNever) return false;
  const std::vector<bool> down_for_good = outages_.health_at(kNever - 1).amp_down;
  return std::ranges::any_of(missed_writes_, [&](const auto& entry) { return !down_for_good[entry.first]; });
}

// The tasks that the message would start now.
std::vector<PlainTask> PlainSimulator::tasks_of(const PlainMessage& message) const {
  const PlainRequest& request = requests_[message.request];
  const Step& step = request.steps[message.step];
  std::map<int, PlainTask> by_amp;
  for (const PlainTask& task : message.addressed) {
    if (!health_.amp_down[task.amp]) by_amp[task.amp] = task;
  }
  for (PlainTask task : message.addressed) {
    if (!health_.amp_down[task.amp]) continue;
    if (message.addressed.size() == 1) {
      auto row = static_cast<std::uint32_t>(request.result.position);
      if (step.by_key) row = hashmap::bucket_of(request.routes[message.step].row_hash, system_.bucket_bits);
      task.amp = outages_.clusters().fallback_amp(task.amp, step.kind == StepKind::kLock ? 0 : row);
      by_amp[task.amp] = task;
      continue;
    }
    const auto cluster = outages_.clusters().cluster_of(task.amp);
    for (const int member : cluster) {
      if (member == task.amp) continue;
      PlainTask idle = task;
      idle.amp = member;
      idle.base_ns = idle.hot_ns = 0;
      idle.ns_per_row = 0;
      by_amp.try_emplace(member, idle).first->second.base_ns += task.demand_ns() / (std::ssize(cluster) - 1);
    }
  }
  std::vector<PlainTask> tasks;
  for (auto [amp, task] : by_amp) {
    task.node = health_.node_of_amp[amp];
    task.amps_on_node =
        static_cast<std::uint32_t>(std::ranges::count_if(by_amp, [&, node = task.node](const auto& other) {
          return health_.node_of_amp[other.first] == node;
        }));
    task.run_at(system_.nodes[task.node].cpu_speed);
    tasks.push_back(task);
  }
  return tasks;
}

void PlainSimulator::count_missed_writes(const PlainMessage& message) {
  const Step& step = requests_[message.request].steps[message.step];
  const bool loads = is_load_phase(step.kind) && !is_export(step.kind) && message.kind != Kind::kReceivers;
  for (const PlainTask& task : message.addressed) {
    if (!health_.amp_down[task.amp] || (step.kind != StepKind::kDml && !loads)) continue;
    missed_writes_[task.amp].first += task.demand_ns();
    missed_writes_[task.amp].second += WideNanos{task.demand_ns()} * step.cpu_ppm;
  }
}

}  // namespace ampflow::test
