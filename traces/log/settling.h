#pragma once
#include <string>
#include <vector>

#include "traces/log/log_source.h"
#include "traces/log/rows/query_rows.h"
#include "traces/log/survey.h"
#include "traces/trace.h"

namespace ampflow::traces {

// Completes the description of the logged system from the log, and calibrates the log against it.
class Settling {
 public:
  Settling(const Survey& survey, const TraceNames& names, Settings& described, TraceFacts& facts,
           CalibratedLog& log)
      : survey_(survey), names_(names), described_(described), facts_(facts), log_(log) {}

  // As Trace::settle_system.
  void settle(const UsageTables& usage, const QueryRows& rows, bool what_if);

 private:
  [[nodiscard]] Reliance& reliance() { return facts_.log->reliance; }
  [[nodiscard]] bool is_stated(const std::string& key) const { return described_.stated_at.contains(key); }
  // Returns false if the user has stated that key.
  bool infer(const std::string& assignment);

  void take_usage_settings(const UsageTables& usage);
  void require_amps(const QueryRows& rows) const;
  void settle_load_tasks();
  void settle_awts_per_request(const UsageTables& usage);
  void settle_priorities();

  void check_hidden_delays(const QueryRows& rows);
  void settle_delays();
  void adopt_throttles(const std::vector<bool>& delayed, const std::vector<bool>& open, bool system_declared);
  void add_up_fixed_waits();

  void calibrate();
  // These three return whether they changed the description.
  bool heed_queue_evidence();
  bool raise_awts(double fullness);
  bool expedite(std::vector<std::string> passers);
  void add_up_calibration();
  void note_disks();

  const Survey& survey_;
  const TraceNames& names_;
  Settings& described_;
  TraceFacts& facts_;
  CalibratedLog& log_;
};

}  // namespace ampflow::traces
