#include "traces/log/calibration/calibration.h"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "traces/log/calibration/stretches.h"

namespace ampflow::traces {
namespace {

struct Job {
  Stretch stretch;
  Congestion congestion;
};

// Calls work(job) for several stretches at once, and take(job) for each in order.
void for_each_stretch(Stretches stretches, const auto& work, const auto& take) {
  constexpr int kAtOnceMax = 8;  // which bounds the memory
  std::vector<Job> jobs(std::min(tbb::this_task_arena::max_concurrency() + 1, kAtOnceMax));
  std::size_t begun = 0;
  const auto read = [&](tbb::flow_control& flow) {
    Job* job = &jobs[begun++ % jobs.size()];
    if (!stretches.next(job->stretch)) flow.stop();
    return job;
  };
  const auto work_on = [&](Job* job) {
    job->congestion = {};
    if (!job->stretch.runs.empty()) work(*job);
    return job;
  };
  tbb::parallel_pipeline(jobs.size(), tbb::make_filter<void, Job*>(tbb::filter_mode::serial_in_order, read) &
                                          tbb::make_filter<Job*, Job*>(tbb::filter_mode::parallel, work_on) &
                                          tbb::make_filter<Job*, void>(tbb::filter_mode::serial_in_order,
                                                                       [&](Job* job) { take(*job); }));
}

}  // namespace

Calibration::Calibration(const OrderedLog& log, const Background& background, const LoggedSystem& system,
                         std::size_t stretch_runs) {
  QuietTimes quiet;
  for_each_stretch(
      {log, background, system, stretch_runs}, [&](Job& job) { mark_quiet_runs(job.stretch, system); },
      [&](const Job& job) {
        for (const Run& run : job.stretch.runs) {
          if (run.quiet >= Quiet::kOfAwts) quiet.add_hold(run);
          if (run.quiet == Quiet::kOfAll) quiet.add(run, run.work_s());
        }
      });
  quiet.summarize();
  for_each_stretch(
      {log, background, system, stretch_runs},
      [&](Job& job) { job.congestion = take_out_waits(job.stretch, system, quiet); },
      [&](const Job& job) {
        congestion.add(job.congestion);
        keep(job.stretch);
      });
}

void Calibration::keep(const Stretch& stretch) {
  unwritten_.resize(std::max<std::size_t>(unwritten_.size(), stretch.own_end - written_));
  for (const Run& run : stretch.runs) {
    if (!stretch.owns(run)) continue;
    add_up(run);
    if (run.position < written_) {
      late_[run.position] = run.shape;
      continue;
    }
    if (run.position - written_ >= unwritten_.size()) unwritten_.resize(run.position - written_ + 1);
    unwritten_[run.position - written_] = run.shape;
  }
  const auto due = std::span(unwritten_).first(stretch.own_end - written_);
  shapes_.append(std::as_bytes(due));
  unwritten_.erase(unwritten_.begin(), unwritten_.begin() + std::ssize(due));
  written_ = stretch.own_end;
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
