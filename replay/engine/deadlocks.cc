#include "replay/engine/deadlocks.h"

#include <algorithm>
#include <bit>

namespace ampflow::engine {
namespace {

void for_each_amp(const Stalls::Hold& hold, const auto& visit) {
  for (LaneMask lanes = hold.lanes; lanes != 0; lanes &= lanes - 1)
    visit(hold.first_amp + std::countr_zero(lanes));
}

}  // namespace

std::vector<Deadlock> DeadlockSearch::run() {
  Stalls stalls;
  for (std::size_t shard = 0; shard < crew_.size(); ++shard) crew_.shard(shard).list_stalls(stalls);
  if (stalls.lock_waiters.empty()) return {};

  vertex_of_request_.resize(requests_.issued(), kNoVertex);
  for (const auto& [waiter, obstacle] : stalls.lock_waits)
    graph_.add_wait(vertex_of(waiter), vertex_of(obstacle));
  // A primary whose copy cannot get an AWT is as stuck as a lock waiter.
  for (const Stalls::Primary& primary : stalls.primaries) {
    if (copy_is_stuck(primary.flight)) stalls.lock_waiters.push_back(primary.hold);
  }
  add_stuck_amps(stalls.lock_waiters);
  if (!stuck_amps_.empty()) add_awt_waits();

  std::vector<Deadlock> found = deadlocks();
  forget();
  return found;
}

WaitGraph::Vertex DeadlockSearch::add_vertex(Slot request) {
  request_of_vertex_.push_back(request);
  return static_cast<Vertex>(request_of_vertex_.size() - 1);
}

WaitGraph::Vertex DeadlockSearch::vertex_of(Slot request) {
  Vertex& vertex = vertex_of_request_[request];
  if (vertex == kNoVertex) vertex = add_vertex(request);
  return vertex;
}

bool DeadlockSearch::copy_is_stuck(Slot primary_flight) const {
  const StepRun& run = traffic_.run(bynet_.owner_of(primary_flight));
  return run.flights[1] == kNoSlot ? run.last_wait_ns > 0 : bynet_.is_blocked(run.flights[1]);
}

void DeadlockSearch::add_stuck_amps(std::span<const Stalls::Hold> holds) {
  for (const Stalls::Hold& hold : holds) {
    for_each_amp(hold, [&](int amp) {
      if (amps_[amp].stalled_awts++ == 0) stalled_amps_.push_back(amp);
    });
  }
  for (const int amp : stalled_amps_) {
    if (amps_[amp].stalled_awts < shard_at(amp).awts_in_use(amp)) continue;
    amps_[amp].vertex = add_vertex(kNoSlot);
    stuck_amps_.push_back(amp);
  }
  if (stuck_amps_.empty()) return;
  for (const Stalls::Hold& hold : holds) {
    for_each_amp(hold, [&](int amp) {
      if (amps_[amp].vertex != kNoVertex) graph_.add_wait(amps_[amp].vertex, vertex_of(hold.request));
    });
  }
}

void DeadlockSearch::add_awt_waits() {
  for (const int amp : stuck_amps_) {
    for (const Slot request : shard_at(amp).queued_requests(amp)) {
      if (vertex_of_request_[request] != kNoVertex)
        graph_.add_wait(vertex_of_request_[request], amps_[amp].vertex);
    }
  }
  for (const Slot slot : request_of_vertex_) {
    if (slot == kNoSlot) continue;
    const ActiveRequest& request = requests_[slot];
    for (int step = request.first_sent_step; step < request.next_step; ++step) {
      const Slot run = request.steps[step].run;
      if (run == kNoSlot || traffic_.run(run).last_wait_ns == 0) continue;
      add_gate_waits(vertex_of_request_[slot], run);
      // In a line it also waits for whatever keeps the first one out.
      add_gate_waits(vertex_of_request_[slot], traffic_.flow_control().first_in_line(run));
    }
  }
}

void DeadlockSearch::add_gate_waits(Vertex waiter, Slot run) {
  Delivery delivery;
  traffic_.describe(run, delivery);
  for (const int amp : stuck_amps_) {
    if (delivery.reaches(amp) &&
        shard_at(amp).queue_depth(delivery.message.type, amp) >= system_.flow.queue_limit)
      graph_.add_wait(waiter, amps_[amp].vertex);
  }
}

std::vector<Deadlock> DeadlockSearch::deadlocks() const {
  std::vector<Deadlock> found;
  for (const std::vector<Vertex>& knot : graph_.knots()) {
    std::vector<Slot> members;
    for (const Vertex vertex : knot) {
      if (request_of_vertex_[vertex] != kNoSlot) members.push_back(request_of_vertex_[vertex]);
    }
    if (members.size() < 2) continue;
    const auto [oldest, youngest] = std::ranges::minmax(members, {}, [&](Slot slot) {
      return std::pair(requests_[slot].result.start_ns, requests_[slot].rank);
    });
    found.push_back({youngest, oldest});
  }
  return found;
}

void DeadlockSearch::forget() {
  for (const Slot request : request_of_vertex_) {
    if (request != kNoSlot) vertex_of_request_[request] = kNoVertex;
  }
  for (const int amp : stalled_amps_) amps_[amp] = {};
  request_of_vertex_.clear();
  stalled_amps_.clear();
  stuck_amps_.clear();
  graph_ = {};
}

}  // namespace ampflow::engine
