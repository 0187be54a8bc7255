#include "replay/engine/deadlocks.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/wait_graph.h"

namespace ampflow::engine {
namespace {

// The graph's vertices are the requests that hold or await a lock, since nobody waits for any other, and the
// AMPs whose AWTs they have tied up. An AMP stands between those that wait for an AWT there and those that
// hold one.
class DeadlockSearch {
 public:
  DeadlockSearch(const System& system, const ActiveRequests& requests, const StepTraffic& traffic,
                 const Bynet& bynet, const Crew& crew)
      : system_(system), requests_(requests), traffic_(traffic), bynet_(bynet), crew_(crew) {}

  std::vector<Deadlock> run() {
    Stalls stalls;
    for (std::size_t shard = 0; shard < crew_.size(); ++shard) crew_.shard(shard).list_stalls(stalls);
    if (stalls.lock_waiters.empty()) return {};
    for (const auto& [waiter, obstacle] : stalls.lock_waits)
      graph_.add_wait(vertex_of(waiter), vertex_of(obstacle));
    add_stuck_amps(stalls);
    add_awt_waits();

    std::vector<Deadlock> deadlocks;
    for (const std::vector<std::size_t>& knot : graph_.knots()) {
      std::vector<Slot> members;
      for (const std::size_t vertex : knot) {
        if (request_of_vertex_[vertex] != kNoSlot) members.push_back(request_of_vertex_[vertex]);
      }
      if (members.size() < 2) continue;
      const auto [oldest, youngest] = std::ranges::minmax(members, {}, [&](Slot slot) {
        return std::pair(requests_[slot].result.start_ns, requests_[slot].rank);
      });
      deadlocks.push_back({youngest, oldest});
    }
    return deadlocks;
  }

 private:
  std::size_t vertex_of(Slot request) {
    const auto [entry, is_new] = vertex_of_request_.try_emplace(request, request_of_vertex_.size());
    if (is_new) request_of_vertex_.push_back(request);
    return entry->second;
  }

  [[nodiscard]] const Shard& shard_at(int amp) const { return crew_.shard(bynet_.shard_of(amp)); }

  // A primary whose copy cannot get an AWT is as stuck as a lock waiter.
  void add_stuck_amps(const Stalls& stalls) {
    std::map<int, std::vector<Slot>> holders;
    for (const Stalls::Hold& hold : stalls.lock_waiters) holders[hold.amp].push_back(hold.request);
    for (const Stalls::Hold& hold : stalls.primaries) {
      const StepRun& run = traffic_.run(bynet_.owner_of(hold.flight));
      const bool copy_stuck =
          run.flights[1] == kNoSlot ? run.last_wait_ns > 0 : bynet_.is_blocked(run.flights[1]);
      if (copy_stuck) holders[hold.amp].push_back(hold.request);
    }
    for (const auto& [amp, holding] : holders) {
      if (std::ssize(holding) < shard_at(amp).awts_in_use(amp)) continue;
      const std::size_t vertex = vertex_of_stuck_amp_[amp] = request_of_vertex_.size();
      request_of_vertex_.push_back(kNoSlot);
      for (const Slot request : holding) graph_.add_wait(vertex, vertex_of(request));
    }
  }

  void add_awt_waits() {
    if (vertex_of_stuck_amp_.empty()) return;
    for (const auto& [amp, amp_vertex] : vertex_of_stuck_amp_) {
      for (const Slot request : shard_at(amp).queued_requests(amp)) {
        const auto known = vertex_of_request_.find(request);
        if (known != vertex_of_request_.end()) graph_.add_wait(known->second, amp_vertex);
      }
    }
    for (const auto& [slot, vertex] : vertex_of_request_) {
      const ActiveRequest& request = requests_[slot];
      for (int step = request.first_sent_step; step < request.next_step; ++step) {
        const Slot run = request.steps[step].run;
        if (run == kNoSlot || traffic_.run(run).last_wait_ns == 0) continue;
        add_gate_waits(vertex, run);
        // In a line it also waits for whatever keeps the first one out.
        add_gate_waits(vertex, traffic_.flow_control().first_in_line(run));
      }
    }
  }

  void add_gate_waits(std::size_t vertex, Slot run) {
    Delivery delivery;
    traffic_.describe(run, delivery);
    for (const auto& [amp, amp_vertex] : vertex_of_stuck_amp_) {
      if (delivery.reaches(amp) &&
          shard_at(amp).queue_depth(delivery.message.type, amp) >= system_.flow.queue_limit) {
        graph_.add_wait(vertex, amp_vertex);
      }
    }
  }

  const System& system_;
  const ActiveRequests& requests_;
  const StepTraffic& traffic_;
  const Bynet& bynet_;
  const Crew& crew_;
  WaitGraph graph_;
  std::vector<Slot> request_of_vertex_;  // kNoSlot for an AMP
  std::unordered_map<Slot, std::size_t> vertex_of_request_;
  std::map<int, std::size_t> vertex_of_stuck_amp_;
};

}  // namespace

std::vector<Deadlock> find_deadlocks(const System& system, const ActiveRequests& requests,
                                     const StepTraffic& traffic, const Bynet& bynet, const Crew& crew) {
  return DeadlockSearch(system, requests, traffic, bynet, crew).run();
}

}  // namespace ampflow::engine
