#include "hashmap/clusters.h"

#include <algorithm>

namespace ampflow::hashmap {

Clusters::Clusters(std::span<const NodeSpec> nodes, int cluster_size) {
  // Dealt out one from each node in turn, neighbours are on different nodes.
  const int most_amps = std::ranges::max(nodes, {}, &NodeSpec::amps).amps;
  for (int index = 0; index < most_amps; ++index) {
    for (const NodeSpec& node : nodes) {
      if (index < node.amps) members_.push_back(static_cast<std::uint16_t>(node.first_amp + index));
    }
  }
  const int amps = static_cast<int>(members_.size());
  seats_.resize(amps);
  for (int first = 0; first < amps;) {
    // A last AMP would have nobody to fall back on, so it joins the cluster before it.
    const int size = amps - first <= cluster_size + 1 ? amps - first : cluster_size;
    for (int index = 0; index < size; ++index) {
      seats_[members_[first + index]] = {static_cast<std::uint16_t>(first), static_cast<std::uint8_t>(size),
                                         static_cast<std::uint8_t>(index)};
    }
    first += size;
  }
}

}  // namespace ampflow::hashmap
