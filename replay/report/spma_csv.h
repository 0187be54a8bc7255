#pragma once
#include "core/results.h"
#include "core/system.h"
#include "replay/report/csv_writer.h"

namespace ampflow::report {

// A row for each node and period, with the columns of DBC.ResUsageSPMA where it has them.
class SpmaCsv final : public Observer {
 public:
  SpmaCsv(OutputFile& file, const System& system, std::int64_t origin_day);

  void period_ended(const Period& period) override;
  void finish() { csv_.flush(); }

 private:
  void write_cpu(const NodeSpec& node, const NodeSample& sample);
  void write_memory(const NodeSpec& node, const NodeSample& sample);

  CsvWriter csv_;
  const System& system_;
  std::int64_t origin_day_;
};

}  // namespace ampflow::report
