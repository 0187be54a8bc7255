#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "traces/log/covered_time.h"
#include "traces/log/log_facts.h"
#include "traces/log/rows/stray_dates.h"
#include "traces/log/tables.h"

namespace ampflow::traces {

// The tables that describe the system as a whole, added up by period as they are read.
class UsageTables {
 public:
  // `table` is the summary table, ResUsageSAWT, ResUsageSPMA or the system's size.
  void read(LogTable table, ByteStream& text, const Header& header, const Spelling& spelling);

  struct CpuPeriod {
    Nanos length_ns = 0;
    double busy_s = 0;
    double service_s = 0;  // the operating system's part of it
    std::vector<bool> nodes_seen;
  };
  // Requests that were only counted.
  struct Summary {
    double requests = 0;
    double elapsed_s = 0;
    double cpu_s = 0;
  };
  static constexpr Nanos kSummaryPeriodNs = 600 * kSecond;

  // These are on the system's own clock: by the period's end, and by its start and the AMPs of a request.
  std::map<Nanos, CpuPeriod> cpu_periods;
  std::map<std::pair<Nanos, std::uint16_t>, Summary> summaries;
  std::uint64_t repeated_rows = 0;

  [[nodiscard]] std::uint64_t count_stray_rows(const LoggedDays& days) const;

  // KEY=VALUE for the nodes, AMPs and CPUs that the tables show, and the file that shows them.
  [[nodiscard]] std::vector<std::string> hardware() const;
  [[nodiscard]] const std::string& hardware_file() const { return hardware_file_; }
  [[nodiscard]] int awt_limit() const { return awt_limit_; }
  // AWTs in use for each one of new work, if ResUsageSAWT has enough samples to say.
  [[nodiscard]] std::optional<double> awts_per_request() const;
  // Those that overlap `covered`, with times that count from `origin_ns`. All are on the system's clock.
  [[nodiscard]] std::vector<LoggedAwtPeriod> awt_periods(const CoveredTime& covered, Nanos origin_ns) const;
  // Adds a note for each ResUsage table that misses much of that time.
  void note_gaps(const CoveredTime& covered, std::vector<std::string>& notes) const;

 private:
  struct Node {
    std::size_t number = 0;
    int cpus = 0;
    std::optional<int> amps{};
    std::set<int> amps_seen{};
  };
  struct AwtPeriod {
    LoggedAwtPeriod figures;
    int rows = 0;
    std::vector<bool> amps_seen;
  };
  struct Size {
    int nodes;
    int amps;
    int cpus;
  };

  Node& node_of(const Row& row);
  Nanos count_period_end(const Row& row);
  void add_size(const Row& row);
  void add_summary(const Row& row);
  void add_sawt(const Row& row);
  void add_spma(const Row& row);

  std::map<std::string, Node, std::less<>> nodes_;
  std::map<Nanos, AwtPeriod> awt_periods_;
  std::unordered_set<std::uint64_t> earlier_summaries_;  // hashes of the rows of other files
  std::vector<std::uint64_t> summary_hashes_;
  std::map<Nanos, std::uint64_t> rows_by_midnight_;
  std::uint64_t undated_rows_ = 0;
  std::optional<Size> size_;
  std::string hardware_file_;
  int awt_limit_ = 0;
  double new_work_inuse_ = 0;
  double all_inuse_ = 0;
};

}  // namespace ampflow::traces
