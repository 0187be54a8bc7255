#pragma once
#include <string>
#include <vector>

#include "core/settings.h"
#include "traces/logged_hardware.h"
#include "traces/logged_responses.h"

namespace ampflow::traces {

// What a trace that was made from a log remembers of it, so that it can take the log's place.
struct LogFacts {
  HardwareEvidence evidence;
  int all_amps = 1;  // a request with this many ran on all
  double cpu_s = 0;
  LoggedResponses responses;
  // KEY=VALUE for the hardware that was stated, and for the settings that shaped the demands.
  std::vector<std::string> settings;
  // How many of the trace's notes, from the first, hold however the system is described.
  std::size_t own_notes = 0;
};

// The value for LogFacts::settings.
std::vector<std::string> settings_to_keep(const Settings& described);

// As Trace::settle_system. What was stated at the import holds unless it is stated again. Refuses a
// description that would have given the log's requests other demands.
void settle_imported_log(const std::string& file, LogFacts& log, Settings& described, bool what_if,
                         std::vector<std::string>& notes);

}  // namespace ampflow::traces
