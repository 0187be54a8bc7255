#include <algorithm>
#include <utility>

#include "tests/support/plain/simulator.h"

namespace ampflow::test {

void PlainSimulator::send_step(int number, int step_index) {
  const Step& step = requests_[number].steps[step_index];
  const TableRules& table = system_.tables[step.table];
  PlainMessage message{.request = number, .step = step_index};
  PlainRequest& request = requests_[number];
  request.step_rules[step_index] = request.catches_up ? WorkloadRules{.priority = Priority::kLow}
                                                      : regime_->workloads[request.result.workload];
  group_has_work(number, step_index);
  if (step.kind == StepKind::kFastexportSend) {
    const int named_amp = requests_[number].routes[step_index].amp;
    for (const int amp : amps_of(message, step, named_amp)) message.tasks.push_back({.amp = amp});
    set_demands(message.tasks, step, named_amp);
    for (PlainTask& task : message.tasks) task.run_at(system_.nodes[0].cpu_speed);
    return reply(number, step_index,
                 now_ns_ + std::ranges::max(message.tasks, {}, &PlainTask::demand_ns).demand_ns());
  }
  message.receivers_to_follow = step.kind == StepKind::kRedistribute ? 1 : std::max(0, load_awts(step) - 1);
  message.unreleased_receivers = message.receivers_to_follow;
  if (message.receivers_to_follow > 0) message.kind = Kind::kSenders;
  if (step.kind == StepKind::kDml && table.fallback && table.amps > 1) message.kind = Kind::kPrimary;
  if (step.kind == StepKind::kLock && step.lock != LockMode::kAccess) message.kind = Kind::kProxyLock;
  send(message, now_ns_);
}

std::vector<int> PlainSimulator::amps_of(const PlainMessage& message, const Step& step, int named_amp) const {
  const bool everywhere = message.kind == Kind::kReceivers && step.kind == StepKind::kRedistribute;
  const int map_amps = everywhere ? system_.amps : system_.tables[step.table].amps;
  const bool may_be_group =
      step.kind == StepKind::kGroup || step.kind == StepKind::kEnd || step.kind == StepKind::kRedistribute;
  int count = may_be_group && !everywhere && step.amps > 0 ? step.amps : map_amps;
  if (step.kind == StepKind::kSingle || step.kind == StepKind::kDml || message.kind == Kind::kProxyLock)
    count = 1;
  std::vector<int> amps(std::min(count, map_amps));
  for (int& amp : amps) amp = named_amp++ % map_amps;
  std::ranges::sort(amps);
  return amps;
}

void PlainSimulator::set_demands(std::vector<PlainTask>& tasks, Step step, int hot_amp) const {
  const std::vector<double>& amp_rows = system_.tables[step.table].amp_rows;
  const Nanos count = std::ssize(tasks);
  double rows = 0;
  for (const PlainTask& task : tasks) rows += amp_rows.empty() || count == 1 ? 0 : amp_rows[task.amp];
  constexpr double kFastestKbPerS = 1 << 25;
  const std::array data_kb = {0.0, step.io_mb * 1024.0, step.bynet_mb * 1024.0};
  double all_ns = summed_demand_ns(step, static_cast<int>(count));
  for (const Resource resource : {kDisk, kBynet}) {
    const double least_ns = data_kb[resource] / kFastestKbPerS * 1e9;
    const Nanos more_ns = system_.limited[resource] && least_ns > all_ns
                              ? round_nanos((least_ns - all_ns) / static_cast<double>(count)) + 1
                              : 0;
    step.each_ns += more_ns;
    all_ns += static_cast<double>(more_ns * count);
  }
  for (PlainTask& task : tasks) {
    task.base_ns = step.each_ns + (rows > 0 ? 0 : (step.total_ns + count / 2) / count);
    task.hot_ns = task.amp == hot_amp ? step.hot_ns : 0;
    task.ns_per_row = rows > 0 ? static_cast<double>(step.total_ns) / rows : 0;
    task.rows = rows > 0 ? amp_rows[task.amp] : 0;
    task.wants = {step.cpu_ppm};
    for (const Resource resource : {kDisk, kBynet})
      task.wants[resource] = static_cast<std::uint32_t>(
          round_nanos(std::min(data_kb[resource] * 1e9 / std::max(all_ns, 1.0), kFastestKbPerS)));
  }
}

int PlainSimulator::send(PlainMessage draft, Nanos sent_ns) {
  const int id = static_cast<int>(messages_.size());
  PlainMessage& message = messages_.emplace_back(std::move(draft));
  const PlainRequest& request = requests_[message.request];
  const Step& step = request.steps[message.step];
  const hashmap::Route route = request.routes[message.step];
  const int named_amp =
      message.kind == Kind::kCopy || message.kind == Kind::kProxyLock ? route.other_amp : route.amp;
  const WorkloadRules& workload = request.step_rules.at(message.step);
  WorkType type = step.kind == StepKind::kEnd ? kWork02 : kWork00;
  if (message.kind == Kind::kCopy ||
      (message.kind == Kind::kReceivers && step.kind != StepKind::kMultiloadApply))
    type = kWork01;

  type = request.catches_up ? kWork04 : work_type(type, workload.expedited);
  for (const int amp : amps_of(message, step, named_amp))
    message.addressed.push_back({.message = id, .amp = amp, .type = type, .rules = workload});
  if (message.kind != Kind::kReceivers && message.kind != Kind::kProxyLock)
    set_demands(message.addressed, step, named_amp);
  message.first_try_ns = sent_ns + latency_ns_;
  at(message.first_try_ns, kAtGates, message.request, message.step, [this, id] { try_gates(id); });
  return id;
}

void PlainSimulator::send_again(int id, Nanos wait_ns) {
  ++recording_.outcome.retries;
  at(now_ns_ + wait_ns + latency_ns_, kAtGates, messages_[id].request, messages_[id].step,
     [this, id] { try_gates(id); });
}

void PlainSimulator::try_gates(int id) {
  PlainMessage& message = messages_[id];
  message.tasks = tasks_of(message);
  const FlowRules& flow = system_.flow;
  if (std::ranges::any_of(message.tasks,
                          [&](const PlainTask& task) { return amps_.gate_closed(task.amp, task.type); })) {
    if (message.last_wait_ns < flow.longest_wait_ns) {
      message.last_wait_ns = std::clamp(2 * message.last_wait_ns, flow.first_wait_ns, flow.longest_wait_ns);
      return send_again(id, message.last_wait_ns);
    }
    if (message.line == nullptr) {
      message.line =
          &lines_[{message.tasks[0].type, message.addressed.size() > 1 ? -1 : message.tasks[0].amp}];
      message.line->push_back(id);
    }
    if (message.line->front() == id) send_again(id, flow.first_wait_ns);
    return;
  }
  if (std::deque<int>* line = std::exchange(message.line, nullptr)) {
    line->pop_front();
    if (!line->empty()) send_again(line->front(), 0);
  }
  count_missed_writes(message);
  message.accepted_ns = now_ns_;
  for (const PlainTask& draft : message.tasks) {
    PlainTask& task = amps_.tasks.emplace_back(draft);
    if (amps_.offer(task)) got_awt(task);
  }
  if (message.kind != Kind::kReceivers) return;
  messages_[message.first].receivers_accepted_ns = now_ns_;
  if (message.receivers_to_follow == 0) return;
  send({Kind::kReceivers, message.request, message.step, message.first, message.receivers_to_follow - 1},
       now_ns_);
}

void PlainSimulator::got_awt(PlainTask& task) {
  PlainMessage& message = messages_[task.message];
  message.last_awt_ns = task.start_ns = now_ns_;
  const StepKind kind = requests_[message.request].steps[message.step].kind;
  if (kind == StepKind::kLock || (kind == StepKind::kDml && message.kind != Kind::kCopy))
    return ask_for_lock(task);
  begin(task);
}

void PlainSimulator::begin(PlainTask& task) {
  PlainMessage& message = messages_[task.message];
  message.last_begin_ns = now_ns_;
  task.state = message.kind == Kind::kReceivers ? State::kIdle : State::kRunning;
  task.left = static_cast<__int128>(task.demand_ns()) * kFullSpeed;
  if (message.kind == Kind::kReceivers) task.release_ns = messages_[message.first].release_ns;
  if (++message.started == message.tasks.size() && message.kind == Kind::kSenders) {
    send({Kind::kReceivers, message.request, message.step, task.message, message.receivers_to_follow - 1},
         now_ns_);
  }
}

void PlainSimulator::finish_tasks() {
  std::set<int> freed_amps;
  amps_.tasks.remove_if([&](PlainTask& task) {
    const bool worked = task.state == State::kRunning && task.left <= 0;
    PlainMessage& message = messages_[task.message];
    if (worked && message.kind == Kind::kPrimary) {
      task.state = State::kIdle;
      send({Kind::kCopy, message.request, message.step, task.message}, now_ns_);
      return false;
    }
    if (!worked && (task.state != State::kIdle || task.release_ns > now_ns_)) return false;
    freed_amps.insert(task.amp);
    amps_.give_back(task);
    count_hold(task, true);
    task_released(message);
    return true;
  });
  for (const int amp : freed_amps) {
    while (PlainTask* task = amps_.next_from_queue(amp)) got_awt(*task);
  }
}

void PlainSimulator::count_hold(const PlainTask& task, bool worked) {
  PlainRequest& request = requests_[messages_[task.message].request];
  const Nanos held_ns = now_ns_ - task.start_ns;
  request.result.holds.add({held_ns, held_ns, held_ns, 1, task.amp});
  request.held_and_cpu_ns[task.amp].first += held_ns;
  if (worked)
    request.held_and_cpu_ns[task.amp].second +=
        static_cast<Nanos>(WideNanos{task.demand_ns()} * task.wants[kCpu] / kWholeCorePpm);
}

void PlainSimulator::task_released(PlainMessage& message) {
  if (++message.released < message.tasks.size()) return;
  const Step& step = requests_[message.request].steps[message.step];
  Waits& waits = requests_[message.request].step_waits[message.step];
  const Nanos heard_ns = now_ns_ + latency_ns_;
  if (message.kind == Kind::kReceivers) {
    PlainMessage& senders = messages_[message.first];
    if (--senders.unreleased_receivers > 0) return;
    waits.flow_control_ns += std::max<Nanos>(0, senders.receivers_accepted_ns - senders.release_ns);
    waits.awt_ns += now_ns_ - std::max(senders.receivers_accepted_ns, senders.release_ns);
    return reply(message.request, message.step, heard_ns);
  }
  waits.flow_control_ns += message.accepted_ns - message.first_try_ns;
  waits.awt_ns += message.last_awt_ns - message.accepted_ns;
  waits.lock_ns += message.last_begin_ns - message.last_awt_ns + (step.lock_wait ? step.each_ns : 0);
  if (message.kind == Kind::kProxyLock) {
    send({Kind::kPlain, message.request, message.step}, heard_ns);
  } else if (message.kind == Kind::kSenders || message.kind == Kind::kCopy) {
    message.release_ns = heard_ns;
    for (PlainTask& other : amps_.tasks) {
      const PlainMessage& its = messages_[other.message];
      if (its.request == message.request && its.step == message.step && &its != &message)
        other.release_ns = heard_ns;
    }
  } else {
    const double merged_rows = step.kind == StepKind::kMerge ? static_cast<double>(step.rows) : 0;
    reply(message.request, message.step, heard_ns + round_nanos(merged_rows * system_.merge_ns_per_row));
  }
}

}  // namespace ampflow::test
