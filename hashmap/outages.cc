#include "hashmap/outages.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace ampflow::hashmap {
namespace {

bool lasts_at(const Fault& fault, Nanos at_ns) { return fault.from_ns <= at_ns && at_ns < fault.until_ns; }

// In the order in which they failed.
std::vector<int> failed_nodes(const System& system, Nanos at_ns) {
  std::vector<int> nodes;
  for (const Fault& fault : system.faults) {
    if (fault.part == Fault::Part::kNode && lasts_at(fault, at_ns) &&
        std::ranges::count(nodes, fault.number) == 0)
      nodes.push_back(fault.number);
  }
  return nodes;
}

// By clique, those for which it has no hot standby.
std::map<int, std::vector<int>> unreplaced_nodes(const System& system, Nanos at_ns) {
  std::map<int, int> failures;
  std::map<int, std::vector<int>> unreplaced;
  for (const int node : failed_nodes(system, at_ns)) {
    const int clique = system.nodes[node].clique;
    if (++failures[clique] > system.hot_standby) unreplaced[clique].push_back(node);
  }
  return unreplaced;
}

// A node fails, or AMPs move back to one. A repaired node that only becomes the standby costs nothing.
bool needs_restart(const System& system, Nanos at_ns) {
  const std::vector<int> before = failed_nodes(system, at_ns - 1);
  return std::ranges::any_of(failed_nodes(system, at_ns),
                             [&](int node) { return std::ranges::count(before, node) == 0; }) ||
         unreplaced_nodes(system, at_ns) != unreplaced_nodes(system, at_ns - 1);
}

}  // namespace

Outages::Outages(const System& system) : system_(system), clusters_(system.nodes, system.cluster_size) {
  std::set<Nanos> edges;
  for (const Fault& fault : system.faults) edges.insert({fault.from_ns, fault.until_ns});
  edges.erase(kNever);
  for (const Nanos edge_ns : edges) {
    if (needs_restart(system, edge_ns)) restarts_ns_.push_back(edge_ns);
    lost_from_ns_ = health_at(edge_ns).cluster_down ? std::min(lost_from_ns_, edge_ns) : kNever;
  }
  for (const Nanos restart_ns : restarts_ns_) edges.insert(restart_ns + system.restart_ns);
  changes_ns_.assign(edges.begin(), edges.end());
}

Health Outages::health_at(Nanos at_ns) const {
  Health health{.node_of_amp = {}, .amp_down = std::vector<bool>(system_.amps)};
  for (std::size_t node = 0; node < system_.nodes.size(); ++node)
    health.node_of_amp.resize(system_.nodes[node].end_amp(), static_cast<std::uint16_t>(node));
  for (const Fault& fault : system_.faults) {
    if (!lasts_at(fault, at_ns)) continue;
    if (fault.part == Fault::Part::kAmp) health.amp_down[fault.number] = true;
    health.bynet_halved |= fault.part == Fault::Part::kBynet;
  }
  for (const auto& [clique, failed] : unreplaced_nodes(system_, at_ns)) migrate(failed, health);
  for (int amp = 0; amp < system_.amps; ++amp) {
    if (!health.amp_down[amp]) continue;
    const auto cluster = clusters_.cluster_of(amp);
    health.cluster_down |= cluster.size() == 1 || std::ranges::count_if(cluster, [&](int other) {
                                                    return health.amp_down[other];
                                                  }) > 1;
  }
  return health;
}

// The rest of the clique take equal runs of the AMPs. With none left, the AMPs are down.
void Outages::migrate(const std::vector<int>& failed, Health& health) const {
  std::vector<std::uint16_t> survivors;
  std::vector<int> amps;
  for (int node = 0; node < std::ssize(system_.nodes); ++node) {
    const NodeSpec& spec = system_.nodes[node];
    if (spec.clique != system_.nodes[failed.front()].clique) continue;
    if (std::ranges::count(failed, node) == 0) {
      survivors.push_back(static_cast<std::uint16_t>(node));
    } else {
      for (int amp = spec.first_amp; amp < spec.end_amp(); ++amp) amps.push_back(amp);
    }
  }
  for (std::size_t index = 0; index < amps.size(); ++index) {
    if (survivors.empty()) {
      health.amp_down[amps[index]] = true;
    } else {
      health.node_of_amp[amps[index]] = survivors[index * survivors.size() / amps.size()];
    }
  }
}

Nanos Outages::change_after(Nanos at_ns) const {
  const auto next = std::ranges::upper_bound(changes_ns_, at_ns);
  return next == changes_ns_.end() ? kNever : *next;
}

bool Outages::restart_begins_at(Nanos at_ns) const { return std::ranges::binary_search(restarts_ns_, at_ns); }

bool Outages::is_restarting_at(Nanos at_ns) const {
  const auto next = std::ranges::upper_bound(restarts_ns_, at_ns);
  return next != restarts_ns_.begin() && at_ns < *std::prev(next) + system_.restart_ns;
}

}  // namespace ampflow::hashmap
