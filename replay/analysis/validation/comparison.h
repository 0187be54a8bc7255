#pragma once
#include <string>
#include <vector>

#include "core/histogram.h"
#include "core/results.h"
#include "traces/log/log_facts.h"

namespace ampflow::analysis {

struct Pair {
  double logged = 0;
  double predicted = 0;

  // As a share of the logged value. A difference within `slack` is none.
  [[nodiscard]] double error(double slack = 0) const;
};

struct ComparedWorkload {
  std::string name;
  Pair requests{};
  Pair mean_s{};
  Pair p50_s{};
  Pair p95_s{};
  Pair max_s{};
  Pair awt_s{};  // the mean ReqAWTTime; 0 if it was not logged
};

struct ComparedPeriod {
  Nanos end_ns = 0;
  Pair inuse_max;
  Pair flow_control_count;
  Pair flow_control_s;
};

// A log beside its replay on the system that it came from.
struct LogComparison {
  ComparedWorkload all;
  std::vector<ComparedWorkload> workloads;  // by their part of the logged response time, largest first
  std::vector<ComparedPeriod> periods;
  bool given_up = false;
  double unlogged_awt_share =
      0;  // of the replay's AWT time, that of requests which stand in for missing ones
};

// Watches that replay.
class LogComparer final : public Observer {
 public:
  // The periods of ResUsageSAWT that are compared are those between `from_ns` and `to_ns`.
  LogComparer(const traces::LogFacts& log, const TraceNames& names, Nanos from_ns, Nanos to_ns);

  // The replay's period that lines up with the logged ones; 0 if there are none.
  [[nodiscard]] int interval_s() const;

  void request_ended(const RequestResult& result, const RequestDetail& detail) override;
  void period_ended(const Period& period) override;
  [[nodiscard]] LogComparison finish(const Outcome& outcome) const;

 private:
  struct Tally {
    Histogram responses;
    WideNanos held_ns = 0;
    std::uint64_t holders = 0;
  };

  const traces::LogFacts& log_;
  const TraceNames& names_;
  std::vector<Tally> tallies_;  // by workload
  std::vector<traces::LoggedAwtPeriod> logged_periods_;
  std::vector<ComparedPeriod> periods_;
  Nanos interval_ns_ = 0;
  std::size_t next_period_ = 0;
};

}  // namespace ampflow::analysis
