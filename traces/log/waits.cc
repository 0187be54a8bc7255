#include "traces/log/waits.h"

#include <algorithm>

#include "traces/log/cpu_levels.h"

namespace ampflow::traces {
namespace {

void fit_shapes(std::span<Run> runs) {
  for (Run& run : runs) run.fit_shape(run.work_s(), run.demand_s());
}

// How long a run worked, going by its AWT time, which CPU that is short lengthens alike.
Estimate work_by_awt_time(const Run& run) {
  if (run.awt_s <= 0) return {};
  const double on_average_amp_s = run.awt_s / run.amps;
  return run.awt_stretch.likely > 0 ? run.awt_stretch.times(on_average_amp_s)
                                    : Estimate{.likely = on_average_amp_s};
}

Estimate work_by_cpu_time(const Run& run, std::size_t index, const CpuLevels* levels) {
  const Estimate alone_s = run.cpu_stretch.times(run.cpu_basis_s());
  if (levels == nullptr) return alone_s;
  // The levels are themselves estimates.
  constexpr double kDoubt = 0.1;
  const auto slowed_s = [&](double demand_s, double doubt) {
    return demand_s == kForever ? kForever
                                : demand_s + (levels->slowed_s(index, demand_s) - demand_s) * (1 + doubt);
  };
  return {slowed_s(alone_s.low, -kDoubt), slowed_s(alone_s.likely, 0), slowed_s(alone_s.high, kDoubt)};
}

// The narrower of the two, within what is possible.
Estimate work_of(const Run& run, std::size_t index, const CpuLevels* levels) {
  const Estimate by_awts = work_by_awt_time(run);
  const Estimate by_cpu = work_by_cpu_time(run, index, levels);
  const bool awts_tell_more =
      by_cpu.known() ? by_awts.low / by_awts.high > by_cpu.low / by_cpu.high : run.awt_s > 0;
  Estimate work_s = awts_tell_more ? by_awts : by_cpu;
  work_s.low = std::max(work_s.low, run.busiest_cpu_s / run.least_working_awts);
  work_s.high = std::max(work_s.high, work_s.low);
  return work_s;
}

// Only a shape that is fitted to the time that a run worked gives the right number of AWTs.
void fit_likely_shapes(std::span<Run> runs) {
  for (std::size_t index = 0; index < runs.size(); ++index) {
    Run& run = runs[index];
    const double likely_s = work_of(run, index, nullptr).likely;
    const double work_s = likely_s > 0 ? std::min(likely_s, run.work_s()) : run.work_s();
    run.fit_shape(work_s, work_s);
  }
}

// Where no time was quiet, the runs whose speed was not hidden stand in for those that were.
void learn_from_each_other(std::span<Run> runs, const AwtLoad& load) {
  const auto lacks_examples = [](const Run& run) { return !run.cpu_stretch.known(); };
  QuietTimes local;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Run& run = runs[index];
    if (lacks_examples(run) && load.never_waited(index) && !run.speed_hidden) local.add(run, run.demand_s());
  }
  local.summarize();
  for (Run& run : runs) {
    if (lacks_examples(run)) local.describe(run);
  }
}

}  // namespace

void learn_quiet_times(std::span<Run> runs, const LoggedSystem& system, QuietTimes& quiet) {
  constexpr double kBusyShare = 0.8;
  constexpr double kNegligible = 0.02;
  const Timeline timeline(runs);
  fit_shapes(runs);
  const AwtLoad load(runs, timeline, system);
  const std::vector<double> cores = timeline.levels([&](std::size_t index) {
    return runs[index].cpu_s / std::max(runs[index].length_s(), to_seconds(kLogResolutionNs));
  });
  const std::vector<double> busy_s =
      timeline.time_while([&](std::size_t gap) { return cores[gap] > kBusyShare * system.cores; });
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Run& run = runs[index];
    if (!load.never_waited(index)) continue;
    quiet.add_hold(run);
    const bool cores_free = timeline.within(index, busy_s) <= kNegligible * run.length_s();
    // Runs that queue use their CPU in less time than they seem to.
    if (cores_free && (!run.met_queue || system.cores == kForever)) quiet.add(run, run.work_s());
  }
}

void Congestion::add(const Congestion& more) {
  cores_peak = std::max(cores_peak, more.cores_peak);
  awts_peak = std::max(awts_peak, more.awts_peak);
  excess_s += more.excess_s;
  queue.waited_s += more.queue.waited_s;
  queue.workloads.resize(std::max(queue.workloads.size(), more.queue.workloads.size()));
  for (std::size_t workload = 0; workload < more.queue.workloads.size(); ++workload)
    queue.workloads[workload].add(more.queue.workloads[workload]);
}

Congestion take_out_waits(Stretch& stretch, const LoggedSystem& system, const QuietTimes& quiet) {
  // Who holds an AWT decides who shares the CPU, which decides how long each holds it.
  constexpr int kRounds = 3;
  const std::span<Run> runs = stretch.runs;
  for (Run& run : runs) quiet.describe(run);
  const Timeline timeline(runs);
  fit_likely_shapes(runs);
  const AwtLoad load(runs, timeline, system);
  Congestion congestion{
      .awts_peak = load.fullness_peak / kNearlyFull, .excess_s = load.excess_s, .queue = {}};
  const bool awts_short = congestion.awts_peak > 1;

  CpuLevels levels(stretch, timeline, system);
  bool cpu_short = false;
  std::vector<Estimate> works_s(awts_short ? runs.size() : 0);
  for (int round = 0; round < kRounds; ++round) {
    if (awts_short) {
      for (std::size_t index = 0; index < runs.size(); ++index) {
        if (runs[index].met_queue)
          works_s[index] = work_of(runs[index], index, cpu_short ? &levels : nullptr);
      }
      const bool may_idle = round > 0 && system.cores < kForever;
      congestion.queue = find_awt_waits(runs, timeline, load, works_s, system, may_idle);
    }
    fit_shapes(runs);
    cpu_short = levels.solve();
    if (round == 0 && (cpu_short || awts_short)) {
      learn_from_each_other(runs, load);
    } else if (!(cpu_short && awts_short)) {
      break;
    }
  }
  congestion.cores_peak = levels.cores_peak();
  for (Run& run : runs) {
    const double demand_s = run.demand_s();
    if (cpu_short) run.fit_shape(run.work_s(), demand_s);
    const double logged_s = run.length_s() - run.lock_s;
    run.shape.demand_share = logged_s > 0 ? static_cast<float>(demand_s / logged_s) : 1;
  }
  return congestion;
}

}  // namespace ampflow::traces
