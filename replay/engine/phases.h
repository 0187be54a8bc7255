#pragma once
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>

namespace ampflow::engine {

// Where a replay's wall time went, in seconds.
struct Phases {
  static constexpr std::array kProjectedCores = {16, 64};

  double reading_s = 0;      // the trace, and routing it
  double coordinator_s = 0;  // with the observers
  double nodes_s = 0;
  double node_work_s = 0;  // the same, as if on one thread
  // What nodes_s would be with that many cores, and with one for each node. These are projections.
  std::array<double, kProjectedCores.size()> projected_nodes_s{};
  double critical_nodes_s = 0;
  std::uint64_t rounds = 0;

  [[nodiscard]] double serial_s() const { return reading_s + coordinator_s; }
  [[nodiscard]] double serial_share() const { return serial_s() / std::max(serial_s() + node_work_s, 1e-9); }
  [[nodiscard]] double critical_path_s() const { return serial_s() + critical_nodes_s; }
};

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Reading the clock would slow a light round, so only some are timed, and they give the cost of an event.
class RoundSampler {
 public:
  explicit RoundSampler(std::size_t nodes) : nodes_(static_cast<double>(nodes)) {}

  [[nodiscard]] bool wants_next_round() const {
    constexpr std::uint64_t kGap = 31;
    return rounds_ % kGap == 0;
  }
  // For every round.
  void count(std::uint32_t node_events) {
    ++rounds_;
    events_ += node_events + 1;
  }

  // `work_s` is on all threads together.
  void add_timed(std::uint32_t node_events, double wall_s, double work_s) {
    const auto spread = [&](double cores) {
      constexpr double kHandOverS = 0.5e-6;  // assumed
      return std::min(work_s, kHandOverS + work_s / std::min({cores, nodes_, node_events + 1.0}));
    };
    timed_events_ += node_events + 1;
    timed_.nodes_s += wall_s;
    timed_.node_work_s += work_s;
    for (std::size_t index = 0; index < Phases::kProjectedCores.size(); ++index)
      timed_.projected_nodes_s[index] += spread(Phases::kProjectedCores[index]);
    timed_.critical_nodes_s += spread(nodes_);
  }

  [[nodiscard]] Phases phases(double wall_s, double reading_s) const {
    Phases all = timed_;
    const double scale = std::min(
        static_cast<double>(events_) / static_cast<double>(std::max<std::uint64_t>(timed_events_, 1)),
        (wall_s - reading_s) / std::max(timed_.nodes_s, 1e-9));
    for (double* seconds : {&all.nodes_s, &all.node_work_s, &all.critical_nodes_s}) *seconds *= scale;
    for (double& seconds : all.projected_nodes_s) seconds *= scale;
    all.reading_s = reading_s;
    all.coordinator_s = std::max(0.0, wall_s - reading_s - all.nodes_s);
    all.rounds = rounds_;
    return all;
  }

 private:
  double nodes_;
  std::uint64_t rounds_ = 0;
  std::uint64_t events_ = 0;
  std::uint64_t timed_events_ = 0;
  Phases timed_;
};

}  // namespace ampflow::engine
