#pragma once
#include <array>
#include <cstdint>
#include <vector>

#include "core/histogram.h"
#include "core/results.h"
#include "core/system.h"

namespace ampflow::analysis {

struct WorkloadScore {
  Histogram response;
  WideNanos parse_ns = 0;
  WideNanos delay_ns = 0;
  WideNanos awt_wait_ns = 0;
  WideNanos flow_control_wait_ns = 0;
  WideNanos lock_wait_ns = 0;
  WideNanos outage_wait_ns = 0;

  void add(const WorkloadScore& more);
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

// Adjacent periods in each of which some message waited for an AWT.
struct Episode {
  SaturatedSpan span;
  int amps = 0;            // that were saturated at some time in it
  int worst_amp = 0;       // saturated longest
  Nanos saturated_ns = 0;  // on that AMP
  bool flow_control = false;
};

// The figures of a whole replay. They are the same on every machine.
struct Score {
  Outcome outcome;
  std::uint64_t rejected = 0;
  std::uint64_t failed = 0;
  std::uint64_t amp_tasks = 0;
  WideNanos held_ns = 0;
  WideNanos session_wait_ns = 0;
  Nanos session_wait_max_ns = 0;
  WorkloadScore all;
  std::vector<WorkloadScore> workloads;

  int inuse_max = 0;
  int available_min = 0;
  int queue_max = 0;
  std::array<int, kWorkTypeNumbers> work_type_max{};
  std::int64_t flow_control_entries = 0;
  std::vector<AmpScore> amps;
  std::vector<NodeScore> nodes;
  std::vector<RequestResult> table_moves;

  std::uint64_t episode_count = 0;
  std::vector<Episode> episodes;  // the longest, in order of time
  std::uint64_t digest = 0;

  [[nodiscard]] std::uint64_t completed() const { return all.response.count(); }
  [[nodiscard]] std::uint64_t unfinished() const { return outcome.arrived - completed() - rejected - failed; }
  // The AMPs that were ever saturated, the longest first.
  [[nodiscard]] std::vector<int> saturated_amps() const;
};

// Adds results up as they come, in memory that does not grow with the trace.
class Scorecard final : public Observer {
 public:
  static constexpr std::size_t kEpisodesKept = 100;

  explicit Scorecard(const System& system);

  void request_ended(const RequestResult& result, const RequestDetail& detail) override;
  void period_ended(const Period& period) override;
  Score finish(const Outcome& outcome) &&;

 private:
  void add_holds(const HoldTotals& holds) {
    score_.amp_tasks += holds.count;
    score_.held_ns += holds.sum_ns;
  }
  void close_episode();

  Score score_;
  Episode episode_;
  std::vector<Nanos> episode_saturated_ns_;  // by AMP
};

// The `count` longest of `episodes`, in order of time.
std::vector<Episode> longest_episodes(std::vector<Episode> episodes, std::size_t count);

}  // namespace ampflow::analysis
