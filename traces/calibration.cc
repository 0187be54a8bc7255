#include "traces/calibration.h"

#include <algorithm>

#include "core/limits.h"

namespace ampflow::traces {
namespace {

constexpr Nanos kThinkMaxNs = 5 * kSecond;
constexpr Nanos kStepFloorNs = kMillisecond;  // the part of a step that more AMPs do not shrink
constexpr Nanos kSerialStepsMax = 64;
constexpr Nanos kParallelStepsMax = 20;

}  // namespace

Request& Calibration::add(const LoggedRequest& logged, RequestBatch& batch) {
  // A request that never reached an AMP spent all of its time at the PE.
  const Nanos before_steps_ns =
      (logged.amps > 0 ? logged.first_step_ns : logged.response_ns) - logged.start_ns;
  Request& request = batch.requests.emplace_back();
  request.at_ns = logged.start_ns - system_.origin_ns;
  request.delay_ns = std::min(logged.delay_ns, before_steps_ns);
  request.parse_ns = before_steps_ns - request.delay_ns;
  request.workload = logged.workload;
  link_session(logged, request);

  const std::size_t steps_before = batch.steps.size();
  if (logged.amps > 0) add_steps(logged, batch.steps);
  request.step_count = static_cast<std::uint32_t>(batch.steps.size() - steps_before);
  return request;
}

void Calibration::link_session(const LoggedRequest& logged, Request& request) {
  if (logged.session == kNoSession) return;
  if (logged.session >= session_end_ns_.size()) session_end_ns_.resize(logged.session + 1, -kNever);
  Nanos& end_ns = session_end_ns_[logged.session];
  const Nanos gap_ns = logged.start_ns - end_ns;
  if (gap_ns < 0) return;  // it ran inside another, as in a CALL, so it cannot wait for that one
  request.session = logged.session;
  request.think_ns = gap_ns <= kThinkMaxNs ? gap_ns : 0;
  end_ns = logged.response_ns;
}

void Calibration::add_steps(const LoggedRequest& logged, std::vector<Step>& steps) {
  const Nanos run_ns = logged.response_ns - logged.first_step_ns;
  const Nanos messages_ns = 2 * system_.latency_ns;
  const Nanos serial = std::clamp<Nanos>(std::min<Nanos>(logged.steps, run_ns / (messages_ns + kStepFloorNs)),
                                         1, kSerialStepsMax);
  const Nanos average_cpu_ns = logged.cpu_ns / logged.amps;
  const Nanos busiest_cpu_ns = std::clamp(logged.busiest_cpu_ns, average_cpu_ns, logged.cpu_ns);

  // An AMP that used more CPU than there was time for had several tasks at once, or the clock is too coarse.
  Nanos held_ns = std::max<Nanos>(0, run_ns - serial * messages_ns);
  const Nanos parallel = std::min(1 + busiest_cpu_ns / (held_ns + kLogResolutionNs), kParallelStepsMax);
  held_ns = std::clamp(busiest_cpu_ns / parallel, held_ns, held_ns + kLogResolutionNs);

  const Nanos hot_ns = std::min((busiest_cpu_ns - average_cpu_ns) / parallel, held_ns);
  const double task_ns = static_cast<double>(held_ns - hot_ns) * logged.amps + static_cast<double>(hot_ns);
  const double cpu = std::min(
      1.0, static_cast<double>(logged.cpu_ns) / static_cast<double>(parallel) / std::max(task_ns, 1.0));
  // A trace's demands are those of a CPU of speed 1.
  const double stretch = 1 - cpu + cpu * system_.cpu_speed;
  const auto per_step = [&](Nanos whole_ns) {
    return std::min(round_nanos(static_cast<double>(whole_ns) * stretch) / serial, limits::kDurationNs);
  };

  Step step{
      .each_ns = per_step(held_ns - hot_ns),
      .hot_ns = per_step(hot_ns),
      .cpu_ppm = static_cast<std::uint32_t>(round_nanos(cpu * system_.cpu_speed / stretch * kWholeCorePpm)),
      .place = logged.busiest_amp};
  if (logged.amps >= system_.all_amps) {
    const Nanos shrinking_ns =
        std::clamp<Nanos>(step.each_ns - kStepFloorNs, 0, limits::kDurationNs / logged.amps);
    step.each_ns -= shrinking_ns;
    step.total_ns = shrinking_ns * logged.amps;
  } else {
    step.kind = logged.amps == 1 ? StepKind::kSingle : StepKind::kGroup;
    step.amps = logged.amps;
    // The same AMP on the logged system; on a larger one, new AMPs get their share.
    step.place += system_.all_amps * (narrow_requests_++ % limits::kAmps);
  }
  for (Nanos index = 0; index < serial * parallel; ++index) {
    steps.emplace_back(step).joins_previous = index % parallel != 0;
  }
}

}  // namespace ampflow::traces
