#include "replay/analysis/diagnosis/jury.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace ampflow::analysis {
namespace {

using State = Holder::State;

constexpr double kSlowSpeed = 0.9;
// Keys that fall at random load some AMPs more than others. It is skew past this many standard deviations.
constexpr int kChanceDeviations = 5;

bool is_slowed(const Holder& holder) { return holder.state == State::kWorking && holder.speed < kSlowSpeed; }

bool is_locked(const Holder& holder) { return holder.state == State::kLocked; }

// A full queue hides more behind its gate, and new work has its limit however many AWTs are free.
bool queue_fits_without(const Sighting& sighting, const System& system, auto is_gone) {
  const auto new_work = std::ranges::count_if(sighting.holders, [&](const Holder& holder) {
    return holder.state != State::kReceiving && !std::invoke(is_gone, holder);
  });
  return sighting.queued < system.flow.queue_limit &&
         sighting.queued <= std::ranges::count_if(sighting.holders, is_gone) &&
         sighting.queued + new_work <= system.awt.limit[kWork00];
}

int median_peak(std::span<const AmpSample> amps) {
  std::vector<int> peaks(amps.size());
  std::ranges::transform(amps, peaks.begin(), &AmpSample::inuse_max);
  const auto middle = peaks.begin() + (std::ssize(peaks) - 1) / 2;
  std::ranges::nth_element(peaks, middle);
  return *middle;
}

// The share of an AMP's narrow steps that it would not have if they fell evenly.
double crowding(const Sighting& sighting, int typical_inuse) {
  const auto narrow = std::ranges::count_if(sighting.holders, &Holder::is_narrow);
  const auto excess = std::clamp<std::int64_t>(std::ssize(sighting.holders) - typical_inuse, 0, narrow);
  const bool by_chance = excess * excess < kChanceDeviations * kChanceDeviations * (narrow - excess + 1);
  return by_chance ? 0 : static_cast<double>(excess) / static_cast<double>(narrow);
}

Resource fullest_resource(const NodeSpec& node, const NodeSample& sample) {
  return std::ranges::max({kCpu, kDisk, kBynet}, {}, [&](Resource resource) {
    return static_cast<double>(sample.used[resource]) / static_cast<double>(node.capacity[resource]);
  });
}

}  // namespace

// What holds for all of one sighting.
struct Jury::Scene {
  double crowding = 0;
  Resource resource = kCpu;
  bool amps_have_moved = false;  // to or from the node
  double slowed = 0;             // the share of the working tasks
  double mean_speed = 0;
  double use = 0;  // of `resource`, by all of them

  std::optional<int> fault{};
  double fault_here = 0;    // the share of every hold that the fault accounts for
  double fault_remote = 0;  // and of a receiver's, whose senders are elsewhere
  bool aftermath = false;
};

Jury::Jury(const System& system) : system_(system) {
  if (!system.faults.empty()) clusters_.emplace(system.nodes, system.cluster_size);
}

std::vector<Blame> Jury::judge(const Period& period) {
  std::vector<Blame> blames;
  if (heard_.empty()) return blames;
  // They come in an order that depends on the layout.
  std::ranges::sort(heard_, {}, [](const Sighting& one) { return std::pair(one.at_ns, one.amp); });
  const Nanos worst_ns = std::ranges::max(period.amps, {}, &AmpSample::saturated_ns).saturated_ns;
  const int typical_peak = median_peak(period.amps);
  for (const Sighting& sighting : std::exchange(heard_, {})) {
    if (blames.empty() || sighting.at_ns / system_.interval_ns != last_seen_ns_ / system_.interval_ns)
      blames.emplace_back();
    Blame& blame = blames.back();
    Scene scene = scene_of(sighting, period, typical_peak);
    follow_aftermath(sighting, scene);
    // A request waits for its slowest AMP, so one that is out for long counts for more than many that are
    // out for a moment.
    const double severity =
        static_cast<double>(period.amps[sighting.amp].saturated_ns + 1) / static_cast<double>(worst_ns + 1);
    const double weight = to_seconds(sighting.stands_for_ns) * severity * severity;
    charge(sighting, scene, weight, blame);
    if (queue_fits_without(sighting, system_, &Holder::is_load)) blame.charges[kLoads].tipped_s += weight;
    if (queue_fits_without(sighting, system_, is_locked)) blame.charges[kLocks].tipped_s += weight;
  }
  return blames;
}

Jury::Scene Jury::scene_of(const Sighting& sighting, const Period& period, int typical_peak) const {
  const int node = system_.node_of(sighting.amp);
  Scene scene{.crowding = crowding(sighting, std::min(sighting.typical_inuse, typical_peak)),
              .resource = fullest_resource(system_.nodes[node], period.nodes[node]),
              .amps_have_moved = period.nodes[node].amps != system_.nodes[node].amps};
  int working = 0;
  int slowed = 0;
  for (const Holder& holder : sighting.holders) {
    if (holder.state != State::kWorking) continue;
    ++working;
    scene.use += holder.wants[scene.resource] * holder.speed;
    if (!is_slowed(holder)) continue;
    scene.mean_speed += (holder.speed - scene.mean_speed) / ++slowed;
  }
  scene.slowed = static_cast<double>(slowed) / std::max(working, 1);
  find_fault(sighting, scene);
  return scene;
}

