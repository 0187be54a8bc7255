#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/resources.h"
#include "core/time.h"

// Who holds the AWTs of a saturated AMP. Following every hold would slow calm hours too, so a node that has a
// queue looks at one of its AMPs now and then, and the diagnosis is made from those looks.
namespace ampflow {

struct SeenRequest {
  std::uint64_t position = 0;
  std::uint32_t workload = 0;
  bool is_pack = false;  // of the TPump job at `position`
  std::string labels{};  // if some observer wants them
};

// One AWT in use.
struct Holder {
  enum class State : std::uint8_t {
    kWorking,
    kLocked,     // it waits for a lock
    kReceiving,  // it waits for the senders of its step
    kMirroring,  // it waits for its row's fallback copy
  };

  SeenRequest request;
  std::optional<SeenRequest> blocker{};  // of one that is locked, if known
  State state = State::kWorking;
  bool is_load = false;
  bool is_narrow = false;    // its step is on at most half of the AMPs
  bool was_stopped = false;  // its request met a stop of the whole system
  std::uint16_t table = 0;
  int heavy_amp = 0;  // where its step's work lies, if that is uneven or narrow
  double skew = 0;    // the share of the hold that is more than the step's other AMPs have
  double speed = 1;
  Wants wants{};
};

struct Sighting {
  Nanos at_ns = 0;
  Nanos stands_for_ns = 0;  // of its node's saturated time
  int amp = 0;
  int typical_inuse = 0;  // the median on the node's other AMPs
  int queued = 0;
  unsigned waiting_types = 0;  // a bit for each WorkType that is queued on the AMP
  std::vector<Holder> holders{};
};

}  // namespace ampflow
