#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "core/request.h"
#include "core/system.h"
#include "hashmap/clusters.h"

namespace ampflow::hashmap {

// The AMP that a step's `amp` or `key` names, and the one with that row's fallback copy.
struct Route {
  std::uint16_t amp;
  std::uint16_t fallback_amp;
};

class Router {
 public:
  explicit Router(const System& system) : system_(system), clusters_(system.nodes, system.cluster_size) {}

  // Replaces `routes` with one for each step. The keys of the batch are hashed together.
  void route(std::span<const Step> steps, std::vector<Route>& routes);

 private:
  const System& system_;
  Clusters clusters_;
  std::vector<std::uint16_t> bucket_map_;  // made for the first key, as many traces have none
  std::vector<std::uint32_t> hashes_;
};

}  // namespace ampflow::hashmap
