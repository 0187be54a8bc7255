#pragma once
#include <string>
#include <utility>
#include <vector>

#include "replay/report/result_json.h"
#include "replay/report/wording.h"

namespace ampflow::report {

// About the host, and so not the same from run to run.
struct HostRun {
  double wall_s = 0;
  double input_s = 0;  // of that, before the replay
  std::string simd;
  double peak_rss_mb = 0;
};

// All that a summary speaks of.
struct Summary {
  const traces::TraceFacts& input;
  const Settings& settings;                  // as replayed
  const std::vector<std::string>& what_ifs;  // as given
  const analysis::Replayed& replayed;
  const analysis::Replayed* at_two_awts;  // null unless a log left that number to be assumed
  HostRun run;

  const TraceNames& names = replayed.names;
  const System& system = replayed.system;
  const analysis::Score& score = replayed.score;

  [[nodiscard]] std::string stamp(Nanos at_ns) const { return report::stamp(input.origin_day, at_ns); }
};

Json summary_json(const Summary& summary);
std::string summary_text(const Summary& summary);

// The parts of the text that the report shows too.
std::vector<std::pair<std::string, std::string>> heading(const Summary& summary);
std::string doubt(const Summary& summary);  // the verdict at two AWTs a request, or nothing
std::vector<std::string> opening_remarks(const Summary& summary);  // what went wrong, other than AWTs
std::vector<std::string> closing_remarks(const Summary& summary);
std::vector<std::string> assumed(const Summary& summary);

}  // namespace ampflow::report
