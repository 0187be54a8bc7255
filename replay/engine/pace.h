#pragma once
#include <chrono>
#include <cstdint>

namespace ampflow::engine {

// Decides whether rounds are handed to the workers or run by the coordinator alone. A hand-over costs about
// as much as a light round, and far more on a busy host, so it times both ways and keeps to the faster.
// Results do not depend on the choice.
class Pace {
 public:
  [[nodiscard]] bool parallel() const { return parallel_; }
  [[nodiscard]] bool ever_parallel() const { return ever_parallel_; }

  void round_done(std::uint32_t work) {
    work_ += work + 1;
    ++rounds_;
    // On a busy host one hand-over can take as long as a whole epoch should.
    if (work_ >= kEpochWork || (parallel_ && rounds_ % 4 == 0 && Clock::now() > epoch_overdue_)) end_epoch();
  }

 private:
  using Clock = std::chrono::steady_clock;
  // Work is counted in node events, of some tens of nanoseconds each.
  static constexpr std::uint64_t kEpochWork = 16'000;

  void end_epoch();

  bool parallel_ = false;
  bool ever_parallel_ = false;
  std::uint64_t work_ = 0;
  std::uint64_t rounds_ = 0;
  Clock::time_point epoch_start_ = Clock::now();
  Clock::time_point epoch_overdue_;

  int trial_epochs_left_ = 0;
  int epochs_to_trial_ = 2;
  int trial_spacing_ = 8;
  double usual_cost_ = 0;  // seconds per unit of work, the way we have kept to
};

}  // namespace ampflow::engine
