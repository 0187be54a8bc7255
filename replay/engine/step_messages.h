#pragma once
#include <algorithm>

#include "core/load_rules.h"
#include "replay/engine/active_request.h"
#include "replay/engine/message.h"

// The messages that make up each kind of step. They are its legs, numbered from 0 in the order of sending.
namespace ampflow::engine {

inline constexpr int kLegsMax = 5;

inline int leg_count(const System& system, const RoutedStep& routed) {
  const Step& step = routed.step;
  switch (step.kind) {
    case StepKind::kDml:
      return system.tables[step.table].fallback && routed.route.other_amp != routed.route.amp ? 2 : 1;
    case StepKind::kRedistribute:
      return 2;
    case StepKind::kLock:
      return step.lock == LockMode::kAccess ? 1 : 2;
    default:
      // A load's further AWTs come and go as receivers do. A FastExport sends its rows with none.
      return is_load_phase(step.kind) ? load_awts(step) : 1;
  }
}

// Fills in all of `message` but its request and release time, for a sound system of speed 1.
inline void describe_leg(const System& system, const RoutedStep& routed, const WorkloadRules& workload,
                         int leg, int legs, Message& message) {
  const Step& step = routed.step;
  WorkType type = step.kind == StepKind::kEnd ? kWork02 : kWork00;
  int named_amp = routed.route.amp;
  bool has_demand = true;
  message.amps = working_amps(system, step, named_amp);
  message.priority = workload.priority;
  message.share_class = workload.share_class;
  message.role = Role::kPlain;
  message.lock = LockMode::kNone;

  if (step.kind == StepKind::kDml && leg == 0) {
    message.role = legs > 1 ? Role::kPrimary : Role::kPlain;
    message.lock = LockMode::kWrite;
    message.lock_scope = step.by_key ? LockScope::kRowHash : LockScope::kSomeRow;
    message.row_hash = routed.route.row_hash;
  } else if (step.kind == StepKind::kDml) {
    type = kWork01;
    message.amps.first = named_amp = routed.route.other_amp;
  } else if (step.kind == StepKind::kLock) {
    message.lock = step.lock;
    message.lock_scope = LockScope::kTable;
    has_demand = leg == legs - 1;
    if (!has_demand) message.amps = {routed.route.other_amp, 1, message.amps.wrap};
  } else if (leg > 0) {
    has_demand = false;
    message.role = Role::kReceiver;
    type = step.kind == StepKind::kMultiloadApply ? kWork00 : kWork01;
    if (step.kind == StepKind::kRedistribute) message.amps = {0, system.amps, system.amps};
  } else if (legs > 1) {
    message.role = Role::kSender;
  }
  message.type = work_type(type, workload.expedited);
  message.demand =
      has_demand ? demand_of(system, step, message.amps, named_amp) : Demand{.table = step.table};
}

}  // namespace ampflow::engine
