#pragma once
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/results.h"
#include "core/system.h"
#include "replay/engine/glance.h"
#include "replay/engine/message.h"
#include "replay/engine/shard/lane_mask.h"

namespace ampflow::engine {

// Tasks that hold an AWT and wait for another request or message.
struct Stalls {
  struct Hold {
    LaneMask lanes;
    int first_amp;  // of the lanes
    Slot request;
  };
  struct Primary {
    Hold hold;
    Slot flight;
  };
  std::vector<Hold> lock_waiters;
  std::vector<Primary> primaries;                 // whose fallback copy is not done
  std::vector<std::pair<Slot, Slot>> lock_waits;  // a request, and one that is in its way
};

// Whole simulated nodes, with their AWTs, queues and CPUs. One thread at a time owns a shard: its worker
// during a round, the coordinator between rounds.
class Shard {
 public:
  virtual ~Shard() = default;

  // Deliveries and unlocks are in the model's order.
  virtual void carry_out(std::span<const Order> orders) = 0;
  // Ends the round before `until_ns`. Returns its reports in order of time, and then a kRoundEnd.
  virtual std::span<const Report> advance(Nanos until_ns) = 0;
  // To be followed by a kReshare order.
  virtual void set_sharing(const Sharing& sharing) = 0;
  // The holds that have ended, if the shard was asked to log them. The caller clears it.
  virtual std::vector<HoldRun>& hold_log() = 0;
  // Likewise for the looks taken at saturated AMPs.
  virtual std::vector<Glance>& glances() = 0;

  // The part's running tasks cannot all have done their demand before the time returned, whatever is
  // delivered.
  [[nodiscard]] virtual Nanos earliest_worked_ns(Slot part, Nanos now_ns) const = 0;
  // Whether some of its tasks still lack an AWT or a lock.
  [[nodiscard]] virtual bool is_blocked(Slot part) const = 0;
  // Asks for a kUnblocked report when that is no longer so, or takes that back.
  virtual void tell_when_unblocked(Slot part, bool wanted) = 0;
  // They cannot all have their AWTs before the time returned, unless something is aborted. It walks a queue.
  [[nodiscard]] virtual Nanos earliest_unblocked_ns(Slot part, Nanos now_ns) const = 0;

  // For a deadlock check.
  virtual void list_stalls(Stalls& stalls) const = 0;
  [[nodiscard]] virtual int awts_in_use(int amp) const = 0;
  [[nodiscard]] virtual std::vector<Slot> queued_requests(int amp) const = 0;

  [[nodiscard]] virtual int queue_depth(WorkType type, int amp) const = 0;
  // These two fill in the shard's own AMPs and nodes, in spans that cover the whole system.
  virtual void read_queue_depths(WorkType type, std::span<std::int32_t> depths) const = 0;
  // Ends a period at `end_ns`, and starts the next at `next_start_ns`.
  virtual SaturatedSpan close_period(Nanos end_ns, Nanos next_start_ns, std::span<AmpSample> amps,
                                     std::span<NodeSample> nodes) = 0;
};

// Built for the best SIMD target that is allowed. `nodes` are consecutive nodes of `system`. `node_of_amp`
// covers the whole system, and is empty if every AMP is on its own node.
std::unique_ptr<Shard> make_shard(const System& system, std::span<const NodeSpec> nodes,
                                  std::span<const std::uint16_t> node_of_amp, bool log_holds);

}  // namespace ampflow::engine
