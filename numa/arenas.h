#pragma once
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "numa/topology.h"

namespace ampflow::numa {

// The domain of each of `workers`, in proportion to the domains' cores. Neighbours share a domain.
std::vector<int> spread_workers(const Topology& topology, int workers);

// One TBB arena for each domain that has workers. If they are `pinned`, a thread inside one is bound to its
// domain.
class Arenas {
 public:
  Arenas(const Topology& topology, std::span<const int> worker_domains, bool pinned);
  ~Arenas();

  // Runs `work` on the calling thread, inside the domain's arena. Workers wait for one another, which TBB's
  // own tasks must not do, so every slot of an arena is kept for threads that come this way.
  void execute(int domain, const std::function<void()>& work);

 private:
  class Arena;
  std::vector<std::unique_ptr<Arena>> arenas_;  // by domain
};

}  // namespace ampflow::numa
