#include "core/wait_graph.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace ampflow {

void WaitGraph::add_wait(std::size_t waiter, std::size_t awaited) {
  awaited_.resize(std::max({awaited_.size(), waiter + 1, awaited + 1}));
  awaited_[waiter].push_back(awaited);
}

// Tarjan's strongly connected components, with a stack of its own, since a chain of waits can be long.
std::vector<std::vector<std::size_t>> WaitGraph::knots() const {
  constexpr std::size_t kUnseen = 0;
  constexpr std::size_t kPlaced = std::numeric_limits<std::size_t>::max();
  struct Visit {
    std::size_t vertex;
    std::size_t depth;  // in `open`, from 1
    std::size_t next_edge = 0;
  };
  std::vector<std::vector<std::size_t>> found;
  std::vector<std::size_t> reach(awaited_.size(), kUnseen);  // the least depth that each is known to wait for
  std::vector<std::size_t> open;
  std::vector<Visit> path;
  const auto enter = [&](std::size_t vertex) {
    open.push_back(vertex);
    path.push_back({vertex, reach[vertex] = open.size()});
  };
  for (std::size_t root = 0; root < awaited_.size(); ++root) {
    if (reach[root] == kUnseen) enter(root);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.next_edge < awaited_[visit.vertex].size()) {
        const std::size_t next = awaited_[visit.vertex][visit.next_edge];
        if (reach[next] == kUnseen) {
          enter(next);  // and look at this edge again afterwards
        } else {
          reach[visit.vertex] = std::min(reach[visit.vertex], reach[next]);
          ++visit.next_edge;
        }
        continue;
      }
      if (reach[visit.vertex] == visit.depth) {
        std::vector<std::size_t> group(open.begin() + static_cast<std::ptrdiff_t>(visit.depth) - 1,
                                       open.end());
        open.resize(visit.depth - 1);
        for (const std::size_t member : group) reach[member] = kPlaced;
        if (group.size() > 1) found.push_back(std::move(group));
      }
      path.pop_back();
    }
  }
  return found;
}

}  // namespace ampflow
