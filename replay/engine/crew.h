#pragma once
#include <exception>
#include <memory>
#include <span>
#include <thread>
#include <vector>

#include "numa/arenas.h"
#include "numa/mailbox.h"
#include "replay/engine/layout.h"
#include "replay/engine/pace.h"
#include "replay/engine/phases.h"
#include "replay/engine/shard/shard.h"

namespace ampflow::engine {

struct CrewOptions {
  bool log_holds = false;
  bool always_parallel = false;
};

// The shards and their threads. The calling thread hosts the first shard, from within that shard's arena.
class Crew {
 public:
  Crew(const System& system, std::span<const Placement> placements, numa::Arenas& arenas,
       CrewOptions options);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  [[nodiscard]] std::size_t size() const { return members_.size(); }
  [[nodiscard]] int threads_used() const {
    return options_.always_parallel || pace_.ever_parallel() ? static_cast<int>(size()) : 1;
  }
  // Only between rounds.
  [[nodiscard]] Shard& shard(std::size_t index) const { return *members_[index]->shard; }

  // Replaces the shards, which have no tasks and no orders, with ones whose AMPs run on these nodes.
  void lay_out_afresh(std::span<const std::uint16_t> node_of_amp);

  // Room for an order in the next round. It still holds an old one.
  Order& new_order(std::size_t index) { return members_[index]->new_order(); }

  // Carries out the orders, and runs every node up to, but not at, `until_ns`. Returns the reports of each
  // shard that has some.
  std::span<std::span<const Report>> run_round(Nanos until_ns);
  // No node does anything before this, without new orders.
  [[nodiscard]] Nanos next_event_ns() const { return next_event_ns_; }
  // Whether the last round left glances or logged holds. Looking for none would take cache lines from the
  // workers.
  [[nodiscard]] bool has_notes() const { return has_notes_; }
  [[nodiscard]] const RoundSampler& sampler() const { return sampler_; }

 private:
  struct Member {
    Order& new_order() {
      if (order_count == order_room.size()) order_room.resize(2 * order_count + 16);
      return order_room[order_count++];
    }
    [[nodiscard]] bool has_work(Nanos until_ns) const { return order_count > 0 || next_event_ns < until_ns; }
    [[nodiscard]] std::span<const Order> orders() const { return {order_room.data(), order_count}; }

    // What the worker reads is apart from what the coordinator writes.
    std::unique_ptr<Shard> shard;
    std::exception_ptr failure;
    alignas(numa::kApartBytes) std::vector<Order> order_room;
    std::size_t order_count = 0;
    std::vector<Report> received;
    Nanos next_event_ns = kNever;

    bool handed_over = false;
    numa::Mailbox<Order> to_worker;
    numa::Mailbox<Report> from_worker;
    std::thread thread;
  };

  static void serve(Member& member);
  static std::span<const Report> await_reports(Member& member);
  void hand_over(Nanos until_ns);
  std::uint32_t take_reports(Member& member, std::span<const Report> reports);
  void stop_workers();

  const System& system_;
  std::span<const Placement> placements_;
  std::vector<std::unique_ptr<Member>> members_;
  std::vector<std::span<const Report>> reports_;
  Nanos next_event_ns_ = kNever;
  CrewOptions options_;
  bool has_notes_ = false;
  Pace pace_;
  RoundSampler sampler_;
};

}  // namespace ampflow::engine
