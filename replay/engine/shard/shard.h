#pragma once
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/results.h"
#include "core/system.h"
#include "replay/engine/message.h"

namespace ampflow::engine {

// Whole simulated nodes, with their AWTs, queues and CPUs. One thread at a time owns a shard: its worker
// during a round, the coordinator between rounds.
class Shard {
 public:
  virtual ~Shard() = default;

  // Carries out `orders`, in which deliveries are in the model's order. After a kAdvance, reports() holds the
  // round's reports in order of time, and then a kRoundEnd.
  virtual void carry_out(std::span<const Order> orders) = 0;
  [[nodiscard]] virtual std::span<const Report> reports() const = 0;
  // The holds that have ended, if the shard was asked to log them. The caller clears it.
  virtual std::vector<HoldRun>& hold_log() = 0;

  // The part's running tasks cannot all have done their demand before the time returned, whatever is
  // delivered.
  [[nodiscard]] virtual Nanos earliest_worked_ns(Slot part, Nanos now_ns) const = 0;
  // Whether some of its tasks have no AWT yet. If so, a kUnblocked report follows when they all have.
  virtual bool ask_blocked(Slot part) = 0;

  [[nodiscard]] virtual int queue_depth(WorkType type, int amp) const = 0;
  // These two fill in the shard's own AMPs, in spans that cover the whole system.
  virtual void read_queue_depths(WorkType type, std::span<std::int32_t> depths) const = 0;
  // Ends a period at `end_ns`, and starts the next at `next_start_ns`.
  virtual SaturatedSpan close_period(Nanos end_ns, Nanos next_start_ns, std::span<AmpSample> samples) = 0;
};

// Built for the best SIMD target that is allowed. `nodes` are consecutive nodes of `system`.
std::unique_ptr<Shard> make_shard(const System& system, std::span<const NodeSpec> nodes, bool log_holds);

}  // namespace ampflow::engine
