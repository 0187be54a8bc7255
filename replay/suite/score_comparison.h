#pragma once
#include <string>
#include <vector>

#include "replay/planning/stored_json.h"

namespace ampflow::suite {

// Whether `ampflow bench` printed it.
bool holds_scores(const planning::StoredJson& stored);

// Two runs of the suite, case by case.
struct ScoreComparison {
  struct Pair {
    [[nodiscard]] double slowdown() const { return old_tasks_per_s / new_tasks_per_s - 1; }
    [[nodiscard]] bool regressed() const { return slowdown() > allowed; }

    std::string shape;
    int threads;
    double old_tasks_per_s;
    double new_tasks_per_s;
    double allowed;  // slowdown: the tolerance, and the noise of both runs
  };

  // Throws InputError unless both are scores of one version of the suite, and `after` has every old case.
  ScoreComparison(const planning::StoredJson& before, const planning::StoredJson& after, double tolerance);

  [[nodiscard]] bool passed() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;

  double tolerance_percent;
  std::vector<Pair> pairs;
  std::vector<std::string> notes;
};

}  // namespace ampflow::suite
