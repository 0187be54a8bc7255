#include "traces/log/calibration.h"

#include <algorithm>
#include <deque>

#include "traces/log/timing.h"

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

// Cuts a log into stretches of runs, each with a margin of the runs before and after it.
class Stretches {
 public:
  Stretches(const OrderedLog& log, const Background& background, const LoggedSystem& system,
            std::size_t own_runs)
      : entries_(log, background), system_(system), own_runs_(own_runs), margin_runs_(own_runs / 8) {}

  // The runs are fresh in each stretch, to be changed at will.
  bool next(Stretch& stretch) {
    if (ended_) return false;
    own_from_s_ = own_to_s_;
    stretch.seen_from_s = next_seen_from_s_;
    std::erase_if(held_, [&](const Run& run) { return run.to_s < stretch.seen_from_s; });
    const std::uint64_t own_end = own_end_ + own_runs_;
    LogEntry entry;
    while (read_ < own_end + margin_runs_ && !(ended_ = !entries_.next(entry))) {
      stretch.seen_to_s = to_seconds(entry.request.start_ns - system_.origin_ns);
      if (read_ + margin_runs_ <= own_end) next_seen_from_s_ = stretch.seen_to_s;
      if (read_ <= own_end) own_to_s_ = stretch.seen_to_s;
      add(entry);
    }
    if (ended_) own_to_s_ = stretch.seen_to_s = kForever;
    own_end_ = ended_ ? read_ : std::min(own_end, read_);
    stretch.runs = held_;
    return true;
  }

  // Whether this is the stretch that settles the run.
  [[nodiscard]] bool owns(const Run& run) const {
    return run.from_s >= own_from_s_ && run.from_s < own_to_s_;
  }
  // Nearly all runs before this position are settled with this stretch.
  [[nodiscard]] std::uint64_t own_end() const { return own_end_; }

 private:
  void add(const LogEntry& entry) {
    const std::size_t locked = locked_work(entry);
    const std::span<const LoggedWork> works = entry.works();
    for (std::size_t index = 0; index < works.size(); ++index) {
      Run& run = held_.emplace_back(run_of(entry, works[index], index == locked, system_));
      // A step may be stamped a moment before its request, by another node's clock.
      const double early_s =
          std::max(0.0, to_seconds(entry.request.start_ns - system_.origin_ns) - run.from_s);
      run.from_s = std::max(run.from_s, to_seconds(entry.request.start_ns - system_.origin_ns));
      run.to_s = std::max(run.to_s + early_s, run.from_s);
      run.position = read_++;
    }
  }

  Background::Reader entries_;
  const LoggedSystem& system_;
  std::size_t own_runs_;
  std::size_t margin_runs_;
  std::vector<Run> held_;
  std::uint64_t read_ = 0;
  std::uint64_t own_end_ = 0;
  double own_from_s_ = -kForever;
  double own_to_s_ = -kForever;
  double next_seen_from_s_ = -kForever;
  bool ended_ = false;
};

}  // namespace

Calibration::Calibration(const OrderedLog& log, const Background& background, const LoggedSystem& system,
                         std::size_t stretch_runs) {
  Stretch stretch;
  QuietTimes quiet;
  for (Stretches stretches(log, background, system, stretch_runs); stretches.next(stretch);)
    learn_quiet_times(stretch, system, quiet);
  quiet.summarize();

  std::deque<Shape> unwritten;
  std::uint64_t written = 0;
  for (Stretches stretches(log, background, system, stretch_runs); stretches.next(stretch);) {
    if (!stretch.runs.empty()) congestion.add(take_out_waits(stretch, system, quiet));
    for (const Run& run : stretch.runs) {
      if (!stretches.owns(run)) continue;
      add_up(run);
      if (run.position < written) {
        late_[run.position] = run.shape;
        continue;
      }
      if (run.position - written >= unwritten.size()) unwritten.resize(run.position - written + 1);
      unwritten[run.position - written] = run.shape;
    }
    unwritten.resize(std::max<std::size_t>(unwritten.size(), stretches.own_end() - written));
    for (; written < stretches.own_end(); ++written, unwritten.pop_front())
      shapes_.append(bytes_of(unwritten.front()));
  }
}

void Calibration::add_up(const Run& run) {
  if (run.background) return;
  const double run_s = run.length_s() - run.lock_s;
  totals.run_s += run_s;
  totals.awt_wait_s += run_s - run.work_s();
  totals.cpu_wait_s += run.work_s() - run.demand_s();
  if (run.speed_hidden) (run.cpu_stretch.likely > 0 ? totals.borrowed_s : totals.guessed_s) += run_s;
  if (!run.scattered) return;
  if (run.stream >= stream_waits_s.size()) stream_waits_s.resize(run.stream + 1);
  stream_waits_s[run.stream] += run_s - run.demand_s();
}

}  // namespace ampflow::traces
