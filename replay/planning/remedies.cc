#include "replay/planning/remedies.h"

#include <algorithm>
#include <cmath>

#include "replay/planning/remedy_kinds.h"

namespace ampflow::planning {

std::vector<int> scaled(double base, std::initializer_list<double> factors, int max) {
  std::vector<int> values;
  for (const double factor : factors) {
    const double value =
        std::clamp<double>(factor > 1 ? std::ceil(base * factor) : std::floor(base * factor), 1, max);
    if (value != base && (values.empty() || value != values.back()))
      values.push_back(static_cast<int>(value));
  }
  return values;
}

std::vector<Remedy> remedies_for(const Case& found) {
  const auto any = [&](std::initializer_list<const char*> causes) {
    return std::ranges::any_of(causes, [&](const char* cause) { return found.causes.contains(cause); });
  };
  Remedies remedies;
  if (found.delayed) loosen_throttles(found, remedies);
  if (found.delayed && found.loads_ran) admit_loads(found, remedies);
  if (any({"loads"})) limit_loads(found, remedies);
  if (any({"concurrency", "skew", "locks"})) tune_streams(found, remedies);
  if (any({"concurrency", "cpu", "skew", "locks", "failure"})) throttle_culprits(found, remedies);
  if (any({"cpu"})) lower_priorities(found, remedies);
  if (!found.causes.empty()) expedite_victims(found, remedies);
  if (found.deadlocks) check_deadlocks_sooner(found, remedies);
  if (any({"concurrency", "skew", "locks", "loads", "failure"})) add_awts(found, remedies);
  if (any({"concurrency", "cpu", "locks", "loads"})) move_culprits(found, remedies);
  if (any({"skew"})) even_out(found, remedies);
  if (any({"failure"})) withstand_faults(found, remedies);
  // Short CPU slows requests without making them wait, so it is tried even where nothing ran out.
  if (any({"cpu", "failure"}) || (found.cpu_busy && found.resource == "cpu"))
    strengthen_nodes(found, remedies);
  if (any({"concurrency", "cpu", "loads", "failure"})) add_nodes(found, remedies);
  std::erase_if(remedies, [](const Remedy& remedy) { return remedy.levels.empty(); });
  return remedies;
}

}  // namespace ampflow::planning
