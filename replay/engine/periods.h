#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "core/results.h"
#include "replay/engine/crew.h"

namespace ampflow::engine {

// Samples the AMPs and nodes period by period. Its callers have run the nodes up to the time that they give.
class Periods {
 public:
  Periods(const System& system, Crew& crew, std::span<Observer* const> observers, Nanos first_ns)
      : interval_ns_(system.interval_ns),
        crew_(crew),
        observers_(observers),
        end_ns_((first_ns / interval_ns_ + 1) * interval_ns_),
        amps_(system.amps),
        nodes_(system.nodes.size()) {}

  [[nodiscard]] Nanos end_ns() const { return end_ns_; }

  // Closes the current period, and then in one go those in which nothing will happen.
  void close(Nanos next_event_ns);
  // For the last one, which may be cut short.
  void close_last(Nanos at_ns) { tell(end_ns_ - interval_ns_, at_ns, 1); }
  // Keeps what the shards have seen of this period, as they are about to be replaced.
  void set_aside(Nanos now_ns);

 private:
  SaturatedSpan sample(Nanos end_ns, Nanos next_start_ns);
  void tell(Nanos start_ns, Nanos end_ns, std::int64_t repeats);

  Nanos interval_ns_;
  Crew& crew_;
  std::span<Observer* const> observers_;
  Nanos end_ns_;
  std::vector<AmpSample> amps_;
  std::vector<NodeSample> nodes_;
  // Of the earlier part of the period, if some was set aside.
  std::vector<AmpSample> earlier_amps_;
  std::vector<NodeSample> earlier_nodes_;
  SaturatedSpan earlier_saturated_;
};

}  // namespace ampflow::engine
