#include "traces/step_rules.h"

namespace ampflow::traces {
namespace {

// Each utility has two phases, which are neighbours in StepKind.
int utility_of(StepKind phase) {
  return (static_cast<int>(phase) - static_cast<int>(StepKind::kFastloadLoad)) / 2;
}

std::optional<StepFault> find_load_fault(std::span<const Step> steps) {
  std::optional<StepKind> last_phase;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const StepKind kind = steps[i].kind;
    if (i > 0 && steps[i].joins_previous && (is_load_phase(kind) || is_load_phase(steps[i - 1].kind))) {
      return StepFault{i, "step", "a load's phase cannot run in parallel with another step",
                       "give each phase a step number of its own, or none"};
    }
    if (!is_load_phase(kind)) continue;
    if (last_phase && utility_of(*last_phase) != utility_of(kind)) {
      return StepFault{i, "kind", "the request has phases of two utilities",
                       "make each load job a request of its own"};
    }
    if (last_phase && kind < *last_phase) {
      return StepFault{i, "kind", "a load's first phase comes after its second",
                       "put the phases in order, or make each load job a request of its own"};
    }
    last_phase = kind;
  }
  return std::nullopt;
}

}  // namespace

std::optional<StepFault> find_step_fault(std::span<const Step> steps) {
  using enum StepKind;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    if (step.kind == kGroup && step.amps == 0)
      return StepFault{i, "amps", "a group step has no size",
                       "give the number of its AMPs in the column amps"};
    if (step.kind == kLock && step.table == 0)
      return StepFault{i, "table", "a lock step has no table", "name it in the column table"};
    if (step.kind == kLock && step.lock == LockMode::kNone) {
      return StepFault{i, "lock", "a lock step has no mode",
                       "give access, read, write or exclusive in the column lock"};
    }
    if (step.kind == kStream && step.rows == 0)
      return StepFault{i, "rows", "a stream has no rows", "give their number in the column rows"};
    if (step.kind == kStream && steps.size() > 1) {
      return StepFault{i, "kind", "a stream must be the only step of its request",
                       "give the other steps another request id"};
    }
  }
  return find_load_fault(steps);
}

}  // namespace ampflow::traces
