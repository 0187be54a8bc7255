#include <algorithm>
#include <cmath>

#include "core/limits.h"
#include "replay/planning/remedy_kinds.h"
#include "replay/report/wording.h"

namespace ampflow::planning {
namespace {

constexpr const char* kHardware = "It takes new hardware.";

std::vector<int> grown(const Case& found, double present, int max) {
  return found.drastic ? scaled(present, {1.25, 1.5, 2, 3, 4, 8}, max) : scaled(present, {1.25, 1.5, 2}, max);
}

// An all-AMP step waits for the nodes that have the least for each AMP. So those are raised, and any other
// kind that would then have less.
Remedy stronger_nodes(const Case& found, const char* key, const char* what, auto NodeKind::* member,
                      int max) {
  const std::vector<NodeKind> kinds = found.settings.node_kinds();
  const auto for_each_amp = [&](const NodeKind& kind) -> double {
    const bool is_limited = kind.nodes > 0 && kind.*member > 0;
    return is_limited ? static_cast<double>(kind.*member) / kind.amps_per_node : INFINITY;
  };
  const NodeKind weakest = std::ranges::min(kinds, {}, for_each_amp);
  Remedy remedy{"stronger nodes", kHardware};
  for (const int value : grown(found, weakest.*member, max)) {
    WhatIf what_if;
    for (std::size_t index = 0; index < kinds.size(); ++index) {
      if (for_each_amp(kinds[index]) * weakest.amps_per_node >= value) continue;
      const std::string section = index == 0 ? "system" : fmt::format("node_group.{}", index);
      what_if.push_back(assign(section + "." + key,
                               std::ceil(1.0 * value * kinds[index].amps_per_node / weakest.amps_per_node)));
    }
    remedy.add(
        fmt::format("Raise {} {} from {} to {}", kinds.size() == 1 ? "each node's" : "the weakest nodes'",
                    what, weakest.*member, value),
        what_if);
  }
  return remedy;
}

}  // namespace

void check_deadlocks_sooner(const Case& found, Remedies& remedies) {
  Remedy& remedy = remedies.emplace_back(Remedy{"deadlock check", "Each check takes some CPU on every AMP."});
  for (const int every_s : {60, 30, 10}) {
    if (every_s < found.settings.locks.deadlock_check_s)
      remedy.add(fmt::format("Look for deadlocks every {} s", every_s),
                 {assign("locks.deadlock_check_s", every_s)});
  }
}

void add_awts(const Case& found, Remedies& remedies) {
  constexpr int kAwtsMax = 500;
  const auto& awt = found.settings.awt;
  Remedy& remedy = remedies.emplace_back(Remedy{"more AWTs", "Each AWT takes memory on every AMP."});
  for (const int total : scaled(awt.total, {1.25, 1.5, 2, 3}, kAwtsMax)) {
    WhatIf what_if = {assign("awt.total", total)};
    if (awt.new_work_limit > 0)
      what_if.push_back(assign("awt.new_work_limit", awt.new_work_limit + total - awt.total));
    remedy.add(fmt::format("Raise the AWTs from {} to {}", awt.total, total), what_if);
  }
}

void even_out(const Case& found, Remedies& remedies) {
  const std::string cost = "It takes another primary index or join plan; ampflow skew compares candidates.";
  if (!entry_of(found.settings.tables, found.table).amp_rows.empty()) {
    remedies.emplace_back(Remedy{"even table", cost})
        .add(fmt::format("Spread the table {} evenly", found.table),
             {assign("table", found.table, "amp_rows", "even")});
  }
  for (const std::string& name : found.culprits) {
    remedies.emplace_back(Remedy{"even work", cost})
        .add(fmt::format("Spread the skewed work of {} evenly", name), {assign("workload", name, "skew", 0)});
  }
}

void withstand_faults(const Case& found, Remedies& remedies) {
  constexpr int kClusterMax = 8;
  const Settings& settings = found.settings;
  if (std::ranges::any_of(settings.faults,
                          [](const FaultSettings& fault) { return fault.amp.has_value(); })) {
    Remedy& remedy = remedies.emplace_back(
        Remedy{"clusters", "In a larger cluster, a second failure that stops the system is likelier."});
    for (const int size : scaled(settings.hashmap.cluster_size, {1.5, 2, 4}, kClusterMax))
      remedy.add(fmt::format("Make fallback clusters of {} AMPs", size),
                 {assign("hashmap.cluster_size", size)});
  }
  if (std::ranges::none_of(settings.faults,
                           [](const FaultSettings& fault) { return fault.node.has_value(); }))
    return;
  Remedy& cliques = remedies.emplace_back(Remedy{"cliques", "The nodes of a clique must share their disks."});
  for (const int size : scaled(settings.cliques.size, {2}, static_cast<int>(settings.nodes()))) {
    if (size > settings.cliques.size)
      cliques.add(fmt::format("Make cliques of {} nodes", size), {assign("system.clique_size", size)});
  }
  remedies.emplace_back(Remedy{"hot standby", kHardware})
      .add("Add a hot standby node to each clique",
           {assign("system.hot_standby", settings.cliques.hot_standby + 1)});
  Remedy& restart = remedies.emplace_back(
      Remedy{"quicker restart", "Whether the system can restart so quickly is not known."});
  for (const int restart_s : scaled(settings.cliques.restart_s, {0.5, 0.2}, kCountMax)) {
    if (restart_s < settings.cliques.restart_s)
      restart.add(fmt::format("Restart in {} s", restart_s), {assign("system.restart_s", restart_s)});
  }
}

void strengthen_nodes(const Case& found, Remedies& remedies) {
  const auto raise = [&](const char* key, const char* what, auto NodeKind::* member, int max) {
    remedies.push_back(stronger_nodes(found, key, what, member, max));
  };
  if (found.resource == "disk")
    return raise("disk_mb_per_s", "disk MB/s", &NodeKind::disk_mb_per_s, kCountMax);
  if (found.resource == "bynet")
    return raise("bynet_mb_per_s", "BYNET MB/s", &NodeKind::bynet_mb_per_s, kCountMax);
  raise("cores_per_node", "cores", &NodeKind::cores_per_node, limits::kCoresPerNode);
}

void add_nodes(const Case& found, Remedies& remedies) {
  const NodeKind& kind = found.settings.system;
  Remedy& remedy = remedies.emplace_back(Remedy{"more nodes", kHardware});
  for (const int nodes : grown(found, kind.nodes, limits::kAmps / kind.amps_per_node))
    remedy.add("Add " + report::counted(nodes - kind.nodes, "node"), {assign("system.nodes", nodes)});
}

}  // namespace ampflow::planning
