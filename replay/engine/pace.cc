#include "replay/engine/pace.h"

#include <algorithm>
#include <utility>

namespace ampflow::engine {

void Pace::end_epoch() {
  constexpr std::uint64_t kRoundWorkMin = 48;  // below this a hand-over cannot pay, so it is not tried
  constexpr int kTrialEpochs = 2;              // the first only warms the caches
  constexpr double kGainMin = 0.95;            // for less, the other cores are better left to others
  constexpr int kTrialSpacingMin = 32;
  constexpr int kTrialSpacingMax = 512;

  const Clock::time_point now = Clock::now();
  const double cost = std::chrono::duration<double>(now - std::exchange(epoch_start_, now)).count() /
                      static_cast<double>(work_);
  const bool heavy = std::exchange(work_, 0) >= kRoundWorkMin * std::exchange(rounds_, 0);

  if (trial_epochs_left_ == 0) {
    // A jump in cost with the workers in use may mean that the host has become busy.
    if (parallel_ && cost > 2 * usual_cost_) epochs_to_trial_ = 0;
    usual_cost_ = cost;
    if (--epochs_to_trial_ <= 0 && (heavy || parallel_)) {
      parallel_ = !parallel_;
      trial_epochs_left_ = kTrialEpochs;
    }
  } else if (--trial_epochs_left_ == 0 || cost > 3 * usual_cost_) {
    const bool won = cost < usual_cost_ * (parallel_ ? kGainMin : 1 / kGainMin);
    if (won) usual_cost_ = cost;
    if (!won) parallel_ = !parallel_;
    ever_parallel_ |= parallel_;
    trial_epochs_left_ = 0;
    trial_spacing_ = won ? kTrialSpacingMin : std::min(4 * trial_spacing_, kTrialSpacingMax);
    epochs_to_trial_ = trial_spacing_;
  }
  epoch_overdue_ = now + std::chrono::duration_cast<Clock::duration>(
                             std::chrono::duration<double>(2 * usual_cost_ * kEpochWork));
}

}  // namespace ampflow::engine
