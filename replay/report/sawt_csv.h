#pragma once
#include <vector>

#include "core/results.h"
#include "core/system.h"
#include "replay/report/csv_writer.h"

namespace ampflow::report {

// The cells TheDate, TheTime and Secs.
std::string resusage_stamp(std::int64_t origin_day, Nanos end_ns, Nanos interval_ns);

// A row for each AMP and period, with the columns of DBC.ResUsageSAWT.
class SawtCsv final : public Observer {
 public:
  // Throws InputError if the arrivals alone, which span `span_ns`, would need too many rows.
  SawtCsv(OutputFile& file, const System& system, std::int64_t origin_day, Nanos span_ns);

  void period_ended(const Period& period) override;
  void finish() { csv_.flush(); }

 private:
  void check_rows(std::int64_t periods) const;
  void write_sample(int amp, const AmpSample& sample);

  CsvWriter csv_;
  const System& system_;
  std::int64_t origin_day_;
  std::int64_t periods_ = 0;
  std::vector<Nanos> flow_control_left_ns_;  // by AMP, carried on so that whole milliseconds add up
};

}  // namespace ampflow::report
