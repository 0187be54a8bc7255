#include "replay/engine/layout.h"

#include <algorithm>

#include "numa/arenas.h"

namespace ampflow::engine {

std::vector<Placement> lay_out(const System& system, const numa::Topology& topology, int threads) {
  constexpr int kAmpsPerWorkerMin = 400;
  if (threads == 0) threads = std::clamp(system.amps / kAmpsPerWorkerMin, 1, topology.cores());
  const std::size_t nodes = system.nodes.size();
  const std::size_t workers = std::min<std::size_t>(threads, nodes);

  std::vector<Placement> placements;
  for (const int domain : numa::spread_workers(topology, static_cast<int>(workers))) {
    // The first worker also coordinates, so it is never one of those with a node more.
    const std::size_t first = placements.size() * nodes / workers;
    const std::size_t end = (placements.size() + 1) * nodes / workers;
    placements.push_back({std::span(system.nodes).subspan(first, end - first), domain});
  }
  return placements;
}

}  // namespace ampflow::engine
