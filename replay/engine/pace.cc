#include "replay/engine/pace.h"

#include <algorithm>
#include <utility>

namespace ampflow::engine {

void Pace::end_epoch() {
  constexpr std::uint32_t kRoundEventsMin = 24;  // below this a hand-over cannot pay, so it is not tried
  constexpr double kUnseenRoundCostS = 0.15e-6;  // sending, and reading what another core has written
  constexpr double kTrialCreditS = 200e-6;       // for waking the workers and warming their caches
  constexpr double kCreditMaxS = 0.005;
  constexpr int kEpochsOfSuccess = 16;
  constexpr int kTrialSpacingMax = 1024;

  const Round epoch = std::exchange(epoch_, {});
  const std::uint32_t rounds = std::exchange(rounds_, 0);
  if (!parallel_) {
    parallel_ = --epochs_to_trial_ <= 0 && epoch.events >= kRoundEventsMin * rounds;
    credit_s_ = kTrialCreditS;
    good_epochs_ = 0;
    return;
  }
  const double saved_s = epoch.own_s * (epoch.events - epoch.own_events) / epoch.own_events;
  credit_s_ = std::min(credit_s_ + saved_s - epoch.waited_s - kUnseenRoundCostS * rounds, kCreditMaxS);
  parallel_ = credit_s_ > 0;
  if (parallel_) {
    ever_parallel_ |= credit_s_ > kTrialCreditS;
    ++good_epochs_;
    return;
  }
  trial_spacing_ = good_epochs_ >= kEpochsOfSuccess ? 2 : std::min(4 * trial_spacing_, kTrialSpacingMax);
  epochs_to_trial_ = trial_spacing_;
}

}  // namespace ampflow::engine
