#pragma once
#include <cstdint>
#include <vector>

#include "core/load_rules.h"
#include "core/request.h"
#include "core/results.h"
#include "core/slot_pool.h"
#include "hashmap/router.h"

namespace ampflow::engine {

struct RoutedStep {
  Step step;
  hashmap::Route route;
  Slot run = kNoSlot;                // while it is under way
  std::uint8_t load_awts_ahead = 0;  // the most that this or a later phase of a load needs
};

// A request from its arrival to its response. A TPump job is one too, until its last pack has ended.
struct ActiveRequest {
  static constexpr std::uint16_t kNoShard = 0xFFFE;
  enum class Sort : std::uint8_t { kQuery, kLoad, kExport, kStreamJob, kPack, kCatchUp };

  RequestResult result;
  std::vector<RoutedStep> steps;
  std::uint64_t rank = 0;
  Nanos think_ns = 0;
  Nanos parse_ns = 0;
  Nanos steps_sent_ns = 0;             // the latest of them
  std::uint32_t session = kNoSession;  // for a pack, its session within the job
  Slot next_in_session = kNoSlot;
  Slot job = kNoSlot;           // of a pack
  Slot first_victim = kNoSlot;  // of the deadlock victims that wait for this request to end
  Slot next_victim = kNoSlot;
  Slot throttle_line = kNoSlot;       // if any throttle counts it
  std::uint16_t first_sent_step = 0;  // the steps from this up to next_step were sent together
  std::uint16_t next_step = 0;
  std::uint16_t unanswered_steps = 0;
  std::uint16_t lock_shard = kNoShard;  // where it may hold locks; or Bynet::kAllShards
  std::uint8_t load_awts = 0;           // that the limits count for it now
  Sort sort = Sort::kQuery;
};

using ActiveRequests = SlotPool<ActiveRequest>;

}  // namespace ampflow::engine
