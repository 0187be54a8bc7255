#pragma once
#include <string>
#include <vector>

#include "core/settings.h"
#include "replay/study/options.h"
#include "traces/settings/system_file.h"
#include "traces/trace.h"

namespace ampflow::study {

// The settings that the options ask for, in layers: the system as described, what a log adds, the what-if.
class Scenario {
 public:
  // Reads and checks the options, so that a slip is reported before a long input is read.
  explicit Scenario(const Options& options);

  // With no trace and no what-if.
  [[nodiscard]] Settings described() const {
    Settings settings;
    described_.apply_to(settings);
    return settings;
  }
  // `trace` may be null. With `more_to_come` it counts as a what-if, whatever the options say.
  Settings settle(traces::Trace* trace, bool more_to_come = false) const;
  // As further --set options would. `names` are the trace's, and may be null.
  static Settings lay_over(Settings settled, const traces::SettingChanges& more, const TraceNames* names);
  [[nodiscard]] const std::vector<std::string>& files_named_by_system() const {
    return described_.named_files();
  }
  // The what-if in the user's words.
  [[nodiscard]] std::vector<std::string> what_ifs() const;

 private:
  traces::SettingChanges described_;
  traces::SettingChanges what_if_;
  const SystemOptions& options_;
};

}  // namespace ampflow::study
