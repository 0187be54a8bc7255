#pragma once
#include <span>
#include <vector>

#include "core/system.h"
#include "numa/topology.h"

namespace ampflow::engine {

// A worker, and the consecutive simulated nodes that it hosts.
struct Placement {
  std::span<const NodeSpec> nodes;
  int domain;

  [[nodiscard]] int first_amp() const { return nodes.front().first_amp; }
  [[nodiscard]] int end_amp() const { return nodes.back().end_amp(); }
};

// Divides the nodes among at most `threads` workers. With 0, there is a worker for each core, as long as each
// gets hundreds of AMPs.
std::vector<Placement> lay_out(const System& system, const numa::Topology& topology, int threads);

}  // namespace ampflow::engine
