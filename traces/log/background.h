#pragma once
#include <array>
#include <map>
#include <string>
#include <vector>

#include "traces/log/covered_time.h"
#include "traces/log/ordered_log.h"
#include "traces/log/rows/usage_tables.h"
#include "traces/log/stand_ins.h"

namespace ampflow::traces {

// The work that a request log lacks, as far as ResUsageSPMA and the summary table show it.
class Background {
 public:
  Background() = default;
  // `offset_ns` is that of the system's clock from the log's.
  Background(const UsageTables& usage, Nanos offset_ns);

  // Every request of the log, and then finish(). It adds the workloads that it needs.
  void observe(const LoggedRequest& request);
  void finish(const OrderedLog& log, const CoveredTime& covered, std::vector<std::string>& workloads);

  // Of the system's CPU time, what the log holds; 0 if that is not known.
  [[nodiscard]] double logged_share() const { return logged_share_; }
  [[nodiscard]] bool has_copies() const { return has_copies_; }
  [[nodiscard]] bool copies_smallest() const { return copies_smallest_; }
  [[nodiscard]] bool empty() const { return series_.empty() && !has_copies_; }

  // The log with the background in it, in order of start.
  class Reader {
   public:
    Reader(const OrderedLog& log, const Background& background, bool with_labels = false);
    bool next(LogEntry& entry);

   private:
    // A request that is to come, and how often.
    struct Due {
      LogEntry entry;
      Nanos gap_ns;
      std::int64_t left;
    };

    void take_due(LogEntry& entry);
    void plan_copies(const LogEntry& entry);

    OrderedLog::Reader log_;
    const Background& background_;
    LogEntry ahead_;  // the log's next
    bool has_ahead_ = false;
    std::array<double, 65> owed_copies_{};  // by the size of a request's CPU time
    std::multimap<Nanos, Due> due_;
  };

 private:
  struct Period {
    Nanos from_ns;
    Nanos to_ns;
    double busy_s;
    double service_s;
    double logged_s = 0;  // on the AMPs, and counted in summaries
    double parser_s = 0;
    double copyable_s = 0;  // the part of logged_s that is of stand-ins
    double begun_s = 0;     // all CPU time of those that begin in it
    double copies = 0;      // to make of each of those
  };
  // Like requests at even gaps.
  struct Series {
    LoggedRequest first;
    Nanos gap_ns;
    std::int64_t count;
  };

  [[nodiscard]] std::size_t period_after(Nanos at_ns) const;
  // The one that holds it, or else periods_.size().
  [[nodiscard]] std::size_t period_at(Nanos at_ns) const;
  void spread(TimeSpan span, double cpu_s, double Period::* sum_s);
  void count_stand_in(const LoggedRequest& request);
  void add_summaries(const CoveredTime& covered);
  void clip_periods(const CoveredTime& covered);
  void heed_threshold(const OrderedLog& log, double missing_s);
  void fill_periods(double share_of_gaps);
  double fill(Period& period, double missing_s);
  void add_overhead(const Period& period, double overhead_s);

  const UsageTables* usage_ = nullptr;
  Nanos offset_ns_ = 0;
  std::vector<Period> periods_;
  std::vector<Series> series_;
  ThresholdFinder threshold_;
  StandIns stand_ins_;
  double logged_s_ = 0;
  double summarized_s_ = 0;
  double logged_share_ = 0;
  bool has_copies_ = false;
  bool copies_smallest_ = false;
  std::uint16_t unlogged_workload_ = 0;
  std::uint16_t overhead_workload_ = 0;
};

}  // namespace ampflow::traces
