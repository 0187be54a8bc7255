#pragma once
#include <optional>
#include <string>
#include <vector>

#include "replay/planning/stored_summary.h"

namespace ampflow::planning {

// One figure before and after. More is always worse.
struct Measure {
  std::string name;      // as in the JSON
  std::string label;     // as in the table
  std::string workload;  // empty for the whole run
  std::optional<double> before;
  std::optional<double> after;
  double floor = 0;  // a rise of no more than this is a trifle
  bool regressed = false;

  [[nodiscard]] bool is_time() const { return name.ends_with("_s"); }
};

struct Comparison {
  // Throws InputError if the two were made under different assumptions.
  Comparison(const StoredSummary& before, const StoredSummary& after, double tolerance);

  [[nodiscard]] bool passed() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;

  double tolerance_percent;
  std::vector<Measure> measures;
  std::vector<std::string> notes;
};

}  // namespace ampflow::planning
