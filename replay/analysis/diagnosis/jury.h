#pragma once
#include <optional>
#include <vector>

#include "core/results.h"
#include "core/system.h"
#include "hashmap/clusters.h"
#include "replay/analysis/diagnosis/blame.h"

namespace ampflow::analysis {

// Decides why each AWT of a sighting is held. docs/report.md gives the rules.
class Jury {
 public:
  explicit Jury(const System& system);

  void hear(const Sighting& sighting) { heard_.push_back(sighting); }
  // For the sightings heard since the period before. Each of its repeats that has some is judged apart, since
  // how quiet periods are grouped depends on the observers.
  std::vector<Blame> judge(const Period& period);

 private:
  struct Scene;
  using Shares = std::array<double, kCauses>;

  [[nodiscard]] Scene scene_of(const Sighting& sighting, const Period& period, int typical_peak) const;
  void find_fault(const Sighting& sighting, Scene& scene) const;
  void follow_aftermath(const Sighting& sighting, Scene& scene);
  static Shares shares_of(const Holder& holder, const Scene& scene);
  static void charge(const Sighting& sighting, const Scene& scene, double weight, Blame& blame);

  const System& system_;
  std::optional<hashmap::Clusters> clusters_;  // if there are faults
  std::vector<Sighting> heard_;
  Nanos last_seen_ns_ = -kNever;
  std::optional<int> first_cause_;  // the fault with which the present saturation began
};

}  // namespace ampflow::analysis
