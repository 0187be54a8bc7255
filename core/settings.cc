#include "core/settings.h"

namespace ampflow {
namespace {

std::int64_t summed(const Settings& settings, int NodeKind::* per_node) {
  std::int64_t sum = 0;
  for (const NodeKind& kind : settings.node_kinds())
    sum += std::int64_t{kind.nodes} * (per_node == nullptr ? 1 : kind.*per_node);
  return sum;
}

}  // namespace

std::vector<NodeKind> Settings::node_kinds() const {
  std::vector<NodeKind> kinds(1 + node_groups.size(), system);
  for (std::size_t group = 0; group < node_groups.size(); ++group) {
    kinds[group + 1].nodes = 1;
    for (const auto& change : node_groups[group].changes) change(kinds[group + 1]);
  }
  return kinds;
}

std::int64_t Settings::nodes() const { return summed(*this, nullptr); }
std::int64_t Settings::amps() const { return summed(*this, &NodeKind::amps_per_node); }
std::int64_t Settings::cores() const { return summed(*this, &NodeKind::cores_per_node); }

}  // namespace ampflow
