#pragma once
#include <span>
#include <string>
#include <vector>

#include "core/results.h"
#include "replay/engine/amp_ledger.h"
#include "replay/engine/step_traffic.h"

namespace ampflow::engine {

// Puts requests to the tasks that the shards have glanced at, and tells the observers.
class Lookout {
 public:
  struct Parts {
    Crew& crew;
    const Bynet& bynet;
    const StepTraffic& traffic;
    const ActiveRequests& requests;
    const AmpLedger* ledger;  // null if nobody wants labels
  };

  Lookout(const System& system, const Parts& parts, std::span<Observer* const> observers)
      : system_(system), parts_(parts), observers_(observers), looking_(system.looks_from_ns != kNever) {}

  // Its locks outlast a request by one message, in which time its slot may go to another.
  void lock_holder_ends(Slot slot, const ActiveRequest& request) {
    if (!looking_) return;
    departed_.emplace_back(request.result.end_ns + system_.latency_ns, request.result.position,
                           request.result.workload, slot, request.result.pack > 0);
    if (parts_.ledger != nullptr) departed_labels_.emplace_back(parts_.ledger->labels(slot));
  }

  // The nodes have run up to, but not at, `until_ns`.
  void collect(Nanos until_ns, bool may_have_glances);

 private:
  struct Departed {
    Nanos unlocked_ns;
    std::uint64_t position;
    std::uint32_t workload;
    Slot slot;
    bool is_pack;
  };

  void tell(Glance& glance) const;
  [[nodiscard]] const StepRun& run_of(const Glance::Task& task) const {
    return parts_.traffic.run(parts_.bynet.owner_of(task.flight));
  }
  [[nodiscard]] Holder holder_of(const Glance::Task& task, const Sighting& sighting) const;
  [[nodiscard]] SeenRequest request_in(Slot slot) const;
  [[nodiscard]] SeenRequest lock_holder_in(Slot slot, Nanos at_ns) const;

  const System& system_;
  Parts parts_;
  std::span<Observer* const> observers_;
  bool looking_;
  std::vector<Departed> departed_;            // in order of time
  std::vector<std::string> departed_labels_;  // likewise, if there are labels
};

}  // namespace ampflow::engine
