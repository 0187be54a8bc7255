#pragma once
#include "core/results.h"
#include "core/system.h"
#include "replay/report/csv_writer.h"

namespace ampflow::report {

// A row for each node and period, with the columns of DBC.ResUsageSPMA where it has them.
class SpmaCsv {
 public:
  SpmaCsv(OutputFile& file, const System& system);

  // `stamp` is the cells TheDate, TheTime and Secs.
  void write(std::string_view stamp, std::span<const NodeSample> nodes);
  void finish() { csv_.flush(); }

 private:
  void write_cpu(const NodeSpec& node, const NodeSample& sample);
  void write_memory(const NodeSpec& node, const NodeSample& sample);

  CsvWriter csv_;
  const System& system_;
};

}  // namespace ampflow::report
