#include "numa/arenas.h"

#include <tbb/task_arena.h>

#include <algorithm>
#include <optional>

namespace ampflow::numa {

std::vector<int> spread_workers(const Topology& topology, int workers) {
  std::vector<int> domains;
  const int cores = topology.cores();
  int cores_so_far = 0;
  for (int domain = 0; domain < std::ssize(topology.domains()); ++domain) {
    cores_so_far += topology.domains()[domain].cores;
    domains.resize((std::int64_t{workers} * cores_so_far + cores - 1) / cores, domain);
  }
  return domains;
}

class Arenas::Arena {
 public:
  Arena(const Topology& topology, int domain, int workers, bool pinned)
      : topology_(topology), domain_(domain), pinned_(pinned), arena_(workers, workers) {
    arena_.initialize();
  }

  void execute(const std::function<void()>& work) {
    // TBB's own binding goes through a plug-in that fails under sanitizers.
    std::optional<Topology::Binding> binding;
    if (pinned_) binding.emplace(topology_, domain_);
    arena_.execute(work);
  }

 private:
  const Topology& topology_;
  int domain_;
  bool pinned_;
  tbb::task_arena arena_;
};

Arenas::Arenas(const Topology& topology, std::span<const int> worker_domains, bool pinned) {
  for (int domain = 0; domain < std::ssize(topology.domains()); ++domain) {
    const auto workers = static_cast<int>(std::ranges::count(worker_domains, domain));
    arenas_.push_back(workers > 0 ? std::make_unique<Arena>(topology, domain, workers, pinned) : nullptr);
  }
}

Arenas::~Arenas() = default;

void Arenas::execute(int domain, const std::function<void()>& work) { arenas_[domain]->execute(work); }

}  // namespace ampflow::numa
