#pragma once
#include <array>
#include <list>
#include <numeric>
#include <vector>

#include "core/bands.h"
#include "core/results.h"
#include "core/system.h"
#include "hashmap/outages.h"

namespace ampflow::test {

// One AMP's part of one message.
struct PlainTask {
  enum class State : std::uint8_t { kQueued, kLocked, kRunning, kIdle };

  [[nodiscard]] Nanos demand_ns() const { return base_ns + round_nanos(ns_per_row * rows) + hot_ns; }
  void run_at(double cpu_speed);

  int message = 0;
  int amp = 0;
  WorkType type = kWork00;
  WorkloadRules rules{};
  Nanos base_ns = 0;
  Nanos hot_ns = 0;
  double ns_per_row = 0;
  double rows = 0;
  Wants wants{};
  int node = 0;
  std::uint32_t amps_on_node = 1;

  State state = State::kQueued;
  Nanos start_ns = 0;
  __int128 left = 0;  // demand, in units of 1 / kFullSpeed nanoseconds
  Speed speed = kFullSpeed;
  Nanos release_ns = kNever;  // of an idle task
};

// The AMPs of the plain simulator: their AWTs, queues, gates and CPUs, and what is sampled of them.
class PlainAmps {
 public:
  PlainAmps(const System& system, const hashmap::Health& health);

  // Queued tasks are in order of arrival.
  std::list<PlainTask> tasks;

  [[nodiscard]] int awts_in_use(int amp) const {
    return std::reduce(amps_[amp].inuse.begin(), amps_[amp].inuse.end());
  }
  [[nodiscard]] bool gate_closed(int amp, WorkType type) const;
  // Takes an AWT for the task if it may have one, or else queues it.
  bool offer(PlainTask& task);
  // The queued task that starts next on `amp`, which has then taken its AWT; or null.
  PlainTask* next_from_queue(int amp);
  void give_back(const PlainTask& task);

  void set_speeds(const Shares& shares);
  [[nodiscard]] Nanos next_finish_ns() const;
  void pass_time(Nanos until_ns);
  void close_period(Observer& observer);

 private:
  struct Amp {
    std::array<int, kWorkTypes> inuse{};
    std::array<int, kWorkTypes> queued{};
    AmpSample sample;
  };

  [[nodiscard]] int unassigned_in_use(const Amp& amp) const;
  [[nodiscard]] bool may_start(const Amp& amp, WorkType type) const;
  void look_at(Amp& amp);
  void look_at_nodes();

  const System& system_;
  std::vector<Amp> amps_;
  const hashmap::Health& health_;
  std::vector<NodeSample> nodes_;
  std::vector<Rates> in_use_;  // by node
  Nanos now_ns_ = 0;
  SaturatedSpan saturated_;
};

}  // namespace ampflow::test
