#pragma once
#include <array>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "core/histogram.h"
#include "core/results.h"
#include "core/system.h"
#include "replay/analysis/diagnosis/episodes.h"
#include "replay/analysis/diagnosis/jury.h"
#include "replay/analysis/slip_trend.h"

namespace ampflow::analysis {

// Of completed requests.
struct WorkloadScore {
  Histogram response;
  WideNanos parse_ns = 0;
  WideNanos delay_ns = 0;
  WideNanos awt_wait_ns = 0;
  WideNanos flow_control_wait_ns = 0;
  WideNanos lock_wait_ns = 0;
  WideNanos outage_wait_ns = 0;
  WideNanos session_wait_ns = 0;
  WideNanos turnaround_ns = 0;  // from arrival to response; a TPump job counts once, and not by its packs
  WideNanos cpu_ns = 0;
  WideNanos held_ns = 0;
  Nanos session_wait_max_ns = 0;

  void add(const WorkloadScore& more);
  [[nodiscard]] double response_sum_s() const {
    return response.mean_s() * static_cast<double>(response.count());
  }
};

struct AmpScore {
  Nanos saturated_ns = 0;
  Nanos flow_control_ns = 0;
};

struct NodeScore {
  std::array<WideNanos, kResources> used_max{};  // in one period
  int awts_max = 0;
  Nanos awts_max_period_ns = 0;  // the start of the first period with that many
};

// The figures of a replay. They are the same on every machine.
struct Score {
  Outcome outcome;
  std::uint64_t rejected = 0;
  std::uint64_t failed = 0;
  std::uint64_t amp_tasks = 0;
  WideNanos held_ns = 0;
  bool slip_is_growing = false;
  WorkloadScore all;  // without the work that stands in for what a log lacks
  std::vector<WorkloadScore> workloads;

  int inuse_max = 0;
  int available_min = 0;
  int queue_max = 0;
  std::array<int, kWorkTypeNumbers> work_type_max{};
  std::int64_t flow_control_entries = 0;
  std::vector<AmpScore> amps;
  std::vector<NodeScore> nodes;
  std::vector<RequestResult> table_moves;

  Saturation saturation;
  std::uint64_t digest = 0;

  [[nodiscard]] std::uint64_t completed() const { return all.response.count(); }
  [[nodiscard]] std::uint64_t unfinished() const { return outcome.arrived - completed() - rejected - failed; }
  // On the AMP that had the most of it.
  [[nodiscard]] Nanos worst_ns(Nanos AmpScore::* time) const {
    return std::ranges::max(amps, {}, time).*time;
  }
  // The AMPs that were ever saturated, the longest first.
  [[nodiscard]] std::vector<int> saturated_amps() const;
  // The first `count` workloads, by the response time that they add up to.
  [[nodiscard]] std::vector<std::size_t> heaviest_workloads(std::size_t count) const;
};

// Adds results up as they come, in memory that does not grow with the trace.
class Scorecard final : public Observer {
 public:
  Scorecard(const System& system, const TraceNames& names, bool with_labels = false);

  [[nodiscard]] bool wants_labels() const override { return with_labels_; }
  void request_ended(const RequestResult& result, const RequestDetail& detail) override;
  void amp_seen(const Sighting& sighting) override { jury_.hear(sighting); }
  void period_ended(const Period& period) override;
  Score finish(const Outcome& outcome) &&;

 private:
  void add_holds(const HoldTotals& holds) {
    score_.amp_tasks += holds.count;
    score_.held_ns += holds.sum_ns;
  }
  // How much longer the pack makes its job.
  Nanos lengthen_job(const RequestResult& pack);

  const TraceNames& names_;
  bool with_labels_;
  Score score_;
  SlipTrend slip_;
  Jury jury_;
  EpisodeFinder episodes_;
  std::map<std::uint64_t, std::pair<Nanos, Nanos>> job_spans_ns_;  // by position
};

}  // namespace ampflow::analysis
