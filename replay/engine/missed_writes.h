#pragma once
#include <algorithm>
#include <map>

#include "core/limits.h"
#include "replay/engine/active_request.h"
#include "replay/engine/detours.h"
#include "replay/engine/step_messages.h"

namespace ampflow::engine {

// What each down AMP will have to write when it returns.
class MissedWrites {
 public:
  explicit MissedWrites(const System& system) : system_(system) {}

  // For a leg that has been delivered while some AMP is down.
  void count(const RoutedStep& routed, int leg, int legs, const Detours& detours) {
    const StepKind kind = routed.step.kind;
    if (kind != StepKind::kDml && (!is_load_phase(kind) || is_export(kind) || leg > 0)) return;
    Message addressed;
    describe_leg(system_, routed, {}, leg, legs, addressed);
    for (const int amp : detours.down_amps()) {
      if (!addressed.amps.contains(amp)) continue;
      const Nanos demand_ns = addressed.demand.on_amp(system_, amp);
      Debt& debt = debts_[amp];
      debt.demand_ns += demand_ns;
      debt.cpu_ppm_ns += WideNanos{demand_ns} * routed.step.cpu_ppm;
    }
  }

  [[nodiscard]] bool owed_by_any(const auto& is_wanted) const {
    return std::ranges::any_of(debts_, [&](const auto& debt) { return is_wanted(debt.first); });
  }

  // Calls catch_up(step) for each AMP that is back and has missed some.
  void collect(const Detours& detours, const auto& catch_up) {
    std::erase_if(debts_, [&](const auto& entry) {
      const auto& [amp, debt] = entry;
      if (detours.is_down(amp)) return false;
      catch_up(Step{
          .each_ns = static_cast<Nanos>(std::min<WideNanos>(debt.demand_ns, limits::kDurationNs)),
          .cpu_ppm = static_cast<std::uint32_t>(debt.cpu_ppm_ns / std::max<WideNanos>(debt.demand_ns, 1)),
          .place = static_cast<std::uint32_t>(amp),
          .kind = StepKind::kSingle});
      return true;
    });
  }

 private:
  struct Debt {
    WideNanos demand_ns = 0;
    WideNanos cpu_ppm_ns = 0;
  };

  const System& system_;
  std::map<int, Debt> debts_;  // by AMP
};

}  // namespace ampflow::engine
