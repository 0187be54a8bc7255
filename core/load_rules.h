#pragma once
#include <algorithm>
#include <cstdint>

#include "core/request.h"
#include "core/settings.h"

namespace ampflow {

// The AWTs that a step of a load job holds on each AMP; 0 for other steps.
constexpr int load_awts(const Step& step) {
  switch (step.kind) {
    case StepKind::kFastloadLoad:
      return 3;
    case StepKind::kMultiloadAcquire:
    case StepKind::kFastexportSelect:
      return 2;
    case StepKind::kMultiloadApply:
      return step.target_tables;
    case StepKind::kFastloadEnd:
      return 1;
    default:
      return 0;
  }
}

constexpr bool is_export(StepKind kind) { return kind >= StepKind::kFastexportSelect; }

// A job as the limits count it: by the most AWTs that its present or a later phase needs.
struct LoadClaim {
  bool is_export = false;
  int awts = 0;  // always 0 for an export
};

struct LoadCounts {
  int loads = 0;
  int exports = 0;
  int awts = 0;
};

// MaxLoadTasks, MaxLoadAWT, and what happens to a job that is over them.
struct LoadRules {
  explicit LoadRules(const Settings& settings)
      : max_tasks(settings.utilities.max_load_tasks),
        max_awts(settings.utilities.max_load_awt),
        awt_ceiling(settings.awt.total * 3 / 5),
        reject(settings.utilities.reject_over_limit),
        sleep_ns(round_nanos(settings.utilities.sleep_s * kSecond)),
        tenacity_ns(round_nanos(settings.utilities.tenacity_s * kSecond)),
        max_stream_sessions(settings.utilities.max_stream_sessions) {}

  [[nodiscard]] bool fits(const LoadClaim& claim, const LoadCounts& running) const {
    constexpr int kUtilitiesMax = 60;
    if (!reject && running.awts + claim.awts > awt_ceiling) return false;
    if (max_awts == 0) return running.loads + running.exports < max_tasks;
    if (claim.is_export) return running.loads + running.exports < kUtilitiesMax;
    return running.loads < max_tasks && running.awts + claim.awts <= max_awts;
  }

  // Whether a job that has been refused for `refused_ns` sleeps and tries once more.
  [[nodiscard]] bool tries_again(Nanos refused_ns) const { return refused_ns + sleep_ns <= tenacity_ns; }

  int max_tasks;
  int max_awts;
  int awt_ceiling;  // 60% of an AMP's
  bool reject;
  Nanos sleep_ns;
  Nanos tenacity_ns;
  int max_stream_sessions;
};

}  // namespace ampflow
