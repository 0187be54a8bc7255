#include "replay/engine/lookout.h"

#include <algorithm>
#include <utility>

namespace ampflow::engine {
namespace {

// A receiver is held for as long as the slowest sender, wherever that is.
void describe_spread(const System& system, const RoutedStep& routed, int amp, Holder& holder) {
  const AmpRange amps = working_amps(system, routed.step, routed.route.amp);
  const bool receives = holder.state == Holder::State::kReceiving;
  holder.heavy_amp = amps.count == 1 ? amps.first : amp;
  holder.is_narrow = 2 * amps.count <= system.amps && !receives;
  if (amps.count == 1) return;

  const Demand demand = demand_of(system, routed.step, amps, routed.route.amp);
  const auto demand_ns = [&](int one) { return amps.contains(one) ? demand.on_amp(system, one) : 0; };
  if (receives) {
    holder.heavy_amp =
        std::ranges::max({int{demand.hot_amp}, system.tables[demand.table].heaviest_amp}, {}, demand_ns);
  }
  const auto heavy_ns = static_cast<double>(demand_ns(holder.heavy_amp));
  const double others_ns = (summed_demand_ns(routed.step, amps.count) - heavy_ns) / (amps.count - 1);
  if (heavy_ns > others_ns + 1) holder.skew = 1 - others_ns / heavy_ns;
}

}  // namespace

void Lookout::collect(Nanos until_ns, bool may_have_glances) {
  if (!looking_) return;
  for (std::size_t shard = 0; may_have_glances && shard < parts_.crew.size(); ++shard) {
    std::vector<Glance>& glances = parts_.crew.shard(shard).glances();
    if (glances.empty()) continue;
    for (Glance& glance : glances) tell(glance);
    glances.clear();
  }
  if (departed_.empty()) return;
  const auto unlocked =
      std::ranges::lower_bound(departed_, until_ns, {}, &Departed::unlocked_ns) - departed_.begin();
  departed_.erase(departed_.begin(), departed_.begin() + unlocked);
  if (parts_.ledger != nullptr)
    departed_labels_.erase(departed_labels_.begin(), departed_labels_.begin() + unlocked);
}

void Lookout::tell(Glance& glance) const {
  // The order in which a shard finds them comes from its slots.
  for (Glance::Task& task : glance.tasks) task.rank = run_of(task).rank;
  std::ranges::sort(glance.tasks, {},
                    [](const Glance::Task& task) { return std::pair(task.rank, task.state); });
  Sighting& sighting = glance.sighting;
  sighting.holders.reserve(glance.tasks.size());
  for (const Glance::Task& task : glance.tasks) {
    // An AMP that catches up does so for no request.
    if (parts_.requests[run_of(task).request].sort != ActiveRequest::Sort::kCatchUp)
      sighting.holders.push_back(holder_of(task, sighting));
  }
  for (Observer* observer : observers_) observer->amp_seen(sighting);
}

Holder Lookout::holder_of(const Glance::Task& task, const Sighting& sighting) const {
  const StepRun& run = run_of(task);
  const ActiveRequest& request = parts_.requests[run.request];
  const RoutedStep& routed = request.steps[run.step];
  Holder holder{.request = request_in(run.request),
                .state = routed.step.lock_wait ? Holder::State::kLocked : task.state,
                .is_load = is_load_phase(routed.step.kind),
                .was_stopped = request.result.waits.outage_ns > 0,
                .table = routed.step.table,
                .speed = task.speed,
                .wants = task.wants};
  if (task.blocker != kNoSlot) holder.blocker = lock_holder_in(task.blocker, sighting.at_ns);
  describe_spread(system_, routed, sighting.amp, holder);
  return holder;
}

SeenRequest Lookout::request_in(Slot slot) const {
  const RequestResult& result = parts_.requests[slot].result;
  return {result.position, result.workload, result.pack > 0,
          std::string(parts_.ledger != nullptr ? parts_.ledger->labels(slot) : "")};
}

SeenRequest Lookout::lock_holder_in(Slot slot, Nanos at_ns) const {
  for (std::size_t index = 0; index < departed_.size(); ++index) {
    const Departed& gone = departed_[index];
    if (gone.slot != slot || gone.unlocked_ns <= at_ns) continue;
    return {gone.position, gone.workload, gone.is_pack,
            parts_.ledger != nullptr ? departed_labels_[index] : ""};
  }
  return request_in(slot);
}

}  // namespace ampflow::engine
