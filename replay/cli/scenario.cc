#include "replay/cli/scenario.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/input_error.h"
#include "core/text.h"

namespace ampflow::cli {
namespace {

// A site's system file may name more than one log holds. A what-if on a name that is not there is a slip.
template <class Changed>
void check_names(const Settings& what_if, std::string_view section, const Changed& changed,
                 std::span<const std::string> names) {
  for (const auto& entry : changed) {
    const std::string& name = entry.first;
    if (std::ranges::any_of(names,
                            [&](const std::string& known) { return equal_ignoring_case(known, name); }))
      continue;
    throw InputError(
        {.where = what_if.stated_at.lower_bound(fmt::format("{}.{}.", section, name))->second,
         .what = fmt::format("the input has no such {}, so this would change nothing", section),
         .found = excerpt(name),
         .fix = names.empty() ? "leave the setting out" : "the nearest is " + excerpt(nearest(name, names))});
  }
}

}  // namespace

Scenario::Scenario(const Options& options) : options_(options.system) {
  if (!options_.system_file.empty()) described_.add_file(options_.system_file, options.encoding);
  for (const std::string& assignment : options_.logged)
    described_.add_assignment("--logged", assignment, options.encoding);
  if (!options_.change_file.empty()) what_if_.add_file(options_.change_file, options.encoding);
  for (const std::string& assignment : options_.set)
    what_if_.add_assignment("--set", assignment, options.encoding);
}

Settings Scenario::settle(traces::Trace* trace) const {
  Settings settings;
  described_.apply_to(settings);
  if (trace != nullptr) {
    Settings what_if;
    what_if_.apply_to(what_if);
    check_names(what_if, "workload", what_if.workloads, trace->names().workloads);
    check_names(what_if, "table", what_if.tables, std::span(trace->names().tables).subspan(1));
    std::vector<std::string> streams;
    for (const StreamJob& job : trace->names().streams) streams.push_back(job.name);
    check_names(what_if, "stream", what_if.streams, streams);
    // These two change how a replay is watched, not what happens in it.
    what_if.stated_at.erase("replay.interval_s");
    what_if.stated_at.erase("replay.backlog_limit");
    trace->settle_system(settings, !what_if.stated_at.empty());
  }
  traces::tie_tables_to_amps(settings);
  what_if_.apply_to(settings);
  traces::tie_tables_to_amps(settings);
  return settings;
}

std::vector<std::string> Scenario::what_ifs() const {
  std::vector<std::string> words = options_.set;
  if (!options_.change_file.empty()) words.insert(words.begin(), options_.change_file);
  return words;
}

numa::Topology load_topology(const HostOptions& options) {
  try {
    return numa::Topology(options.topology);
  } catch (const std::invalid_argument& error) {
    throw InputError({.where = "--topology",
                      .what = error.what(),
                      .found = excerpt(options.topology),
                      .fix = "describe a machine as in \"numa:2 core:4 pu:1\""});
  }
}

}  // namespace ampflow::cli
