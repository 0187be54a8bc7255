#include "hashmap/router.h"

#include <algorithm>

#include "hashmap/bucket_map.h"
#include "hashmap/row_hash.h"

namespace ampflow::hashmap {

Router::Map& Router::map_of(std::uint16_t table) {
  Map*& map = map_of_table_[table];
  if (map != nullptr) return *map;
  const int amps = system_.tables[table].amps;
  if (!maps_.contains(amps)) {
    std::vector<NodeSpec> nodes = system_.nodes;
    for (NodeSpec& node : nodes) node.amps = std::clamp(amps - node.first_amp, 0, node.amps);
    maps_.emplace(amps, Map{amps, Clusters(nodes, system_.cluster_size)});
  }
  map = &maps_.at(amps);
  return *map;
}

inline Route Router::route_row(Map& map, std::uint32_t row_hash) const {
  if (map.owners.empty()) map.owners = make_bucket_map(map.amps, system_.bucket_bits, system_.site_map);
  const std::uint32_t bucket = bucket_of(row_hash, system_.bucket_bits);
  const std::uint16_t amp = map.owners[bucket];
  return {row_hash, amp, static_cast<std::uint16_t>(map.clusters.fallback_amp(amp, bucket))};
}

void Router::route_rows(std::uint16_t table, std::span<const std::uint32_t> row_hashes,
                        std::vector<Route>& routes) {
  Map& map = map_of(table);
  routes.resize(row_hashes.size());
  std::ranges::transform(row_hashes, routes.begin(),
                         [&](std::uint32_t row_hash) { return route_row(map, row_hash); });
}

Route Router::route_one(const Step& step, std::uint32_t row_hash) {
  Map& map = map_of(step.table);
  Route route;
  if (step.by_key) {
    route = route_row(map, row_hash);
  } else {
    route.other_amp = route.amp = static_cast<std::uint16_t>(step.place % map.amps);
    if (step.kind == StepKind::kDml)
      route.other_amp = static_cast<std::uint16_t>(map.clusters.fallback_amp(route.amp, 0));
  }
  if (step.kind == StepKind::kLock)
    route.other_amp = static_cast<std::uint16_t>(key_word(system_.tables[step.table].name) % map.amps);
  return route;
}

void Router::route(std::span<const Step> steps, std::vector<Route>& routes) {
  hashes_.resize(steps.size());
  std::ranges::transform(steps, hashes_.begin(), &Step::place);
  hash_rows(hashes_, hashes_);

  // A map is larger than the nearest caches, so its look-ups are started together.
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const std::vector<std::uint16_t>& owners = map_of(steps[index].table).owners;
    if (steps[index].by_key && !owners.empty())
      __builtin_prefetch(&owners[bucket_of(hashes_[index], system_.bucket_bits)]);
  }
  routes.resize(steps.size());
  for (std::size_t index = 0; index < steps.size(); ++index)
    routes[index] = route_one(steps[index], hashes_[index]);
}

}  // namespace ampflow::hashmap
