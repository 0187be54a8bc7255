#include "replay/engine/layout.h"

#include <algorithm>

#include "numa/arenas.h"

namespace ampflow::engine {

std::vector<Placement> lay_out(const System& system, const numa::Topology& topology, int threads) {
  constexpr int kAmpsPerWorkerMin = 400;
  if (threads == 0) threads = std::clamp(system.amps / kAmpsPerWorkerMin, 1, topology.cores());
  const std::size_t nodes = system.nodes.size();
  const std::size_t workers = std::min<std::size_t>(threads, nodes);

  // A failed node's AMPs stay with their worker if no clique is split.
  const bool whole_cliques = std::ranges::count(system.faults, Fault::Part::kNode, &Fault::part) > 0;
  std::vector<Placement> placements;
  std::size_t first = 0;
  std::size_t worker = 0;
  for (const int domain : numa::spread_workers(topology, static_cast<int>(workers))) {
    // The first worker starts on a round before the others hear of it, so it can take a node more.
    std::size_t end = (++worker * nodes + workers - 1) / workers;
    while (whole_cliques && end < nodes && system.nodes[end].clique == system.nodes[end - 1].clique) ++end;
    if (end > first) placements.push_back({std::span(system.nodes).subspan(first, end - first), domain});
    first = end;
  }
  return placements;
}

}  // namespace ampflow::engine
