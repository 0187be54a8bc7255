#pragma once
#include <vector>

#include "core/results.h"
#include "core/system.h"
#include "replay/report/csv_writer.h"

namespace ampflow::report {

// A row for each AMP and period, with the columns of DBC.ResUsageSAWT.
class SawtCsv {
 public:
  SawtCsv(OutputFile& file, const System& system);

  // `stamp` is the cells TheDate, TheTime and Secs.
  void write(std::string_view stamp, std::span<const AmpSample> amps);
  void finish() { csv_.flush(); }

 private:
  void write_sample(int amp, const AmpSample& sample);

  CsvWriter csv_;
  const System& system_;
  std::vector<Nanos> flow_control_left_ns_;  // by AMP, carried on so that whole milliseconds add up
};

}  // namespace ampflow::report
