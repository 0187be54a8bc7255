#pragma once
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "traces/log/calibration/timeline.h"

namespace ampflow::traces {

// Works out how short CPU was at each moment, and how much of it each run wanted.
//
// Fair sharing gives a task the least of its want and of its weight times a level that all have in common.
// The log says who ran when, and how much CPU each got in all. So the levels follow from the wants, and each
// want from the levels; the two are refined in turn.
class CpuLevels {
 public:
  CpuLevels(Stretch& stretch, const Timeline& timeline, const LoggedSystem& system);

  // Sets each run's cpu_share and speed_hidden, given its wait_s and shape. It returns false, and sets none,
  // if CPU was never short.
  bool solve();
  // How long before its end the run must have begun to work, if alone it needs `demand_s`.
  [[nodiscard]] double slowed_s(std::size_t run, double demand_s) const;
  // The most cores that the runs used at once, each at its average rate.
  [[nodiscard]] double cores_peak() const { return cores_peak_; }

 private:
  // A run that uses CPU, over the slots of time in which it does.
  struct Task {
    std::uint32_t run;
    std::uint32_t first_slot;
    std::uint32_t last_slot;
    float first_s;  // its time in those two; all of it is in the last, if they are one
    float last_s;
    float presence;  // of the time, the share in which it holds its AWTs
    float weight;
    float spread;  // as Run::spread()
    float cpu_s;   // on its busiest AMP
    // The rest are cores on that AMP.
    float average;       // what it got
    float most;          // what its AWTs can use
    float likely;        // its want, going by like requests
    float likely_doubt;  // as a share of that
    float least_usual;   // the lowest want of like requests
    float want;
  };
  // What a task would get with some want, and for how long it would get all of that.
  struct Gain {
    float cpu_s;
    float unslowed_s;
  };

  [[nodiscard]] float weight_of(const Run& run) const;
  [[nodiscard]] std::uint32_t slot_at(std::size_t run, double time_s) const;
  void make_tasks();
  void for_slots(const Task& task, const auto& visit) const;
  [[nodiscard]] Gain gain(const Task& task, float want) const;
  void set_aside_unslowed(const std::vector<float>& levels);
  void fit_levels();
  void extend_levels();
  [[nodiscard]] std::vector<double> averages(const auto& amount) const;
  [[nodiscard]] std::pair<float, Gain> exact_want(const Task& task) const;
  void fit_want(Task& task);

  std::span<Run> runs_;
  const Timeline& timeline_;
  const LoggedSystem& system_;
  std::vector<Task> tasks_;
  // Time is cut into slots, each of this many of the timeline's gaps. The vectors below are by slot.
  std::uint32_t stride_ = 1;
  std::vector<double> edges_s_;
  std::vector<float> lengths_s_;
  std::size_t seen_from_ = 0;  // the slots in which all runs are known
  std::size_t seen_to_ = 0;
  std::vector<float> levels_;
  std::vector<float> least_levels_;  // if every task were slowed
  std::vector<float> set_aside_cpu_s_;
  std::vector<float> unslowed_cpu_s_;
  std::vector<float> slowed_claims_s_;
  double cores_peak_ = 0;
};

}  // namespace ampflow::traces