void Jury::find_fault(const Sighting& sighting, Scene& scene) const {
  const bool is_backlog =
      3 * std::ranges::count_if(sighting.holders, &Holder::was_stopped) > std::ssize(sighting.holders);
  for (int index = 0; index < std::ssize(system_.faults); ++index) {
    const Fault& fault = system_.faults[index];
    if (fault.from_ns > sighting.at_ns) break;
    double here = 0;
    double remote = 0;
    if (is_backlog && fault.part != Fault::Part::kBynet) {
      here = 1;
    } else if (fault.until_ns <= sighting.at_ns) {
      continue;
    } else if (fault.part == Fault::Part::kAmp) {
      here = std::ranges::count(clusters_->cluster_of(fault.number), sighting.amp) > 0 ? 1 : 0;
      remote = 1.0 / system_.cluster_size;
    } else if (fault.part == Fault::Part::kBynet) {
      here = scene.resource == kBynet ? scene.slowed : 0;
    } else if (system_.hot_standby == 0 || scene.amps_have_moved) {
      const int clique = system_.nodes[system_.node_of(sighting.amp)].clique;
      here = clique == system_.nodes[fault.number].clique ? scene.slowed : 0;
    }
    if (here + remote == 0 || here < scene.fault_here) continue;
    scene.fault = index;
    scene.fault_here = here;
    scene.fault_remote = remote;
  }
}

// A queue that a fault began outlasts the fault, and comes to be made of requests that never met it. One that
// was there before the fault is not its doing.
void Jury::follow_aftermath(const Sighting& sighting, Scene& scene) {
  const Nanos pause_ns = system_.interval_ns / 2;
  const Nanos before_ns = std::exchange(last_seen_ns_, sighting.at_ns);
  if (scene.fault_here > 0.5 && before_ns < system_.faults[*scene.fault].from_ns - pause_ns) {
    first_cause_ = scene.fault;
  } else if (sighting.at_ns - before_ns > pause_ns) {
    first_cause_.reset();
  }
  scene.aftermath = first_cause_.has_value();
  if (!scene.fault) scene.fault = first_cause_;
}

// Each cause in turn takes its share of what the ones before it have left.
Jury::Shares Jury::shares_of(const Holder& holder, const Scene& scene) {
  Shares shares{};
  double left = 1;
  const auto take = [&](Cause cause, double share) {
    shares[cause] += left * share;
    left -= left * share;
  };
  const bool receives = holder.state == State::kReceiving;
  take(kLocks, is_locked(holder) ? 1 : 0);
  take(kFailure, std::max(scene.fault_here, receives ? scene.fault_remote : 0));
  take(kLoads, holder.is_load ? 1 : 0);
  take(kSkew, holder.skew);
  take(kFailure, scene.aftermath ? 1 : 0);
  take(kSkew, holder.is_narrow ? scene.crowding : 0);
  take(kCpuShortage, holder.state == State::kWorking ? (is_slowed(holder) ? 1 : 0) : scene.slowed);
  take(kConcurrency, 1);
  return shares;
}

void Jury::charge(const Sighting& sighting, const Scene& scene, double weight, Blame& blame) {
  blame.seen_s += weight;
  blame.waiting_types |= sighting.waiting_types;
  double starved = 0;
  for (const Holder& holder : sighting.holders) {
    blame.holders.add(holder.request, weight);
    const Shares shares = shares_of(holder, scene);
    starved += weight * shares[kCpuShortage];
    for (int cause = 0; cause < kCauses; ++cause) {
      const double part = weight * shares[cause];
      if (part == 0) continue;
      Charge& charge = blame.charges[cause];
      charge.weight += part;
      charge.tables.add(holder.table, part);
      if (cause == kSkew) charge.places.add(holder.heavy_amp, part);
      if (cause == kFailure) charge.places.add(*scene.fault, part);
      if (cause == kLocks && holder.blocker) charge.culprits.add(*holder.blocker, part);
      if (cause != kLocks && cause != kCpuShortage) charge.culprits.add(holder.request, part);
    }
  }
  if (starved == 0) return;

  // A shortage is the doing of those who use the most, not of those who are slowed the most.
  Charge& shortage = blame.charges[kCpuShortage];
  shortage.places.add(scene.resource, starved);
  blame.speed_weight += starved * scene.mean_speed;
  for (const Holder& holder : sighting.holders) {
    const double use = holder.state == State::kWorking ? holder.wants[scene.resource] * holder.speed : 0;
    if (use > 0) shortage.culprits.add(holder.request, starved * use / scene.use);
  }
}

}  // namespace ampflow::analysis
