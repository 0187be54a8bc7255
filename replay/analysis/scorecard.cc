#include "replay/analysis/scorecard.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <functional>
#include <numeric>

namespace ampflow::analysis {

void WorkloadScore::add(const WorkloadScore& more) {
  using Self = WorkloadScore;
  response.add(more.response);
  for (WideNanos Self::* sum :
       {&Self::parse_ns, &Self::delay_ns, &Self::awt_wait_ns, &Self::flow_control_wait_ns,
        &Self::lock_wait_ns, &Self::outage_wait_ns, &Self::session_wait_ns, &Self::turnaround_ns,
        &Self::cpu_ns, &Self::held_ns}) {
    this->*sum += more.*sum;
  }
  session_wait_max_ns = std::max(session_wait_max_ns, more.session_wait_max_ns);
}

std::vector<int> Score::saturated_amps() const {
  std::vector<int> saturated;
  for (int amp = 0; amp < std::ssize(amps); ++amp) {
    if (amps[amp].saturated_ns > 0) saturated.push_back(amp);
  }
  std::ranges::stable_sort(saturated, std::greater(), [&](int amp) { return amps[amp].saturated_ns; });
  return saturated;
}

std::vector<std::size_t> Score::heaviest_workloads(std::size_t count) const {
  std::vector<std::size_t> numbers(workloads.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::stable_sort(numbers, std::greater(),
                           [&](std::size_t number) { return workloads[number].response_sum_s(); });
  numbers.resize(std::min(count, numbers.size()));
  return numbers;
}

Scorecard::Scorecard(const System& system, const TraceNames& names, bool with_labels)
    : names_(names), with_labels_(with_labels), jury_(system), episodes_(system) {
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
    return add_holds(holds);
  }
  if (result.moved_table != 0) score_.table_moves.push_back(result);

  WorkloadScore& workload = score_.workloads[result.workload];
  workload.response.add(result.response_ns());
  workload.parse_ns += result.first_step_ns - result.start_ns - result.delay_ns;
  workload.turnaround_ns += result.pack == 0 ? result.end_ns - result.arrival_ns : lengthen_job(result);
  workload.cpu_ns += result.cpu_ns;
  workload.held_ns += holds.sum_ns;
  score_.amp_tasks += holds.count;
  slip_.add(result.arrival_ns, result.start_ns);

  const Waits& waits = result.waits;
  const Nanos slip_ns = result.start_ns - result.arrival_ns;
  if ((result.delay_ns | waits.awt_ns | waits.flow_control_ns | waits.lock_ns | waits.outage_ns | slip_ns) ==
      0)
    return;
  workload.delay_ns += result.delay_ns;
  workload.awt_wait_ns += waits.awt_ns;
  workload.flow_control_wait_ns += waits.flow_control_ns;
  workload.lock_wait_ns += waits.lock_ns;
  workload.outage_wait_ns += waits.outage_ns;
  workload.session_wait_ns += slip_ns;
  workload.session_wait_max_ns = std::max(workload.session_wait_max_ns, slip_ns);
}

Nanos Scorecard::lengthen_job(const RequestResult& pack) {
  auto& [from_ns, to_ns] = job_spans_ns_.try_emplace(pack.position, pack.end_ns, pack.end_ns).first->second;
  const Nanos before_ns = to_ns - from_ns;
  from_ns = std::min(from_ns, pack.arrival_ns);
  to_ns = pack.end_ns;
  return to_ns - from_ns - before_ns;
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
  }
  for (std::size_t index = 0; index < period.nodes.size(); ++index) {
    const NodeSample& sample = period.nodes[index];
    NodeScore& node = score_.nodes[index];
    for (int resource = 0; resource < kResources; ++resource)
      node.used_max[resource] = std::max(node.used_max[resource], sample.used[resource]);
    if (sample.awts_inuse_max > node.awts_max) node.awts_max_period_ns = period.start_ns;
    node.awts_max = std::max(node.awts_max, sample.awts_inuse_max);
  }
  episodes_.add(period, jury_.judge(period));
}

Score Scorecard::finish(const Outcome& outcome) && {
  score_.outcome = outcome;
  score_.saturation = std::move(episodes_).finish();
  score_.slip_is_growing = slip_.growing();
  for (const CatchUp& catch_up : outcome.catch_ups) add_holds(catch_up.holds);
  for (std::size_t number = 0; number < score_.workloads.size(); ++number) {
    const WorkloadScore& workload = score_.workloads[number];
    score_.held_ns += workload.held_ns;
    if (is_background(names_.workloads[number])) {
      score_.outcome.arrived -= workload.response.count();
    } else {
      score_.all.add(workload);
    }
  }
  return std::move(score_);
}

}  // namespace ampflow::analysis
