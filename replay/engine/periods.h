#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "core/results.h"
#include "replay/engine/crew.h"
#include "replay/engine/lookout.h"

namespace ampflow::engine {

// Samples the AMPs and nodes period by period. Its callers have run the nodes up to the time that they give.
class Periods {
 public:
  Periods(const System& system, Crew& crew, Lookout& lookout, std::span<Observer* const> observers,
          Nanos first_ns);

  // Of the current period, or of its piece if observers have it cut.
  [[nodiscard]] Nanos start_ns() const { return start_ns_; }
  [[nodiscard]] Nanos end_ns() const { return end_ns_; }
  [[nodiscard]] Nanos wanted_until_ns() const { return wanted_until_ns_; }

  // Closes the current period, and then in one go those in which nothing will happen.
  void close(Nanos next_event_ns, Tally so_far);
  // For the last one, which may be cut short.
  void close_last(Nanos at_ns, Tally so_far) {
    if (at_ns >= start_ns_) tell(at_ns, 1, so_far, at_ns);
  }
  // Keeps what the shards have seen of this period, as they are about to be replaced.
  void set_aside(Nanos now_ns);

 private:
  SaturatedSpan sample(Nanos end_ns, Nanos next_start_ns);
  [[nodiscard]] Nanos next_cut_ns(Nanos after_ns) const;
  void open(Nanos after_ns);
  void tell(Nanos end_ns, std::int64_t repeats, Tally so_far, Nanos next_event_ns);

  Nanos interval_ns_;
  Crew& crew_;
  Lookout& lookout_;
  std::span<Observer* const> observers_;
  Nanos wanted_until_ns_ = kNever;
  Nanos start_ns_;
  Nanos end_ns_ = 0;
  std::vector<AmpSample> amps_;
  std::vector<NodeSample> nodes_;
  // Of the earlier part of the period, if some was set aside.
  std::vector<AmpSample> earlier_amps_;
  std::vector<NodeSample> earlier_nodes_;
  SaturatedSpan earlier_saturated_;
};

}  // namespace ampflow::engine
