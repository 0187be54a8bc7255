#include <fmt/ranges.h>

#include <utility>

#include "core/awt_rules.h"
#include "core/load_rules.h"
#include "replay/planning/remedy_kinds.h"
#include "replay/report/wording.h"
#include "traces/settings/setting.h"

namespace ampflow::planning {
namespace {

using report::counted;

// A window overrides the plain key in its hours, so a remedy has to change it there too.
struct Place {
  std::string key;
  std::string when;  // empty, or such as " in window 2"
  int present;
};
using Places = std::vector<Place>;

// The plain key, and then each window that sets it. value_in(settings) is its value.
Places places_of(const Case& found, const std::string& key, const auto& value_in) {
  Places places = {{key, "", value_in(found.settings)}};
  for (std::size_t index = 0; index < found.settings.windows.size(); ++index) {
    Settings alone;
    for (const auto& change : found.settings.windows[index].changes) change(alone);
    if (alone.stated_at.contains(traces::KeyParts(key).plain())) {
      places.push_back({fmt::format("window.{}.{}", index + 1, key), fmt::format(" in window {}", index + 1),
                        value_in(alone)});
    }
  }
  return places;
}

Places system_throttles(const Case& found) {
  return places_of(found, "system.throttle", [](const Settings& one) { return one.throttle.limit; });
}

Places workload_throttles(const Case& found, const std::string& name) {
  return places_of(found, fmt::format("workload.{}.throttle", name),
                   [&](const Settings& one) { return entry_of(one.workloads, name).throttle.limit; });
}

Places table_throttles(const Case& found, const std::string& name) {
  return places_of(found, fmt::format("table.{}.throttle", name),
                   [&](const Settings& one) { return entry_of(one.tables, name).throttle.limit; });
}

Remedy throttle(const Case& found, const Places& places, const std::string& whom) {
  Remedy remedy{"throttle"};
  // Above the limit on new work, a throttle would leave the queues for AWTs as they are.
  const int loosest = AwtRules(found.settings).limit[kWork00];
  for (const int limit : scaled(2 * loosest, {0.5, 0.4, 0.2, 0.08, 0.02}, loosest)) {
    WhatIf what_if;
    for (const Place& place : places) {
      if (place.present == 0 || limit < place.present) what_if.push_back(assign(place.key, limit));
    }
    remedy.add(fmt::format("Throttle {} to {} at once", whom, limit), what_if);
  }
  return remedy;
}

// Tactical work is exempt, or it would wait its turn behind the long requests.
Remedy throttle_system(const Case& found) {
  const ThrottleSettings& present = found.settings.throttle;
  Remedy remedy = throttle(found, system_throttles(found), "the system");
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

void scale_load_limits(const Case& found, std::initializer_list<double> factors, Remedies& remedies) {
  const int jobs_max = found.settings.utilities.max_load_awt > 0 ? 30 : 15;
  for (const Place& place : places_of(found, "utilities.max_load_tasks",
                                      [](const Settings& one) { return one.utilities.max_load_tasks; })) {
    Remedy& remedy = remedies.emplace_back(Remedy{"load limit"});
    for (const int jobs : scaled(place.present, factors, jobs_max)) {
      remedy.add(fmt::format("Run at most {} at once{}", counted(jobs, "load job"), place.when),
                 {assign(place.key, jobs)});
    }
  }
}

}  // namespace

void throttle_culprits(const Case& found, Remedies& remedies) {
  for (const std::string& name : found.culprits)
    remedies.push_back(throttle(found, workload_throttles(found, name), name));
  if (found.names.workloads.size() > 1) remedies.push_back(throttle_system(found));
  if (!found.table.empty())
    remedies.push_back(throttle(found, table_throttles(found, found.table), "the table " + found.table));
}

void loosen_throttles(const Case& found, Remedies& remedies) {
  const auto loosen = [&](const Places& places, const std::string& whom) {
    for (const auto& [key, when, present] : places) {
      if (present == 0) continue;
      Remedy& remedy = remedies.emplace_back(Remedy{"looser throttle"});
      for (const int limit : scaled(present, {1.5, 2, 4}, kCountMax))
        remedy.add(fmt::format("Raise the throttle on {} to {}{}", whom, limit, when), {assign(key, limit)});
      remedy.add(fmt::format("Lift the throttle on {}{}", whom, when), {assign(key, 0)});
    }
  };
  loosen(system_throttles(found), "the system");
  for (const std::string& name : found.names.workloads) loosen(workload_throttles(found, name), name);
  for (const std::string& name : found.names.tables)
    loosen(table_throttles(found, name), "the table " + name);
}

void limit_loads(const Case& found, Remedies& remedies) {
  scale_load_limits(found, {0.7, 0.5, 0.3, 0.1}, remedies);
}

void admit_loads(const Case& found, Remedies& remedies) {
  const auto& utilities = found.settings.utilities;
  if (utilities.reject_over_limit) {
    remedies.emplace_back(Remedy{"load delay"})
        .add("Delay load jobs that are over the limits, in place of rejecting them",
             {"utilities.over_limit=delay"});
  }
  scale_load_limits(found, {1.5, 2, 4}, remedies);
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
  if (found.names.workloads.size() == 1) return;
  for (const std::string& name : found.culprits) {
    const auto is_low = [&](const Settings& one) {
      return entry_of(one.workloads, name).priority == Priority::kLow ? 1 : 0;
    };
    WhatIf what_if;
    for (const Place& place : places_of(found, fmt::format("workload.{}.priority", name), is_low)) {
      if (place.present == 0) what_if.push_back(assign(place.key, "low"));
    }
    remedies.emplace_back(Remedy{"priority"}).add(fmt::format("Run {} at low priority", name), what_if);
  }
}

// Work that is moved out of a window would only go unscored.
void move_culprits(const Case& found, Remedies& remedies) {
  constexpr std::size_t kLevels = 3;
  if (found.windowed || found.names.workloads.size() == 1) return;
  std::string cost =
      "It starts that much later, which is not counted as waiting. Past the end of the input it meets no "
      "other work.";
  if (found.settings.replay.arrival_rate != 1) cost += " shift_s is divided by replay.arrival_rate.";
  for (const std::string& name : found.culprits) {
    Remedy& remedy = remedies.emplace_back(Remedy{"move", cost});
    for (const int minutes : {1, 5, 15, 60, 120, 240, 480, 720}) {
      if (remedy.levels.size() == kLevels || minutes * 60 < found.episode_s / 2) continue;
      remedy.add(fmt::format("Start {} {} later", name,
                             minutes < 60 ? counted(minutes, "minute") : counted(minutes / 60, "hour")),
                 {assign("workload", name, "shift_s",
                         entry_of(found.settings.workloads, name).shift_s +
                             minutes * 60 * found.settings.replay.arrival_rate)});
    }
  }
}

}  // namespace ampflow::planning
