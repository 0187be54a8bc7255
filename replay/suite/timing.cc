#include "replay/suite/timing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "replay/analysis/scorecard.h"

namespace ampflow::suite {
namespace {

// 1, 2, 4 and so on, and the most. A thread owns whole nodes.
std::vector<int> thread_counts(const Case& given, int threads_max) {
  const int most = std::min(threads_max, static_cast<int>(given.settings.nodes()));
  std::vector<int> counts;
  for (int threads = 1; threads < most; threads *= 2) counts.push_back(threads);
  counts.push_back(most);
  return counts;
}

}  // namespace

Lap time_replay(const Case& given, const numa::Topology& topology, int threads) {
  const engine::Stopwatch watch;
  const System system(given.settings, given.names);
  CaseSource source(given);
  analysis::Scorecard scorecard(system, given.names);
  const std::array<Observer*, 1> observers = {&scorecard};
  const engine::Run run = engine::replay(system, source, observers, topology, {.threads = threads});
  const std::uint64_t amp_tasks = std::move(scorecard).finish(run.outcome).amp_tasks;
  return {watch.seconds(), amp_tasks, run};
}

std::vector<Timing> run_suite(const Plan& plan, const numa::Topology& topology,
                              const std::function<void(double)>& progress) {
  constexpr int kPassesMin = 3;
  const engine::Stopwatch watch;
  std::map<std::string_view, Case> cases;
  std::vector<Timing> timings;
  for (const Shape& shape : plan.shapes) {
    const Case& made = cases[shape.name] = shape.make();
    for (const int threads : thread_counts(made, plan.threads_max)) timings.push_back({shape.name, threads});
  }
  // Every pass runs every case, so that a slow spell of the host shows as noise, and not as one slow shape.
  for (int passes = 0; passes < kPassesMin || watch.seconds() * (passes + 1) / passes < plan.budget_s;
       ++passes) {
    for (Timing& timing : timings) {
      timing.laps.push_back(time_replay(cases.at(timing.shape), topology, timing.threads));
      progress(watch.seconds() / std::max(plan.budget_s, watch.seconds()));
    }
  }
  for (Timing& timing : timings) std::ranges::sort(timing.laps, {}, &Lap::wall_s);
  return timings;
}

double score(std::span<const Timing> timings, int threads_max) {
  std::map<std::string_view, double> best;
  for (const Timing& timing : timings) {
    if (timing.threads <= threads_max)
      best[timing.shape] = std::max(best[timing.shape], timing.tasks_per_s());
  }
  double product = 1;
  for (const auto& [shape, rate] : best) product *= rate;
  return std::pow(product, 1 / static_cast<double>(best.size()));
}

}  // namespace ampflow::suite
