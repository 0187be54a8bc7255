#include "core/wait_graph.h"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

namespace ampflow {

void WaitGraph::add_wait(Vertex waiter, Vertex awaited) {
  while (first_wait_.size() <= std::max(waiter, awaited)) first_wait_.push_back(kNoWait);
  waits_.push_back({awaited, std::exchange(first_wait_[waiter], static_cast<std::uint32_t>(waits_.size()))});
}

// Tarjan's strongly connected components, with a stack of its own, since a chain of waits can be long.
std::vector<std::vector<WaitGraph::Vertex>> WaitGraph::knots() const {
  constexpr std::size_t kUnseen = 0;
  constexpr std::size_t kPlaced = std::numeric_limits<std::size_t>::max();
  struct Visit {
    Vertex vertex;
    std::uint32_t next_wait;
    std::size_t depth;  // in `open`, from 1
  };
  std::vector<std::vector<Vertex>> found;
  std::vector<std::size_t> reach(first_wait_.size(),
                                 kUnseen);  // the least depth that each is known to wait for
  std::vector<Vertex> open;
  std::vector<Visit> path;
  const auto enter = [&](Vertex vertex) {
    open.push_back(vertex);
    path.push_back({vertex, first_wait_[vertex], reach[vertex] = open.size()});
  };
  for (Vertex root = 0; root < first_wait_.size(); ++root) {
    if (reach[root] == kUnseen) enter(root);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.next_wait != kNoWait) {
        const Wait& wait = waits_[visit.next_wait];
        if (reach[wait.awaited] == kUnseen) {
          enter(wait.awaited);  // and look at this wait again afterwards
        } else {
          reach[visit.vertex] = std::min(reach[visit.vertex], reach[wait.awaited]);
          visit.next_wait = wait.next;
        }
        continue;
      }
      if (reach[visit.vertex] == visit.depth) {
        const std::span group = std::span(open).subspan(visit.depth - 1);
        for (const Vertex member : group) reach[member] = kPlaced;
        if (group.size() > 1) found.emplace_back(group.begin(), group.end());
        open.resize(visit.depth - 1);
      }
      path.pop_back();
    }
  }
  return found;
}

}  // namespace ampflow
