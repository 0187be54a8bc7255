#pragma once
#include <vector>

#include "replay/report/sawt_csv.h"
#include "replay/report/spma_csv.h"

namespace ampflow::report {

// Decides which periods get rows in sawt.csv and spma.csv, and keeps those within their limit.
class PeriodTables final : public Observer {
 public:
  // A longer time in which no AWT is in use is left out, as it may be the years up to a stray date.
  static constexpr Nanos kIdleMaxNs = 7 * kDay;

  // Throws InputError if the arrivals alone, which span `span_ns`, would need too many rows.
  PeriodTables(OutputFile& sawt, OutputFile& spma, const System& system, std::int64_t origin_day,
               Nanos span_ns);

  // Throws InputError.
  void period_ended(const Period& period) override;
  void finish();
  [[nodiscard]] Nanos left_out_ns() const { return left_out_ns_; }

 private:
  // Periods in a row that are all alike.
  struct Run {
    Nanos start_ns;
    std::int64_t periods;
    std::vector<AmpSample> amps;
    std::vector<NodeSample> nodes;
  };

  void check_rows(std::int64_t periods) const;
  [[nodiscard]] bool continues_last_run(const Period& period) const;
  [[nodiscard]] bool is_worth_holding() const;
  void write_held();

  const System& system_;
  std::int64_t origin_day_;
  SawtCsv sawt_;
  SpmaCsv spma_;
  Nanos idle_ns_ = 0;  // up to now
  Nanos left_out_ns_ = 0;
  std::int64_t written_periods_ = 0;
  // Long runs take little room here and much on disk, so they wait in case the limit is passed.
  std::vector<Run> held_;
  std::int64_t held_periods_ = 0;
};

}  // namespace ampflow::report
