#include "replay/engine/periods.h"

#include <algorithm>
#include <utility>

namespace ampflow::engine {
namespace {

void include_earlier(AmpSample& sample, const AmpSample& earlier) {
  for (int type = 0; type < kWorkTypes; ++type)
    sample.type_max[type] = std::max(sample.type_max[type], earlier.type_max[type]);
  sample.inuse_max = std::max(sample.inuse_max, earlier.inuse_max);
  sample.available_min = std::min(sample.available_min, earlier.available_min);
  sample.queued_max = std::max(sample.queued_max, earlier.queued_max);
  sample.flow_control_entries += earlier.flow_control_entries;
  sample.flow_control_ns += earlier.flow_control_ns;
  sample.saturated_ns += earlier.saturated_ns;
}

void include_earlier(NodeSample& sample, const NodeSample& earlier) {
  for (int resource = 0; resource < kResources; ++resource) sample.used[resource] += earlier.used[resource];
  sample.awts_inuse_max = std::max(sample.awts_inuse_max, earlier.awts_inuse_max);
}

}  // namespace

void Periods::close(Nanos next_event_ns) {
  tell(end_ns_ - interval_ns_, end_ns_, 1);
  const std::int64_t quiet = (next_event_ns - end_ns_) / interval_ns_;
  if (quiet > 0) tell(end_ns_, end_ns_ + interval_ns_, quiet);
  end_ns_ += (quiet + 1) * interval_ns_;
}

void Periods::set_aside(Nanos now_ns) {
  earlier_saturated_ = sample(now_ns, now_ns);
  earlier_amps_ = amps_;
  earlier_nodes_ = nodes_;
}

SaturatedSpan Periods::sample(Nanos end_ns, Nanos next_start_ns) {
  SaturatedSpan saturated = std::exchange(earlier_saturated_, {});
  for (std::size_t shard = 0; shard < crew_.size(); ++shard)
    saturated.add(crew_.shard(shard).close_period(end_ns, next_start_ns, amps_, nodes_));
  for (std::size_t amp = 0; amp < earlier_amps_.size(); ++amp)
    include_earlier(amps_[amp], earlier_amps_[amp]);
  for (std::size_t node = 0; node < earlier_nodes_.size(); ++node)
    include_earlier(nodes_[node], earlier_nodes_[node]);
  earlier_amps_.clear();
  earlier_nodes_.clear();
  return saturated;
}

void Periods::tell(Nanos start_ns, Nanos end_ns, std::int64_t repeats) {
  const Period period{.start_ns = start_ns,
                      .repeats = repeats,
                      .saturated = sample(end_ns, end_ns + (repeats - 1) * interval_ns_),
                      .amps = amps_,
                      .nodes = nodes_};
  for (Observer* observer : observers_) observer->period_ended(period);
}

}  // namespace ampflow::engine
