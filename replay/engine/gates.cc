#include "replay/engine/gates.h"

#include <algorithm>

namespace ampflow::engine {

Gates::Gates(const System& system, const Bynet& bynet, const Crew& crew)
    : bynet_(bynet), crew_(crew), queue_limit_(system.flow.queue_limit) {
  for (Ceilings& ceilings : by_type_) ceilings.by_amp.resize(system.amps);
}

bool Gates::read_open(const Delivery& delivery) {
  // Reading all the queues is worth it once for this many AMPs per message.
  constexpr std::size_t kAmpsPerDelivery = 32;

  const WorkType type = delivery.message.type;
  const AmpRange& amps = delivery.message.amps;
  Ceilings& ceilings = by_type_[type];
  // In a storm it is mostly the same gate that refuses.
  const int suspect = amps.count == 1 ? amps.first : ceilings.last_closed_amp;
  const int suspect_depth = depth(type, suspect);
  if (suspect_depth >= queue_limit_ && delivery.reaches(suspect)) return false;
  if (amps.count == 1 && ceilings.deliveries * kAmpsPerDelivery < ceilings.by_amp.size()) {
    ceilings.by_amp[suspect] = suspect_depth - ceilings.wide_messages;
    return true;
  }

  std::vector<std::int32_t>& depths = ceilings.by_amp;
  for (std::size_t shard = 0; shard < crew_.size(); ++shard)
    crew_.shard(shard).read_queue_depths(type, depths);
  ceilings.wide_messages = 0;
  ceilings.deliveries = 0;
  std::int32_t highest = 0;
  for (const std::int32_t queued : depths) highest = std::max(highest, queued);
  ceilings.highest = highest;
  if (highest < queue_limit_) return true;

  for (int amp = 0; amps.count > 1 && amp < std::ssize(depths); ++amp) {
    if (depths[amp] < queue_limit_ || !delivery.reaches(amp)) continue;
    ceilings.last_closed_amp = amp;
    return false;
  }
  return true;
}

}  // namespace ampflow::engine
