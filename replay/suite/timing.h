#pragma once
#include <functional>
#include <span>
#include <vector>

#include "numa/topology.h"
#include "replay/engine/engine.h"
#include "replay/suite/shapes.h"

namespace ampflow::suite {

struct Lap {
  double wall_s;
  std::uint64_t amp_tasks;
  engine::Run run;
};

// Replays the case and adds up its results, with no reading, diagnosis or output.
Lap time_replay(const Case& given, const numa::Topology& topology, int threads);

// One shape on one number of threads.
struct Timing {
  [[nodiscard]] const Lap& median() const { return laps[laps.size() / 2]; }
  [[nodiscard]] double tasks_per_s() const {
    return static_cast<double>(median().amp_tasks) / median().wall_s;
  }
  // How far apart the quartiles are, as a share of the median.
  [[nodiscard]] double noise() const {
    const std::size_t quarter = laps.size() / 4;
    return (laps[laps.size() - 1 - quarter].wall_s - laps[quarter].wall_s) / median().wall_s;
  }

  std::string_view shape;
  int threads;
  std::vector<Lap> laps{};  // the fastest first
};

struct Plan {
  std::vector<Shape> shapes;
  int threads_max = 1;
  double budget_s = 0;
};

// By shape, then by threads. `progress` is told the share that is done.
std::vector<Timing> run_suite(const Plan& plan, const numa::Topology& topology,
                              const std::function<void(double)>& progress);

// The geometric mean, over the shapes, of the best rate on up to `threads_max` threads.
double score(std::span<const Timing> timings, int threads_max);

}  // namespace ampflow::suite
