#include "replay/study/scenario.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/work/work.h"

namespace ampflow::study {
namespace {

constexpr const char* kAwtsPerRequestKey = "import.awts_per_request";

void check_name(const Settings& what_if, const std::string& key, std::string_view sort,
                const std::string& name, std::span<const std::string> names) {
  if (std::ranges::any_of(names, [&](const std::string& known) { return equal_ignoring_case(known, name); }))
    return;
  throw InputError(
      {.where = what_if.stated_at.lower_bound(key)->second,
       .what = fmt::format("the input has no such {}, so this would change nothing", sort),
       .found = excerpt(name),
       .fix = names.empty() ? "leave the setting out" : "the nearest is " + excerpt(nearest(name, names))});
}

// A site's system file may name more than one log holds. A what-if on a name that is not there is a slip.
void check_names(const traces::SettingChanges& changes, const TraceNames& names) {
  Settings what_if;
  changes.apply_to(what_if);
  for (const WindowSettings& window : what_if.windows) {
    for (const auto& change : window.changes) change(what_if);
  }
  const auto check_exempt = [&](const std::string& section, const ThrottleSettings& throttle) {
    for (const std::string& name : throttle.exempt)
      check_name(what_if, section + ".throttle_exempt", "workload", name, names.workloads);
  };
  check_exempt("system", what_if.throttle);
  for (const auto& [name, workload] : what_if.workloads)
    check_name(what_if, "workload." + name + ".", "workload", name, names.workloads);
  for (const auto& [name, growth] : what_if.workload_growth)
    check_name(what_if, "growth." + name + ".", "workload", name, names.workloads);
  for (const auto& [name, table] : what_if.tables) {
    check_name(what_if, "table." + name + ".", "table", name, std::span(names.tables).subspan(1));
    check_exempt("table." + name, table.throttle);
  }
  std::vector<std::string> streams(names.streams.size());
  std::ranges::transform(names.streams, streams.begin(), &StreamJob::name);
  for (const auto& [name, stream] : what_if.streams)
    check_name(what_if, "stream." + name + ".", "stream", name, streams);
}

// A word that was meant for an option is taken for an input if a flag or quotes are missing.
void refuse_misplaced(const std::string& input) {
  const auto refuse = [&](const char* what, const char* fix) {
    throw InputError({.where = printable(input), .what = what, .fix = fix});
  };
  if (lower_case(input).ends_with(".toml"))
    refuse("settings are not an input", "put --system before this file, or --change if it is a what-if");
  if (std::error_code unknown; input == "-" || std::filesystem::exists(input, unknown)) return;
  if (input.find('=') != std::string::npos)
    refuse("there is no such file",
           "each setting needs a flag of its own, and no blanks: --set awt.total=120");
  if (input.find_first_not_of("0123456789:.,") == std::string::npos) {
    refuse("there is no such file",
           "if this belongs to an option, write it like --from \"2026-03-14 08:30\", --set awt.total=120 or "
           "--vary awt.total=80,120");
  }
}

}  // namespace

Scenario::Scenario(const Options& options) : options_(options.system) {
  for (const std::string& input : options.inputs) refuse_misplaced(input);
  if (!options_.system_file.empty()) described_.add_file(options_.system_file, options.encoding);
  for (const std::string& assignment : options_.logged)
    described_.add_assignment("--logged", assignment, options.encoding);
  if (!options_.change_file.empty()) what_if_.add_file(options_.change_file, options.encoding);
  for (const std::string& assignment : options_.set)
    what_if_.add_assignment("--set", assignment, options.encoding);
}

Settings Scenario::settle(traces::Trace* trace, bool more_to_come) const {
  Settings settings = described();
  if (trace != nullptr) {
    Settings what_if;
    what_if_.apply_to(what_if);
    // These two change how a replay is watched, not what happens in it.
    what_if.stated_at.erase("replay.interval_s");
    what_if.stated_at.erase("replay.backlog_limit");
    // This one is about how the log is read, wherever it is given.
    if (auto stated = what_if.stated_at.extract(kAwtsPerRequestKey)) {
      settings.import = what_if.import;
      settings.stated_at[stated.key()] = stated.mapped();
      settings.stated_as[stated.key()] = what_if.stated_as[stated.key()];
    }
    trace->settle_system(settings, more_to_come || !what_if.stated_at.empty());
  }
  traces::tie_tables_to_amps(settings);
  return lay_over(std::move(settings), what_if_, trace != nullptr ? &trace->names() : nullptr);
}

Settings Scenario::lay_over(Settings settled, const traces::SettingChanges& more, const TraceNames* names) {
  const double awts_per_request = settled.import.awts_per_request;
  more.apply_to(settled);
  if (names != nullptr && settled.import.awts_per_request != awts_per_request) {
    throw InputError({.where = settled.stated_at[kAwtsPerRequestKey],
                      .what = "this is used as the log is read, and cannot be varied afterwards",
                      .fix = "run the command once for each value, given with --logged"});
  }
  if (names != nullptr) check_names(more, traces::names_of_work(*names, settled));
  traces::tie_tables_to_amps(settled);
  return settled;
}

std::vector<std::string> Scenario::what_ifs() const {
  std::vector<std::string> words = options_.set;
  if (!options_.change_file.empty()) words.insert(words.begin(), options_.change_file);
  return words;
}

}  // namespace ampflow::study
