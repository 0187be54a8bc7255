#pragma once
#include <cstdint>
#include <vector>

#include "core/system.h"
#include "hashmap/clusters.h"

namespace ampflow::hashmap {

// What the faults make of the system at one time.
struct Health {
  std::vector<std::uint16_t> node_of_amp;  // where it runs
  std::vector<bool> amp_down;
  bool bynet_halved = false;
  bool cluster_down = false;  // some rows have no copy left, which stops the system
};

// Faults have known times, so all that follows from them is worked out from the clock.
class Outages {
 public:
  explicit Outages(const System& system);

  [[nodiscard]] const Clusters& clusters() const { return clusters_; }
  [[nodiscard]] Health health_at(Nanos at_ns) const;
  [[nodiscard]] Nanos change_after(Nanos at_ns) const;

  [[nodiscard]] bool restart_begins_at(Nanos at_ns) const;
  [[nodiscard]] bool is_restarting_at(Nanos at_ns) const;
  // From when the system is stopped for good; or kNever.
  [[nodiscard]] Nanos lost_from_ns() const { return lost_from_ns_; }

 private:
  // `failed` are the nodes of one clique that no standby has replaced.
  void migrate(const std::vector<int>& failed, Health& health) const;

  const System& system_;
  Clusters clusters_;
  std::vector<Nanos> changes_ns_;  // these two in order
  std::vector<Nanos> restarts_ns_;
  Nanos lost_from_ns_ = kNever;
};

}  // namespace ampflow::hashmap
