#pragma once
#include <vector>

#include "core/sighting.h"
#include "core/slot_pool.h"

namespace ampflow::engine {

// A sighting as a shard takes it. Its slots are good until the coordinator moves on from the round.
struct Glance {
  struct Task {
    Slot flight;
    Holder::State state;
    double speed = 1;
    Wants wants{};
    Slot blocker = kNoSlot;  // a request
    std::uint64_t rank = 0;  // of its step, which the coordinator knows
  };

  Sighting sighting;  // without its holders
  std::vector<Task> tasks{};
};

}  // namespace ampflow::engine
