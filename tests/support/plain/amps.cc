#include "tests/support/plain/amps.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace ampflow::test {

using State = PlainTask::State;

PlainAmps::PlainAmps(const System& system) : system_(system), amps_(system.amps) {
  for (int node = 0; node < std::ssize(system.nodes); ++node) {
    node_of_amp_.insert(node_of_amp_.end(), system.nodes[node].amps, node);
  }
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
        (task.type == next->type && task.priority < next->priority))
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

void PlainAmps::set_speeds() {
  std::vector<std::map<BandKey, BandLoad>> bands(system_.nodes.size());
  std::vector<std::int64_t> wanted_ppm(system_.nodes.size());
  const auto uses_cpu = [](const PlainTask& task) {
    return task.state == State::kRunning && task.cpu_ppm > 0;
  };
  for (const PlainTask& task : tasks) {
    if (!uses_cpu(task)) continue;
    const CpuClaim claim = cpu_claim(task.cpu_ppm, task.priority, task.amps_on_node);
    BandLoad& band = bands[node_of_amp_[task.amp]][claim.band];
    band = {band.want_ppm + task.cpu_ppm, band.weight + claim.weight, claim.band};
    wanted_ppm[node_of_amp_[task.amp]] += task.cpu_ppm;
  }
  std::vector<std::map<BandKey, Speed>> speeds(bands.size());
  for (std::size_t node = 0; node < bands.size(); ++node) {
    if (wanted_ppm[node] <= system_.nodes[node].capacity_ppm) continue;
    std::vector<const BandLoad*> loads;
    for (const auto& [key, band] : bands[node]) loads.push_back(&band);
    share_cpu(loads, system_.nodes[node].capacity_ppm,
              [&](const BandLoad* band, Speed speed) { speeds[node][band->key] = speed; });
  }
  for (PlainTask& task : tasks) {
    const std::map<BandKey, Speed>& shared = speeds[node_of_amp_[task.amp]];
    task.speed = uses_cpu(task) && !shared.empty()
                     ? shared.at(cpu_claim(task.cpu_ppm, task.priority, task.amps_on_node).band)
                     : kFullSpeed;
  }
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
  observer.period_ended({.saturated = std::exchange(saturated_, {}), .amps = samples});
  for (Amp& amp : amps_) {
    amp.sample = {.available_min = amp.sample.available, .flow_controlled = amp.sample.flow_controlled};
    look_at(amp);
  }
}

}  // namespace ampflow::test
