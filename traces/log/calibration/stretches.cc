#include "traces/log/calibration/stretches.h"

#include <algorithm>

#include "traces/log/calibration/timing.h"

namespace ampflow::traces {
namespace {

using Role = LoggedRequest::Role;

// The AWTs of a step whose kind settles them, or else 0.
int awts_by_kind(const LoggedWork& work) {
  using enum StepKind;
  if (work.kind == kFastloadLoad) return 3;
  if (work.kind == kRedistribute || work.kind == kMultiloadAcquire || work.kind == kFastexportSelect)
    return 2;
  return work.kind == kAll ? 0 : work.target_tables;
}

void set_awts(const LoggedRequest& request, const LoggedWork& work, const Timing& timing,
              const LoggedSystem& system, Run& run) {
  const int by_kind = awts_by_kind(work);
  const bool whole_request = request.logged_steps == 0 && !run.scattered;
  run.least_working_awts = std::max<float>(timing.parallel, whole_request ? request.parallel_steps : 1);
  run.least_awts = std::max<float>(run.least_working_awts, by_kind);
  if (by_kind > 0 || run.scattered || request.role == Role::kOverhead) return;
  if (work.awt_s > 0) {
    run.awt_s = std::max(work.awt_s - to_seconds(timing.lock_ns), 1e-6);
  } else if (timing.amps == system.all_amps) {
    run.least_awts = std::max(run.least_awts, static_cast<float>(system.awts_per_request));
  }
}

Run run_of(const LogEntry& entry, const LoggedWork& work, bool locked, const LoggedSystem& system) {
  constexpr int kQueuedStepsMax = 16;  // more cost time and change little
  constexpr unsigned kSenders = 64;
  const LoggedRequest& request = entry.request;
  const Timing timing(request, work, locked, system);
  const WorkloadRules& rules = system.workloads[request.workload];
  Run run;
  run.scattered = request.role == Role::kPack;
  run.stream = run.scattered ? request.number : 0;
  run.background = request.is_background();
  // A lock holds one AWT, so it is as good as the rest of a run only on a single AMP.
  run.lock_s = timing.amps == 1 ? to_seconds(timing.lock_ns) : 0;
  run.from_s = to_seconds(work.from_ns + timing.lock_ns - system.origin_ns) - run.lock_s;
  run.to_s = run.from_s + run.lock_s + to_seconds(timing.held_ns);
  run.cpu_s = to_seconds(work.cpu_ns);
  run.busiest_cpu_s = to_seconds(timing.busiest_cpu_ns);
  run.amps = static_cast<std::uint16_t>(timing.amps);
  if (!run.scattered) run.busiest_amp = work.busiest_amp;
  run.workload = request.workload;
  run.steps = static_cast<std::uint8_t>(std::min(timing.serial, kQueuedStepsMax));
  run.steps_known = request.steps > 0 || request.logged_steps > 0;
  run.never_queues = work.kind == StepKind::kEnd || request.role == Role::kOverhead;
  run.priority = rules.priority;
  run.expedited = rules.expedited;
  set_awts(request, work, timing, system, run);

  // Where there are no workloads, users and applications tell requests apart.
  const unsigned group = system.workloads_logged ? request.first_workload : request.sender % kSenders;
  const unsigned breadth =
      run.scattered ? 3 : (timing.amps > 1 ? 1U : 0U) + (timing.amps == system.all_amps ? 1 : 0);
  run.likeness = group << 8 | static_cast<unsigned>(work.kind) << 4 |
                 (request.role == Role::kOverhead ? 8 : 0) | (request.logged_steps > 0 ? 4 : 0) | breadth;
  return run;
}

}  // namespace

bool Stretches::next(Stretch& stretch) {
  if (ended_) return false;
  held_.own_from_s = held_.own_to_s;
  held_.seen_from_s = next_seen_from_s_;
  held_.own_end += own_runs_;
  std::erase_if(held_.runs, [&](const Run& run) { return run.to_s < held_.seen_from_s; });
  LogEntry entry;
  while (read_ < held_.own_end + margin_runs_ && !(ended_ = !entries_.next(entry))) {
    held_.seen_to_s = to_seconds(entry.request.start_ns - system_.origin_ns);
    if (read_ + margin_runs_ <= held_.own_end) next_seen_from_s_ = held_.seen_to_s;
    if (read_ <= held_.own_end) held_.own_to_s = held_.seen_to_s;
    add(entry);
  }
  if (ended_) {
    held_.own_to_s = held_.seen_to_s = kForever;
    held_.own_end = read_;
  }
  stretch.runs.reserve(held_.runs.capacity());  // or each longer stretch would need fresh memory
  stretch = held_;
  return true;
}

void Stretches::add(const LogEntry& entry) {
  const double start_s = held_.seen_to_s;
  const std::size_t locked = locked_work(entry);
  const std::span<const LoggedWork> works = entry.works();
  for (std::size_t index = 0; index < works.size(); ++index) {
    Run& run = held_.runs.emplace_back(run_of(entry, works[index], index == locked, system_));
    run.position = read_++;
    // A step may be stamped a moment before its request, by another node's clock.
    if (run.from_s >= start_s) continue;
    run.to_s = start_s + run.length_s();
    run.from_s = start_s;
  }
}

}  // namespace ampflow::traces
