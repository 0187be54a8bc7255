#include "replay/analysis/scorecard.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <functional>

namespace ampflow::analysis {

void WorkloadScore::add(const WorkloadScore& more) {
  response.add(more.response);
  parse_ns += more.parse_ns;
  delay_ns += more.delay_ns;
  awt_wait_ns += more.awt_wait_ns;
  flow_control_wait_ns += more.flow_control_wait_ns;
  lock_wait_ns += more.lock_wait_ns;
  outage_wait_ns += more.outage_wait_ns;
}

std::vector<int> Score::saturated_amps() const {
  std::vector<int> saturated;
  for (int amp = 0; amp < std::ssize(amps); ++amp) {
    if (amps[amp].saturated_ns > 0) saturated.push_back(amp);
  }
  std::ranges::stable_sort(saturated, std::greater(), [&](int amp) { return amps[amp].saturated_ns; });
  return saturated;
}

std::vector<Episode> longest_episodes(std::vector<Episode> episodes, std::size_t count) {
  std::ranges::stable_sort(episodes, std::greater(), &Episode::saturated_ns);
  episodes.resize(std::min(count, episodes.size()));
  std::ranges::sort(episodes, {}, [](const Episode& episode) { return episode.span.from_ns; });
  return episodes;
}

Scorecard::Scorecard(const System& system) : episode_saturated_ns_(system.amps) {
  score_.workloads.resize(system.workloads);
  score_.nodes.resize(system.nodes.size());
  score_.amps.resize(system.amps);
  score_.available_min = system.awt.unassigned;
}

void Scorecard::request_ended(const RequestResult& result, const RequestDetail& /*detail*/) {
  const HoldTotals& holds = result.holds;
  const auto figures = std::to_array<std::int64_t>(
      {static_cast<std::int64_t>(result.position),
       static_cast<std::int64_t>(2 * result.pack) + static_cast<int>(result.status), result.arrival_ns,
       result.start_ns, result.first_step_ns, result.end_ns, result.delay_ns, result.waits.awt_ns,
       result.waits.flow_control_ns, result.waits.lock_ns, static_cast<std::int64_t>(holds.sum_ns),
       holds.longest_ns, holds.shortest_ns, std::int64_t{holds.count} << 32 | holds.longest_amp});
  // Summed, since each carries its position: one request's hash then need not wait for the last.
  score_.digest += XXH3_64bits(figures.data(), sizeof figures);
  if (result.status != Status::kCompleted) {
    ++(result.status == Status::kRejected ? score_.rejected : score_.failed);
    add_holds(holds);
    return;
  }
  if (result.moved_table != 0) score_.table_moves.push_back(result);

  WorkloadScore& workload = score_.workloads[result.workload];
  workload.response.add(result.response_ns());
  workload.parse_ns += result.first_step_ns - result.start_ns - result.delay_ns;
  workload.delay_ns += result.delay_ns;
  workload.awt_wait_ns += result.waits.awt_ns;
  workload.flow_control_wait_ns += result.waits.flow_control_ns;
  workload.lock_wait_ns += result.waits.lock_ns;
  workload.outage_wait_ns += result.waits.outage_ns;
  add_holds(holds);
  score_.session_wait_ns += result.start_ns - result.arrival_ns;
  score_.session_wait_max_ns = std::max(score_.session_wait_max_ns, result.start_ns - result.arrival_ns);
}

void Scorecard::period_ended(const Period& period) {
  for (std::size_t amp = 0; amp < period.amps.size(); ++amp) {
    const AmpSample& sample = period.amps[amp];
    score_.inuse_max = std::max<int>(score_.inuse_max, sample.inuse_max);
    score_.available_min = std::min<int>(score_.available_min, sample.available_min);
    score_.queue_max = std::max(score_.queue_max, sample.queued_max);
    for (int type = 0; type < kWorkTypes; ++type) {
      int& most = score_.work_type_max[kWorkTypeNumber[type]];
      most = std::max<int>(most, sample.type_max[type]);
    }
    score_.flow_control_entries += sample.flow_control_entries;
    score_.amps[amp].saturated_ns += sample.saturated_ns * period.repeats;
    score_.amps[amp].flow_control_ns += sample.flow_control_ns * period.repeats;
    episode_saturated_ns_[amp] += sample.saturated_ns * period.repeats;
    episode_.flow_control |= sample.flow_control_ns > 0;
  }
  for (std::size_t index = 0; index < period.nodes.size(); ++index) {
    const NodeSample& sample = period.nodes[index];
    NodeScore& node = score_.nodes[index];
    for (int resource = 0; resource < kResources; ++resource)
      node.used_max[resource] = std::max(node.used_max[resource], sample.used[resource]);
    if (sample.awts_inuse_max > node.awts_max) node.awts_max_period_ns = period.start_ns;
    node.awts_max = std::max(node.awts_max, sample.awts_inuse_max);
  }
  if (period.saturated.empty()) return close_episode();
  episode_.span.add(period.saturated);
}

void Scorecard::close_episode() {
  if (episode_.span.empty()) return;
  const auto worst = std::ranges::max_element(episode_saturated_ns_);
  episode_.worst_amp = static_cast<int>(worst - episode_saturated_ns_.begin());
  episode_.saturated_ns = *worst;
  episode_.amps =
      static_cast<int>(std::ranges::count_if(episode_saturated_ns_, [](Nanos ns) { return ns > 0; }));
  if (episode_.amps > 0) {
    ++score_.episode_count;
    score_.episodes.push_back(episode_);
  }
  if (score_.episodes.size() == 2 * kEpisodesKept)
    score_.episodes = longest_episodes(score_.episodes, kEpisodesKept);
  episode_ = {};
  std::ranges::fill(episode_saturated_ns_, 0);
}

Score Scorecard::finish(const Outcome& outcome) && {
  close_episode();
  score_.episodes = longest_episodes(score_.episodes, kEpisodesKept);
  for (const WorkloadScore& workload : score_.workloads) score_.all.add(workload);
  for (const CatchUp& catch_up : outcome.catch_ups) add_holds(catch_up.holds);
  score_.outcome = outcome;
  return std::move(score_);
}

}  // namespace ampflow::analysis
