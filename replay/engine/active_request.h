#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "core/request.h"
#include "core/results.h"
#include "core/slot_pool.h"
#include "hashmap/router.h"

namespace ampflow::engine {

struct RoutedStep {
  Step step;
  hashmap::Route route;
};

// A request from its arrival to its response.
struct ActiveRequest {
  RequestResult result;
  std::vector<RoutedStep> steps;
  Nanos think_ns = 0;
  Nanos parse_ns = 0;
  std::uint32_t session = kNoSession;
  Slot next_in_session = kNoSlot;
  std::uint16_t next_step = 0;
  std::uint16_t unanswered_steps = 0;
};

using ActiveRequests = SlotPool<ActiveRequest>;

}  // namespace ampflow::engine
