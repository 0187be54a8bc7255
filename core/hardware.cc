#include "core/hardware.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.h"
#include "core/refusal.h"

namespace ampflow {
namespace {

std::int64_t kb_per_s(double mb_per_s) {
  return mb_per_s > 0 ? static_cast<std::int64_t>(mb_per_s * kKbPerMb) : kUnlimited;
}

void check_memory(const Settings& settings, const NodeKind& kind) {
  if ((kind.memory_mb > 0) == (settings.awt.memory_mb > 0)) return;
  refuse(settings, {"awt.memory_mb", "system.memory_mb"},
         {.what = "free memory needs both system.memory_mb and awt.memory_mb",
          .fix = "give the memory that is free on an idle node, and what an AWT in use takes of it"});
}

Fault checked_fault(const Settings& settings, const FaultSettings& given, std::int64_t origin_day) {
  if ((given.amp ? 1 : 0) + (given.node ? 1 : 0) + (given.bynet ? 1 : 0) != 1) {
    throw InputError(
        {.where = given.where,
         .what = "a fault is of one AMP, one node or one BYNET",
         .fix = "give it one of fault.amp = N, fault.node = N and fault.bynet = true; on the command line, "
                "another fault needs a name, as in fault.second.node=N"});
  }
  const Fault::Part part = given.amp ? Fault::Part::kAmp : Fault::Part::kNode;
  const Fault fault{.part = given.bynet ? Fault::Part::kBynet : part,
                    .number = given.amp.value_or(given.node.value_or(0)),
                    .from_ns = given.from.at_ns(origin_day),
                    .until_ns = given.until ? given.until->at_ns(origin_day) : kNever};
  if (const std::int64_t count = given.amp ? settings.amps() : settings.nodes(); fault.number >= count) {
    throw InputError({.where = given.where,
                      .what = fmt::format("fault.{} is {}, which the system does not have",
                                          given.amp ? "amp" : "node", fault.number),
                      .fix = fmt::format("give a number from 0 to {}", count - 1)});
  }
  if (fault.until_ns <= fault.from_ns) {
    throw InputError(
        {.where = given.where,
         .what = "the fault ends no later than it begins",
         .fix = "make fault.until_s later than fault.from_s, or leave it out for a fault that lasts; "
                "a time on another day needs its date"});
  }
  return fault;
}

}  // namespace

int checked_amps(const Settings& settings) {
  if (settings.amps() > limits::kAmps) {
    refuse(
        settings, {"system.nodes", "system.amps_per_node"},
        {.what = fmt::format("system.nodes x system.amps_per_node{} is {} AMPs",
                             settings.node_groups.empty() ? "" : ", with each node_group,", settings.amps()),
         .fix = fmt::format("keep to {} AMPs in all, the most that Teradata supports", limits::kAmps)});
  }
  return static_cast<int>(settings.amps());
}

std::vector<NodeSpec> checked_nodes(const Settings& settings) {
  std::vector<NodeSpec> nodes;
  for (const NodeKind& kind : settings.node_kinds()) {
    check_memory(settings, kind);
    for (int index = 0; index < kind.nodes; ++index) {
      // A clique's nodes are alike. A last node alone would have nowhere to go, so it joins the one before.
      const bool opens_clique = index == 0 || (index % settings.cliques.size == 0 &&
                                               (settings.cliques.size == 1 || index + 1 < kind.nodes));
      nodes.push_back({.first_amp = nodes.empty() ? 0 : nodes.back().end_amp(),
                       .amps = kind.amps_per_node,
                       .capacity = {std::int64_t{kind.cores_per_node} * kWholeCorePpm,
                                    kb_per_s(kind.disk_mb_per_s), kb_per_s(kind.bynet_mb_per_s)},
                       .cpu_speed = kind.cpu_speed,
                       .memory_mb = kind.memory_mb,
                       .clique = nodes.empty() ? 0 : nodes.back().clique + (opens_clique ? 1 : 0)});
    }
  }
  return nodes;
}

std::vector<Fault> checked_faults(const Settings& settings, std::int64_t origin_day) {
  std::vector<Fault> faults;
  faults.reserve(settings.faults.size());
  for (const FaultSettings& fault : settings.faults)
    faults.push_back(checked_fault(settings, fault, origin_day));
  std::ranges::stable_sort(faults, {}, &Fault::from_ns);
  return faults;
}

}  // namespace ampflow
