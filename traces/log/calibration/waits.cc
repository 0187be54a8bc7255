#include "traces/log/calibration/waits.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "traces/log/calibration/cpu_levels.h"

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
  constexpr double kDoubtBelow = 0.1;
  constexpr double kDoubtAbove = 1;
  const auto slowed_s = [&](double demand_s, double doubt) {
    return demand_s == kForever ? kForever
                                : demand_s + (levels->slowed_s(index, demand_s) - demand_s) * (1 + doubt);
  };
  return {slowed_s(alone_s.low, -kDoubtBelow), slowed_s(alone_s.likely, 0),
          slowed_s(alone_s.high, kDoubtAbove)};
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

// While the levels of CPU are not known, quiet requests say only how long one takes at least.
std::vector<Estimate> works_of(std::span<const Run> runs, const CpuLevels* levels, bool levels_unknown) {
  std::vector<Estimate> works_s(runs.size());
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (!runs[index].met_queue) continue;
    works_s[index] = work_of(runs[index], index, levels);
    if (levels_unknown && runs[index].awt_s == 0) works_s[index] = {.low = works_s[index].low};
  }
  return works_s;
}

// Whether the AWTs were busy for much longer than like requests explain. Then something slowed the work that
// the model does not know of, such as disks or CPUs whose number was not stated.
bool is_slower_than_likely(std::span<const Run> runs, const AwtLoad& load,
                           std::span<const Estimate> works_s) {
  constexpr double kMuchLonger = 1.15;
  double excess_s = 0;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (works_s[index].known())
      excess_s += load.uses[index].new_work *
                  (runs[index].work_s() - (kMuchLonger + works_s[index].doubt()) * works_s[index].likely);
  }
  return excess_s > 0;
}

QueueOutcome take_out_awt_waits(std::span<Run> runs, const Timeline& timeline, const AwtLoad& load,
                                const LoggedSystem& system, const CpuLevels* levels, bool levels_unknown) {
  const std::vector<Estimate> works_s = works_of(runs, levels, levels_unknown);
  const bool may_idle = !levels_unknown && system.cores < kForever;
  QueueOutcome outcome = find_awt_waits(runs, timeline, load, works_s, system, may_idle);
  if (levels != nullptr || levels_unknown || !is_slower_than_likely(runs, load, works_s)) return outcome;
  return find_awt_waits(runs, timeline, load, works_of(runs, nullptr, true), system, false);
}

double summed_demand_s(std::span<const Run> runs) {
  double sum_s = 0;
  for (const Run& run : runs) sum_s += run.met_queue ? run.demand_s() : 0;
  return sum_s;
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

// Quiet times may be too short to hold some kinds of request, or any. So the runs that were held up only a
// little are examples too, where they tell something new. Returns whether they did.
bool learn_from_each_other(Stretch& stretch, const AwtLoad& load) {
  constexpr double kMostlyUnslowed = 0.8;
  constexpr double kFarBeyond = 2;
  QuietTimes local;
  for (std::size_t index = 0; index < stretch.runs.size(); ++index) {
    const Run& run = stretch.runs[index];
    if (stretch.sees_all_of(run) && load.never_waited(index) && !run.speed_hidden &&
        run.demand_s() > kMostlyUnslowed * run.work_s()) {
      local.add(run, run.demand_s());
    }
  }
  local.summarize();
  bool learnt = false;
  for (Run& run : stretch.runs) {
    if (!run.met_queue && !run.speed_hidden) continue;
    const Estimate found = local.cpu_stretch_of(run);
    Estimate& known = run.cpu_stretch;
    if (!known.known() && found.likely > 0) {
      learnt |= found.known();
      known = found;
      run.skew_waits = local.skew_waits(run);
    } else if (found.known() && found.high > kFarBeyond * known.high) {
      learnt = true;
      known.high = found.high;
    }
  }
  return learnt;
}

}  // namespace

void mark_quiet_runs(Stretch& stretch, const LoggedSystem& system) {
  constexpr double kBusyShare = 0.8;
  constexpr double kNegligible = 0.02;
  const std::span<Run> runs = stretch.runs;
  const Timeline timeline(runs);
  fit_shapes(runs);
  // Time without an AWT may be a wait for one, unless the AWTs were far from full.
  for (Run& run : runs) run.shape.held_share = std::min(1.0F, 2 * run.shape.held_share);
  const AwtLoad load(runs, timeline, system);
  const std::vector<double> cores = timeline.levels([&](std::size_t index) {
    return runs[index].cpu_s / std::max(runs[index].length_s(), to_seconds(kLogResolutionNs));
  });
  const std::vector<double> busy_s =
      timeline.time_while([&](std::size_t gap) { return cores[gap] > kBusyShare * system.cores; });
  for (std::size_t index = 0; index < runs.size(); ++index) {
    Run& run = runs[index];
    if (!load.never_waited(index) || !stretch.owns(run) || !stretch.sees_all_of(run)) continue;
    const bool cores_free = timeline.within(index, busy_s) <= kNegligible * run.length_s();
    // Runs that queue use their CPU in less time than they seem to.
    run.quiet = cores_free && (!run.met_queue || system.cores == kForever) ? Quiet::kOfAll : Quiet::kOfAwts;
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
  constexpr int kRoundsMax = 8;
  constexpr double kSettled = 0.004;
  const std::span<Run> runs = stretch.runs;
  for (Run& run : runs) quiet.describe(run);
  const Timeline timeline(runs);
  fit_likely_shapes(runs);
  const AwtLoad load(runs, timeline, system);
  Congestion congestion{
      .awts_peak = load.fullness_peak / kNearlyFull, .excess_s = load.excess_s, .queue = {}};
  const bool awts_short = congestion.awts_peak > 1;

  // Who holds an AWT decides who shares the CPU, which decides how long each holds it.
  CpuLevels levels(stretch, timeline, system);
  bool cpu_short = false;
  double demand_s = 0;
  for (int round = 0; round < kRoundsMax; ++round) {
    if (awts_short) {
      congestion.queue = take_out_awt_waits(runs, timeline, load, system, cpu_short ? &levels : nullptr,
                                            round == 0 && system.cores < kForever);
    }
    fit_shapes(runs);
    cpu_short = levels.solve();
    if (!cpu_short && !awts_short) break;
    const double earlier_s = std::exchange(demand_s, summed_demand_s(runs));
    if (round == 0) {
      if (!learn_from_each_other(stretch, load) && (!awts_short || system.cores == kForever)) break;
    } else if (!cpu_short || !awts_short || std::abs(demand_s - earlier_s) < kSettled * demand_s) {
      break;
    }
  }
  congestion.cores_peak = levels.cores_peak();
  for (Run& run : runs) {
    const double alone_s = run.demand_s();
    if (cpu_short) run.fit_shape(run.work_s(), alone_s);
    const double logged_s = run.length_s() - run.lock_s;
    run.shape.demand_share = logged_s > 0 ? static_cast<float>(alone_s / logged_s) : 1;
  }
  return congestion;
}

}  // namespace ampflow::traces
