#pragma once
#include <string>
#include <vector>

#include "traces/log/calibration/run.h"
#include "traces/log/log_facts.h"

// The settings on which a log's demands depend, and how a binary trace keeps them.
namespace ampflow::traces {

// Applies KEY=VALUE as if `where` had stated it, unless the key is stated already. Returns whether it did.
bool supply(Settings& described, const std::string& where, const std::string& assignment);
// The key of a workload's setting.
std::string workload_key(const std::string& workload, std::string_view setting);

int count_throttles(const Settings& settings);
// Its origin and its workloads are left to the caller.
LoggedSystem logged_system(const Settings& described, int all_amps);

// The value for TraceFacts::assumptions.
std::map<std::string, std::string> assumptions_of(const LogFacts& log, const Settings& described);

// The value for LogFacts::settings.
std::vector<std::string> settings_to_keep(const Settings& described);

// As Trace::settle_system. What was stated or inferred at the import holds unless it is stated again.
// Refuses a description that would have given the log's requests other demands.
void settle_imported_log(const std::string& file, LogFacts& log, Settings& described, bool what_if,
                         std::vector<std::string>& notes);

}  // namespace ampflow::traces
