#pragma once
#include <vector>

#include "core/results.h"
#include "replay/engine/message.h"
#include "replay/engine/shard/cohort.h"

namespace ampflow::engine {

// A shard's part of one message, and how far its tasks have come.
struct Part {
  Message message;
  Slot flight = kNoSlot;
  int unstarted = 0;
  int unreleased = 0;
  Nanos last_start_ns = 0;
  Nanos last_release_ns = 0;
  Nanos earliest_worked_ns = 0;  // for the tasks that have started
  HoldTotals holds;
  std::vector<Cohort> kept;  // idle on their AWTs until a release is ordered
};

}  // namespace ampflow::engine
