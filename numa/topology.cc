#include "numa/topology.h"

#include <hwloc.h>

#include <array>
#include <stdexcept>

namespace ampflow::numa {
namespace {

hwloc_topology_t new_topology() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw std::bad_alloc();
  return topology;
}

}  // namespace

Topology::Topology(const std::string& synthetic) : topology_(new_topology(), hwloc_topology_destroy) {
  hwloc_topology_t topology = topology_.get();
  // Caches take most of the time of discovery, and play no part in the layout.
  hwloc_topology_set_cache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
  if (synthetic.empty()) {
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                                           HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING |
                                           HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  } else if (hwloc_topology_set_synthetic(topology, synthetic.c_str()) != 0) {
    throw std::invalid_argument("hwloc cannot read this topology");
  }
  if (hwloc_topology_load(topology) != 0) throw std::runtime_error("hwloc cannot discover this machine");

  hwloc_obj_t node = nullptr;
  hwloc_const_cpuset_t last_cpus = nullptr;
  while ((node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node)) != nullptr) {
    // Memory without processors of its own, such as an expansion card, gets no arena.
    const bool shared = last_cpus != nullptr && hwloc_bitmap_intersects(node->cpuset, last_cpus) != 0;
    if (shared || hwloc_bitmap_iszero(node->cpuset) != 0) continue;
    last_cpus = node->cpuset;
    const int cores = hwloc_get_nbobjs_inside_cpuset_by_type(topology, node->cpuset, HWLOC_OBJ_CORE);
    std::array<char, 256> cpus{};
    hwloc_bitmap_list_snprintf(cpus.data(), cpus.size(), node->cpuset);
    domains_.push_back({static_cast<int>(node->os_index),
                        cores > 0 ? cores : hwloc_bitmap_weight(node->cpuset), cpus.data()});
  }
}

int Topology::cores() const {
  int cores = 0;
  for (const Domain& domain : domains_) cores += domain.cores;
  return cores;
}

bool Topology::is_this_machine() const { return hwloc_topology_is_thissystem(topology_.get()) != 0; }

Topology::Binding::Binding(const Topology& topology, int domain)
    : topology_(topology.topology_.get()),
      cpus_before_(hwloc_bitmap_alloc()),
      memory_before_(hwloc_bitmap_alloc()) {
  hwloc_membind_policy_t policy = HWLOC_MEMBIND_DEFAULT;
  hwloc_get_cpubind(topology_, cpus_before_, HWLOC_CPUBIND_THREAD);
  hwloc_get_membind(topology_, memory_before_, &policy, HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET);
  memory_policy_before_ = policy;

  // To the whole domain, not to one core: two replays at once would otherwise pile onto the same cores.
  const hwloc_obj* node = hwloc_get_numanode_obj_by_os_index(topology_, topology.domains_[domain].os_index);
  hwloc_set_cpubind(topology_, node->cpuset, HWLOC_CPUBIND_THREAD);
  hwloc_set_membind(topology_, node->nodeset, HWLOC_MEMBIND_BIND,
                    HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET);
}

Topology::Binding::~Binding() {
  hwloc_set_cpubind(topology_, cpus_before_, HWLOC_CPUBIND_THREAD);
  hwloc_set_membind(topology_, memory_before_, static_cast<hwloc_membind_policy_t>(memory_policy_before_),
                    HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET);
  hwloc_bitmap_free(cpus_before_);
  hwloc_bitmap_free(memory_before_);
}

}  // namespace ampflow::numa
