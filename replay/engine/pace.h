#pragma once
#include <cstdint>

namespace ampflow::engine {

// Decides whether rounds are handed to the workers or run by the coordinator alone. A hand-over costs about
// as much as a light round, and far more on a busy host. So it goes on only while the workers save the
// coordinator more time than it waits for them. Results do not depend on the choice.
class Pace {
 public:
  // Of one round. The times are needed only while parallel().
  struct Round {
    std::uint32_t events = 0;
    std::uint32_t own_events = 0;  // those that the coordinator ran itself
    double own_s = 0;
    double waited_s = 0;
  };

  [[nodiscard]] bool parallel() const { return parallel_; }
  [[nodiscard]] bool ever_parallel() const { return ever_parallel_; }

  void round_done(const Round& round) {
    ++rounds_;
    epoch_ = {epoch_.events + round.events + 1, epoch_.own_events + round.own_events + 1,
              epoch_.own_s + round.own_s, epoch_.waited_s + round.waited_s};
    if (epoch_.events >= kEpochEvents || epoch_.waited_s > kEpochWaitMaxS) end_epoch();
  }

 private:
  // A node event takes some tens of nanoseconds.
  static constexpr std::uint32_t kEpochEvents = 16'000;
  // On a busy host one hand-over can take longer than a whole epoch should.
  static constexpr double kEpochWaitMaxS = 0.002;

  void end_epoch();

  bool parallel_ = false;
  bool ever_parallel_ = false;
  Round epoch_;
  std::uint32_t rounds_ = 0;
  double credit_s_ = 0;  // what has been gained of late, which a bad epoch may use up
  int good_epochs_ = 0;
  int epochs_to_trial_ = 1;
  int trial_spacing_ = 2;
};

}  // namespace ampflow::engine
