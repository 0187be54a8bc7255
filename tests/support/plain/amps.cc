#include "tests/support/plain/amps.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "core/fair_share.h"

namespace ampflow::test {

using State = PlainTask::State;

void PlainTask::run_at(double cpu_speed) {
  if (cpu_speed == 1 || wants[kCpu] == 0) return;
  const double cpu = wants[kCpu] / 1e6;
  const double scale = 1 - cpu + cpu / cpu_speed;
  for (Nanos* ns : {&base_ns, &hot_ns}) *ns = round_nanos(static_cast<double>(*ns) * scale);
  ns_per_row *= scale;
  for (int resource = 0; resource < kResources; ++resource)
    wants[resource] =
        static_cast<std::uint32_t>(round_nanos(wants[resource] / (resource == kCpu ? cpu_speed : 1) / scale));
}

PlainAmps::PlainAmps(const System& system, const hashmap::Health& health)
    : system_(system),
      amps_(system.amps),
      health_(health),
      nodes_(system.nodes.size()),
      in_use_(nodes_.size()) {
  for (Amp& amp : amps_)
    amp.sample.available = amp.sample.available_min = static_cast<std::int16_t>(system.awt.unassigned);
}

bool PlainAmps::gate_closed(int amp, WorkType type) const {
  return amps_[amp].queued[type] >= system_.flow.queue_limit;
}

int PlainAmps::unassigned_in_use(const Amp& amp) const {
  int used = 0;
  for (int type = 0; type < kWorkTypes; ++type)
    used += std::max(0, amp.inuse[type] - system_.awt.reserve[type]);
  return used;
}

bool PlainAmps::may_start(const Amp& amp, WorkType type) const {
  return amp.inuse[type] < system_.awt.limit[type] &&
         (amp.inuse[type] < system_.awt.reserve[type] || unassigned_in_use(amp) < system_.awt.unassigned);
}

bool PlainAmps::offer(PlainTask& task) {
  Amp& amp = amps_[task.amp];
  const bool starts = may_start(amp, task.type);
  ++(starts ? amp.inuse : amp.queued)[task.type];
  look_at(amp);
  return starts;
}

PlainTask* PlainAmps::next_from_queue(int amp_number) {
  Amp& amp = amps_[amp_number];
  if (amp.sample.queued == 0) return nullptr;
  PlainTask* next = nullptr;
  for (PlainTask& task : tasks) {
    if (task.amp != amp_number || task.state != State::kQueued || !may_start(amp, task.type)) continue;
    if (next == nullptr || task.type > next->type ||
        (task.type == next->type && task.rules.priority < next->rules.priority))
      next = &task;
  }
  if (next == nullptr) return nullptr;
  --amp.queued[next->type];
  ++amp.inuse[next->type];
  look_at(amp);
  return next;
}

void PlainAmps::give_back(const PlainTask& task) {
  Amp& amp = amps_[task.amp];
  --(task.state == State::kQueued ? amp.queued : amp.inuse)[task.type];
  look_at(amp);
}

void PlainAmps::look_at(Amp& amp) {
  AmpSample& sample = amp.sample;
  for (int type = 0; type < kWorkTypes; ++type) {
    sample.inuse[type] = static_cast<std::int16_t>(amp.inuse[type]);
    sample.type_max[type] = std::max(sample.type_max[type], sample.inuse[type]);
  }
  sample.inuse_max =
      std::max(sample.inuse_max, static_cast<std::int16_t>(std::reduce(amp.inuse.begin(), amp.inuse.end())));
  sample.available = static_cast<std::int16_t>(system_.awt.unassigned - unassigned_in_use(amp));
  sample.available_min = std::min(sample.available_min, sample.available);
  sample.queued = std::reduce(amp.queued.begin(), amp.queued.end());
  sample.queued_max = std::max(sample.queued_max, sample.queued);
  if (sample.queued > 0) saturated_.add({now_ns_, now_ns_});
  const bool closed = std::ranges::max(amp.queued) >= system_.flow.queue_limit;
  if (closed && !sample.flow_controlled) ++sample.flow_control_entries;
  sample.flow_controlled = closed;
}

void PlainAmps::look_at_nodes() {
  for (NodeSample& node : nodes_) node.amps = node.awts_inuse = 0;
  for (int amp = 0; amp < system_.amps; ++amp) {
    NodeSample& node = nodes_[health_.node_of_amp[amp]];
    ++node.amps;
    node.awts_inuse_max = std::max(node.awts_inuse_max, node.awts_inuse += awts_in_use(amp));
  }
}

void PlainAmps::set_speeds(const Shares& shares) {
  look_at_nodes();
  std::vector<std::map<BandKey, BandLoad>> bands(nodes_.size());
  std::vector<std::pair<PlainTask*, const BandLoad*>> members;
  std::ranges::fill(in_use_, Rates{});
  for (PlainTask& task : tasks) {
    if (task.state != State::kRunning || task.wants == Wants{}) continue;
    const BandClaim claim = band_claim(task.wants, task.rules.priority, task.rules.share_class,
                                       task.amps_on_node, system_.nodes[task.node].capacity);
    BandLoad& band = bands[task.node][claim.band];
    band.key = claim.band;
    band.weight += claim.weight;
    for (int resource = 0; resource < kResources; ++resource) {
      band.wanted[resource] += task.wants[resource];
      in_use_[task.node][resource] += task.wants[resource];
    }
    members.emplace_back(&task, &band);
  }
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    std::vector<BandLoad*> loads;
    for (auto& [key, band] : bands[node]) loads.push_back(&band);
    Rates capacity = system_.nodes[node].capacity;
    if (health_.bynet_halved && capacity[kBynet] != kUnlimited) capacity[kBynet] /= 2;
    share_node<BandLoad>(loads, capacity, shares, in_use_[node]);
  }
  for (const auto& [task, band] : members) task->speed = band->allowed;
}

