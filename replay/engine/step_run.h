#pragma once
#include <array>
#include <cstdint>

#include "core/results.h"
#include "core/slot_pool.h"
#include "replay/engine/step_messages.h"

namespace ampflow::engine {

// A step from its sending to its reply. One of its legs at a time is on its way to the gates.
struct StepRun {
  std::uint64_t rank = 0;
  Slot request = kNoSlot;
  std::uint16_t step = 0;
  std::uint8_t leg = 0;
  std::uint8_t legs = 0;
  std::uint8_t unreleased_legs = 0;
  bool aborted = false;
  WorkloadRules rules;  // as they were when it was sent
  std::int32_t backlog_bytes = 0;
  std::array<Slot, kLegsMax> flights = {kNoSlot, kNoSlot, kNoSlot, kNoSlot,
                                        kNoSlot};  // by leg, until released
  Nanos first_try_ns = 0;
  Nanos accepted_ns = 0;
  Nanos release_ns = kNever;  // of the legs that keep their AWTs
  Waits waits;

  // For FlowControl.
  Nanos last_wait_ns = 0;  // 0 unless its leg has been refused, and not yet taken
  Slot line = kNoSlot;
  Slot next_in_line = kNoSlot;
};

using StepRuns = SlotPool<StepRun>;

}  // namespace ampflow::engine
