#include "hashmap/router.h"

#include "hashmap/bucket_map.h"
#include "hashmap/row_hash.h"

namespace ampflow::hashmap {

void Router::route(std::span<const Step> steps, std::vector<Route>& routes) {
  hashes_.clear();
  for (const Step& step : steps) {
    if (step.by_key) hashes_.push_back(step.place);
  }
  if (!hashes_.empty() && bucket_map_.empty())
    bucket_map_ = make_bucket_map(system_.amps, system_.bucket_bits);
  hash_rows(hashes_, hashes_);

  routes.clear();
  auto hash = hashes_.begin();
  for (const Step& step : steps) {
    const std::uint32_t bucket = step.by_key ? bucket_of(*hash++, system_.bucket_bits) : 0;
    const auto amp =
        static_cast<std::uint16_t>(step.by_key ? bucket_map_[bucket] : step.place % system_.amps);
    const int fallback_amp = step.kind == StepKind::kDml ? clusters_.fallback_amp(amp, bucket) : amp;
    routes.push_back({amp, static_cast<std::uint16_t>(fallback_amp)});
  }
}

}  // namespace ampflow::hashmap