Nanos PlainAmps::next_finish_ns() const {
  __int128 next_ns = kNever;
  for (const PlainTask& task : tasks) {
    if (task.state == State::kIdle) next_ns = std::min<__int128>(next_ns, std::max(now_ns_, task.release_ns));
    if (task.state != State::kRunning) continue;
    if (task.left <= 0) return now_ns_;
    if (task.speed > 0) next_ns = std::min(next_ns, now_ns_ + (task.left + task.speed - 1) / task.speed);
  }
  return static_cast<Nanos>(next_ns);
}

void PlainAmps::pass_time(Nanos until_ns) {
  const Nanos elapsed_ns = until_ns - std::exchange(now_ns_, until_ns);
  if (elapsed_ns == 0) return;
  for (PlainTask& task : tasks) {
    if (task.state == State::kRunning) task.left -= static_cast<__int128>(elapsed_ns) * task.speed;
  }
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    for (int resource = 0; resource < kResources; ++resource)
      nodes_[node].used[resource] += WideNanos{elapsed_ns} * in_use_[node][resource];
  }
  for (Amp& amp : amps_) {
    if (amp.sample.flow_controlled) amp.sample.flow_control_ns += elapsed_ns;
    if (amp.sample.queued == 0) continue;
    amp.sample.saturated_ns += elapsed_ns;
    saturated_.to_ns = until_ns;
  }
}

void PlainAmps::close_period(Observer& observer) {
  std::vector<AmpSample> samples(amps_.size());
  std::ranges::transform(amps_, samples.begin(), &Amp::sample);
  look_at_nodes();
  observer.period_ended({.saturated = std::exchange(saturated_, {}), .amps = samples, .nodes = nodes_});
  std::ranges::fill(nodes_, NodeSample{});
  for (Amp& amp : amps_) {
    amp.sample = {.available_min = amp.sample.available, .flow_controlled = amp.sample.flow_controlled};
    look_at(amp);
  }
}

}  // namespace ampflow::test
