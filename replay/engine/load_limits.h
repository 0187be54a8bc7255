#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <span>

#include "core/limits.h"
#include "core/management.h"
#include "core/slot_pool.h"

namespace ampflow::engine {

// The load jobs that are running, and those that are delayed until they fit.
class LoadLimits {
 public:
  explicit LoadLimits(std::span<const Regime> regimes) : regimes_(regimes), rules_(regimes.front().loads) {}

  [[nodiscard]] const LoadRules& rules() const { return rules_; }
  void set_rules(const LoadRules& rules) { rules_ = rules; }

  [[nodiscard]] bool could_ever_fit(const LoadClaim& claim) const {
    return std::ranges::any_of(regimes_, [&](const Regime& regime) { return regime.loads.fits(claim, {}); });
  }

  bool try_start(const LoadClaim& claim) {
    if (!rules_.fits(claim, running_)) return false;
    ++(claim.is_export ? running_.exports : running_.loads);
    running_.awts += claim.awts;
    jobs_max_ = std::max(jobs_max_, running_.loads + running_.exports);
    awts_max_ = std::max(awts_max_, running_.awts);
    return true;
  }
  void give_back_awts(int awts) { running_.awts -= awts; }
  void end(const LoadClaim& claim) {
    --(claim.is_export ? running_.exports : running_.loads);
    running_.awts -= claim.awts;
  }

  void delay(Slot request, const LoadClaim& claim) {
    delayed_[claim.awts].push_back({tickets_++, request, claim});
  }

  // Starts the longest-delayed job that now fits, and returns it; or kNoSlot.
  Slot start_delayed() {
    std::deque<Delayed>* best = nullptr;
    for (std::deque<Delayed>& line : delayed_) {
      if (line.empty() || !rules_.fits(line.front().claim, running_)) continue;
      if (best == nullptr || line.front().ticket < best->front().ticket) best = &line;
    }
    if (best == nullptr) return kNoSlot;
    const Delayed job = best->front();
    best->pop_front();
    try_start(job.claim);
    return job.request;
  }

  [[nodiscard]] int jobs_max() const { return jobs_max_; }
  [[nodiscard]] int awts_max() const { return awts_max_; }

 private:
  struct Delayed {
    std::uint64_t ticket;
    Slot request;
    LoadClaim claim;
  };

  std::span<const Regime> regimes_;
  LoadRules rules_;
  LoadCounts running_;
  // By claim, so that only the first of each needs looking at. Only exports claim 0.
  std::array<std::deque<Delayed>, limits::kTargetTables + 1> delayed_;
  std::uint64_t tickets_ = 0;
  int jobs_max_ = 0;
  int awts_max_ = 0;
};

}  // namespace ampflow::engine
