#include <fmt/ranges.h>

#include <utility>

#include "core/awt_rules.h"
#include "core/load_rules.h"
#include "replay/planning/remedy_kinds.h"
#include "replay/report/wording.h"
#include "traces/setting.h"

namespace ampflow::planning {
namespace {

using report::counted;

Remedy throttle(const Case& found, const std::string& key, const std::string& whom, int present) {
  Remedy remedy{"throttle"};
  // Above the limit on new work, a throttle would leave the queues for AWTs as they are.
  const int loosest = AwtRules(found.settings).limit[kWork00];
  for (const int limit : scaled(2 * loosest, {0.5, 0.4, 0.2, 0.08, 0.02}, loosest)) {
    if (present == 0 || limit < present)
      remedy.add(fmt::format("Throttle {} to {} at once", whom, limit), {assign(key, limit)});
  }
  return remedy;
}

// Tactical work is exempt, or it would wait its turn behind the long requests.
Remedy throttle_system(const Case& found) {
  const ThrottleSettings& present = found.settings.throttle;
  Remedy remedy = throttle(found, "system.throttle", "the system", present.limit);
  std::vector<std::string> exempt;
  for (const std::string& name : found.names.workloads) {
    if (entry_of(found.settings.workloads, name).priority == Priority::kTactical)
      exempt.push_back(traces::toml_string(name));
  }
  if (exempt.empty() || !present.exempt.empty()) return remedy;
  for (Remedy::Level& level : remedy.levels) {
    level.title += ", tactical work exempt";
    level.what_if.push_back(fmt::format("system.throttle_exempt=[{}]", fmt::join(exempt, ",")));
  }
  return remedy;
}

Remedy load_limit(const Case& found, std::initializer_list<double> factors) {
  const auto& utilities = found.settings.utilities;
  Remedy remedy{"load limit"};
  for (const int jobs : scaled(utilities.max_load_tasks, factors, utilities.max_load_awt > 0 ? 30 : 15)) {
    remedy.add(fmt::format("Run at most {} at once", counted(jobs, "load job")),
               {assign("utilities.max_load_tasks", jobs)});
  }
  return remedy;
}

}  // namespace

void throttle_culprits(const Case& found, Remedies& remedies) {
  for (const std::string& name : found.culprits) {
    remedies.push_back(throttle(found, fmt::format("workload.{}.throttle", name), name,
                                entry_of(found.settings.workloads, name).throttle.limit));
  }
  if (found.names.workloads.size() > 1) remedies.push_back(throttle_system(found));
  if (found.table.empty()) return;
  remedies.push_back(throttle(found, fmt::format("table.{}.throttle", found.table),
                              "the table " + found.table,
                              entry_of(found.settings.tables, found.table).throttle.limit));
}

void loosen_throttles(const Case& found, Remedies& remedies) {
  const auto loosen = [&](const std::string& key, const std::string& whom, int present) {
    if (present == 0) return;
    Remedy& remedy = remedies.emplace_back(Remedy{"looser throttle"});
    for (const int limit : scaled(present, {1.5, 2, 4}, kCountMax))
      remedy.add(fmt::format("Raise the throttle on {} to {}", whom, limit), {assign(key, limit)});
    remedy.add("Lift the throttle on " + whom, {assign(key, 0)});
  };
  loosen("system.throttle", "the system", found.settings.throttle.limit);
  for (const std::string& name : found.names.workloads)
    loosen(fmt::format("workload.{}.throttle", name), name,
           entry_of(found.settings.workloads, name).throttle.limit);
  for (const std::string& name : found.names.tables)
    loosen(fmt::format("table.{}.throttle", name), "the table " + name,
           entry_of(found.settings.tables, name).throttle.limit);
}

void limit_loads(const Case& found, Remedies& remedies) {
  remedies.push_back(load_limit(found, {0.7, 0.5, 0.3, 0.1}));
}

void admit_loads(const Case& found, Remedies& remedies) {
  const auto& utilities = found.settings.utilities;
  if (utilities.reject_over_limit) {
    remedies.emplace_back(Remedy{"load delay"})
        .add("Delay load jobs that are over the limits, in place of rejecting them",
             {"utilities.over_limit=delay"});
  }
  remedies.push_back(load_limit(found, {1.5, 2, 4}));
  if (utilities.max_load_awt == 0) return;
  Remedy& remedy = remedies.emplace_back(Remedy{"load AWTs"});
  for (const int awts : scaled(utilities.max_load_awt, {1.5, 2, 4}, LoadRules(found.settings).awt_ceiling))
    remedy.add(fmt::format("Let loads hold {} AWTs", awts), {assign("utilities.max_load_awt", awts)});
}

void tune_streams(const Case& found, Remedies& remedies) {
  const auto for_each_job = [&](const auto& change) {
    WhatIf what_if;
    for (const StreamJob& job : found.names.streams)
      change(job, entry_of(found.settings.streams, job.name), what_if);
    return what_if;
  };
  remedies.emplace_back(Remedy{"serialize"})
      .add("Serialize TPump by key", for_each_job([](const auto& job, const auto& stated, WhatIf& what_if) {
             if (!stated.serialize.value_or(job.serialize))
               what_if.push_back(assign("stream", job.name, "serialize", true));
           }));
  const auto divide = [&](const std::string& key, auto StreamJob::* logged, auto StreamSettings::* stated) {
    Remedy& remedy = remedies.emplace_back(Remedy{"TPump " + key});
    for (const int divisor : {2, 4, 16}) {
      remedy.add(fmt::format("Cut TPump's {} to 1/{}", key, divisor),
                 for_each_job([&](const auto& job, const auto& settings, WhatIf& what_if) {
                   const int value = (settings.*stated).value_or(job.*logged) / divisor;
                   if (value > 0) what_if.push_back(assign("stream", job.name, key, value));
                 }));
    }
  };
  divide("sessions", &StreamJob::sessions, &StreamSettings::sessions);
  divide("pack", &StreamJob::pack, &StreamSettings::pack);
}

void expedite_victims(const Case& found, Remedies& remedies) {
  bool reserved = false;
  for (const std::string& name : found.victims) {
    const WorkloadSettings workload = entry_of(found.settings.workloads, name);
    const bool expedited = workload.expedite.value_or(workload.priority == Priority::kTactical);
    // One reserve serves all expedited workloads.
    if (expedited && std::exchange(reserved, true)) continue;
    Remedy& remedy = remedies.emplace_back(Remedy{"reserve"});
    for (const int reserve : {2, 5, 10}) {
      if (expedited && reserve <= found.settings.awt.expedited_reserve) continue;
      const int kept = std::max(reserve, found.settings.awt.expedited_reserve);
      WhatIf what_if = {assign("awt.expedited_reserve", kept)};
      if (!expedited) what_if.push_back(assign("workload", name, "expedite", true));
      remedy.add(expedited ? fmt::format("Reserve {} AWTs for expedited work", kept)
                           : fmt::format("Expedite {}, with {} AWTs reserved", name, kept),
                 what_if);
    }
  }
}

void lower_priorities(const Case& found, Remedies& remedies) {
  for (const std::string& name : found.culprits) {
    if (found.names.workloads.size() == 1 ||
        entry_of(found.settings.workloads, name).priority == Priority::kLow)
      continue;
    remedies.emplace_back(Remedy{"priority"})
        .add(fmt::format("Run {} at low priority", name), {assign("workload", name, "priority", "low")});
  }
}

// Work that is moved out of a window would only go unscored.
void move_culprits(const Case& found, Remedies& remedies) {
  constexpr std::size_t kLevels = 3;
  if (found.windowed || found.names.workloads.size() == 1) return;
  for (const std::string& name : found.culprits) {
    Remedy& remedy =
        remedies.emplace_back(Remedy{"move",
                                     "It starts that much later, which is not counted as waiting. Past the "
                                     "end of the input it meets no other work."});
    for (const int minutes : {1, 5, 15, 60, 120, 240, 480, 720}) {
      if (remedy.levels.size() == kLevels || minutes * 60 < found.episode_s / 2) continue;
      remedy.add(fmt::format("Start {} {} later", name,
                             minutes < 60 ? counted(minutes, "minute") : counted(minutes / 60, "hour")),
                 {assign("workload", name, "shift_s",
                         entry_of(found.settings.workloads, name).shift_s + minutes * 60)});
    }
  }
}

}  // namespace ampflow::planning
