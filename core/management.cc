#include "core/management.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/refusal.h"
#include "core/text.h"

namespace ampflow {
namespace {

template <class Value>
Value named(const std::map<std::string, Value>& values, const std::string& name) {
  const auto found = values.find(lower_case(name));
  return found == values.end() ? Value{} : found->second;
}

LoadRules checked_loads(const Settings& settings) {
  constexpr int kAwtsMin = 5;
  constexpr int kTasksMaxAlone = 15;
  const LoadRules loads(settings);
  if (loads.max_awts > 0 && (loads.max_awts < kAwtsMin || loads.max_awts > loads.awt_ceiling)) {
    refuse(settings, {"utilities.max_load_awt"},
           {.what = "utilities.max_load_awt is out of range",
            .fix = fmt::format("give 0, or from {} to {}, which is 60% of awt.total", kAwtsMin,
                               loads.awt_ceiling)});
  }
  if (loads.max_awts == 0 && loads.max_tasks > kTasksMaxAlone) {
    refuse(settings, {"utilities.max_load_tasks"},
           {.what = "utilities.max_load_tasks is out of range",
            .fix = fmt::format("give 0 to {}, or set utilities.max_load_awt too", kTasksMaxAlone)});
  }
  return loads;
}

Regime regime_of(const Settings& settings, const TraceNames& names, const ShareClasses& classes) {
  Regime regime{.workloads = {},
                .throttle_limits = {},
                .loads = checked_loads(settings),
                .shares = classes.rules(settings)};
  for (const std::string& name : names.workloads) {
    const WorkloadSettings workload = named(settings.workloads, name);
    regime.workloads.push_back({workload.priority,
                                workload.expedite.value_or(workload.priority == Priority::kTactical),
                                classes.class_of(lower_case(name), workload)});
  }
  return regime;
}

// Adds the throttle that throttle_of(settings) finds, if it ever has a limit, and returns its number.
int add_throttle(Management& management, std::span<const Settings> by_regime, const TraceNames& names,
                 const auto& throttle_of) {
  if (std::ranges::none_of(by_regime, [&](const Settings& one) { return throttle_of(one).limit > 0; }))
    return kNoThrottle;
  for (std::size_t regime = 0; regime < by_regime.size(); ++regime) {
    const int limit = throttle_of(by_regime[regime]).limit;
    management.regimes[regime].throttle_limits.push_back(limit > 0 ? limit : kNoLimit);
  }
  const ThrottleSettings throttle = throttle_of(by_regime.front());
  ThrottleRules& rules = management.throttles.emplace_back();
  rules.all_amp_only = throttle.all_amp_only;
  for (const std::string& workload : names.workloads) {
    rules.exempt.push_back(std::ranges::any_of(
        throttle.exempt, [&](const std::string& name) { return equal_ignoring_case(name, workload); }));
  }
  return static_cast<int>(management.throttles.size()) - 1;
}

}  // namespace

Management::Management(const Settings& settings, const TraceNames& names, std::int64_t origin_day)
    : timetable(settings.windows, origin_day) {
  const std::vector<Settings> by_regime = timetable.settings_by_regime(settings);
  const ShareClasses classes(by_regime);
  for (const Settings& one : by_regime) regimes.push_back(regime_of(one, names, classes));

  system_throttle = add_throttle(*this, by_regime, names, [](const Settings& one) { return one.throttle; });
  for (const std::string& name : names.workloads) {
    workload_throttles.push_back(add_throttle(
        *this, by_regime, names, [&](const Settings& one) { return named(one.workloads, name).throttle; }));
  }
  for (const std::string& name : names.tables) {
    table_throttles.push_back(add_throttle(
        *this, by_regime, names, [&](const Settings& one) { return named(one.tables, name).throttle; }));
  }
}

}  // namespace ampflow
