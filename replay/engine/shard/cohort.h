#pragma once
#include <cstdint>

#include "core/slot_pool.h"
#include "core/time.h"
#include "replay/engine/shard/lane_mask.h"

namespace ampflow::engine {

// Tasks of one message, in one block, that got their AWTs at the same instant.
struct alignas(32) Cohort {
  // Values of `rung` for a cohort that ends all at once.
  static constexpr std::uint8_t kLevel = 0xFE;     // when its demand is done
  static constexpr std::uint8_t kReleased = 0xFF;  // when the AWTs that it keeps are released

  LaneMask lanes = 0;
  Nanos start_ns = 0;
  // What its band's clock will read when its next tasks are done.
  Nanos tag_ns = 0;
  Slot part = kNoSlot;
  std::uint16_t block = 0;
  std::uint8_t rung = kLevel;  // of the table's Ladder, if the demand follows its rows
};

}  // namespace ampflow::engine
