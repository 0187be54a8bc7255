#pragma once
#include <vector>

#include "core/wait_graph.h"
#include "replay/engine/step_traffic.h"

namespace ampflow::engine {

struct Deadlock {
  Slot youngest;
  Slot oldest;
};

// The graph's vertices are the requests that hold or await a lock, since nobody waits for any other, and the
// AMPs whose AWTs they have tied up. An AMP stands between those that wait for an AWT there and those that
// hold one.
class DeadlockSearch {
 public:
  DeadlockSearch(const System& system, const ActiveRequests& requests, const StepTraffic& traffic,
                 const Bynet& bynet, const Crew& crew)
      : system_(system),
        requests_(requests),
        traffic_(traffic),
        bynet_(bynet),
        crew_(crew),
        amps_(system.amps) {}

  // One for each group of requests that wait for one another, through locks or through AWTs. The nodes must
  // have run up to and at the present instant.
  std::vector<Deadlock> run();

 private:
  using Vertex = WaitGraph::Vertex;
  static constexpr Vertex kNoVertex = ~Vertex{0};

  struct Amp {
    int stalled_awts = 0;
    Vertex vertex = kNoVertex;  // if those are all that it has in use
  };

  [[nodiscard]] const Shard& shard_at(int amp) const { return crew_.shard(bynet_.shard_of(amp)); }
  Vertex add_vertex(Slot request);
  Vertex vertex_of(Slot request);
  [[nodiscard]] bool copy_is_stuck(Slot primary_flight) const;
  void add_stuck_amps(std::span<const Stalls::Hold> holds);
  void add_awt_waits();
  void add_gate_waits(Vertex waiter, Slot run);
  [[nodiscard]] std::vector<Deadlock> deadlocks() const;
  void forget();

  const System& system_;
  const ActiveRequests& requests_;
  const StepTraffic& traffic_;
  const Bynet& bynet_;
  const Crew& crew_;
  WaitGraph graph_;
  std::vector<Slot> request_of_vertex_;  // kNoSlot for an AMP
  // A storm takes a search for each victim, so these outlast a search, and only what it touched is reset.
  std::vector<Vertex> vertex_of_request_;
  std::vector<Amp> amps_;
  std::vector<int> stalled_amps_;
  std::vector<int> stuck_amps_;
};

}  // namespace ampflow::engine
