#pragma once
#include <string>
#include <vector>

#include "core/request.h"
#include "core/settings.h"
#include "replay/analysis/scorecard.h"
#include "traces/trace.h"

namespace ampflow::report {

// About the host, and so not the same from run to run.
struct HostRun {
  double wall_s = 0;
  int threads = 1;
  std::string simd;
  double peak_rss_mb = 0;
};

// All that a summary speaks of.
struct Summary {
  const traces::TraceFacts& input;
  const TraceNames& names;
  const Settings& settings;  // as replayed
  const System& system;
  const std::vector<std::string>& what_ifs;  // as given
  const analysis::Score& score;
  HostRun run;
};

std::string summary_json(const Summary& summary);
std::string summary_text(const Summary& summary);

}  // namespace ampflow::report
