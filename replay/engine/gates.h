#pragma once
#include <array>
#include <cstdint>
#include <vector>

#include "core/amp_range.h"
#include "core/awt_rules.h"
#include "replay/engine/bynet.h"
#include "replay/engine/detours.h"

namespace ampflow::engine {

// The coordinator's view of the flow control gates. Reading a gate means bringing the nodes up to the
// instant, which ends a round; so it keeps a ceiling on each queue, and reads only when a ceiling reaches the
// limit.
class Gates {
 public:
  Gates(const System& system, const Bynet& bynet, const Crew& crew);

  // Whether the queues are too short for any of the gates to be closed. If not, it takes read_open() to know.
  [[nodiscard]] bool surely_open(WorkType type, const AmpRange& amps) const {
    const Ceilings& ceilings = by_type_[type];
    const std::int64_t depth = amps.count == 1 ? ceilings.by_amp[amps.first] : ceilings.highest;
    return depth + ceilings.wide_messages < queue_limit_;
  }

  // For nodes that have run everything up to the instant of the delivery.
  bool read_open(const Delivery& delivery);

  void count_delivery(WorkType type, const AmpRange& amps) {
    Ceilings& ceilings = by_type_[type];
    ++ceilings.deliveries;
    if (amps.count > 1) {
      ++ceilings.wide_messages;
    } else {
      ceilings.highest = std::max(ceilings.highest, ++ceilings.by_amp[amps.first]);
    }
  }

 private:
  // An AMP's queue is no longer than by_amp[amp] + wide_messages.
  struct Ceilings {
    std::vector<std::int32_t> by_amp;
    std::int32_t highest = 0;
    std::int32_t wide_messages = 0;
    std::size_t deliveries = 0;  // since all were read
    int last_closed_amp = 0;
  };

  [[nodiscard]] int depth(WorkType type, int amp) const {
    return crew_.shard(bynet_.shard_of(amp)).queue_depth(type, amp);
  }

  const Bynet& bynet_;
  const Crew& crew_;
  int queue_limit_;
  std::array<Ceilings, kWorkTypes> by_type_;
};

}  // namespace ampflow::engine
