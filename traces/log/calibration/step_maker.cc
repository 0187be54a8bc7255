#include "traces/log/calibration/step_maker.h"

#include <algorithm>

#include "core/limits.h"

namespace ampflow::traces {
namespace {

Nanos scaled(Nanos time_ns, double factor) {
  return std::min(round_nanos(static_cast<double>(time_ns) * factor), limits::kDurationNs);
}

StepKind kind_of(StepKind logged, int amps, bool wide) {
  if (is_load_phase(logged) || logged == StepKind::kEnd) return logged;
  if (wide) return StepKind::kAll;
  return amps == 1 ? StepKind::kSingle : StepKind::kGroup;
}

}  // namespace

void to_unit_speed(Step& step, double cpu_speed) {
  if (cpu_speed == 1) return;
  const double cpu = static_cast<double>(step.cpu_ppm) / kWholeCorePpm;
  const double stretch = 1 - cpu + cpu * cpu_speed;
  step.each_ns = scaled(step.each_ns, stretch);
  step.hot_ns = scaled(step.hot_ns, stretch);
  step.cpu_ppm =
      static_cast<std::uint32_t>(round_nanos(std::min(1.0, cpu * cpu_speed / stretch) * kWholeCorePpm));
}

// Scattered, in a way that follows no pattern of the log's.
std::uint32_t StepMaker::any_place() {
  constexpr std::uint64_t kGolden = 0x9E37'79B9'7F4A'7C15;
  const std::uint64_t mixed = ++places_ * kGolden;
  return static_cast<std::uint32_t>((mixed ^ mixed >> 29) * kGolden >> 50);
}

std::uint32_t StepMaker::place_of(const LoggedWork& work, bool wide) {
  if (work.busiest_amp == kUnknownAmp) return any_place();
  // The same AMP on the logged system; on a larger one, new AMPs get their share of narrow requests.
  return work.busiest_amp + (wide ? 0 : system_.all_amps * (places_++ % limits::kAmps));
}

// Rounds up and down in turn, so that the AWT time adds up.
int StepMaker::whole_awts(double awts, double time_s) {
  const auto fewer = static_cast<int>(awts);
  if (awts == fewer) return fewer;
  owed_awt_s_ += (awts - fewer) * time_s;
  if (owed_awt_s_ < time_s / 2) return fewer;
  owed_awt_s_ -= time_s;
  return fewer + 1;
}

// `step` has the whole work's demand, CPU share and data.
void StepMaker::add_part(Step step, const Part& part, int working_awts, int amps,
                         std::vector<Step>& steps) const {
  const bool wide = amps == system_.all_amps;
  // An all-AMP step's AWTs beyond those that must work are receivers, each of which needs a sender.
  const int senders =
      step.kind == StepKind::kAll ? std::clamp(working_awts, (part.awts + 1) / 2, part.awts) : part.awts;
  step.each_ns = scaled(step.each_ns, part.share / part.serial);
  step.hot_ns = scaled(step.hot_ns, part.share / part.serial);
  step.io_mb *= static_cast<float>(part.share / part.serial / senders);
  step.cpu_ppm = std::min(step.cpu_ppm / senders, kWholeCorePpm);
  to_unit_speed(step, system_.cpu_speed);
  if (wide) {
    const Nanos shrinking_ns = std::clamp<Nanos>(step.each_ns - kStepFloorNs, 0, limits::kDurationNs / amps);
    step.each_ns -= shrinking_ns;
    step.total_ns = shrinking_ns * amps;
  }
  for (int stage = 0; stage < part.serial; ++stage) {
    for (int sender = 0; sender < senders; ++sender) {
      Step& added = steps.emplace_back(step);
      added.joins_previous |= sender > 0;
      if (sender < part.awts - senders) added.kind = StepKind::kRedistribute;
    }
  }
}

Nanos StepMaker::add(const LoggedWork& work, const Timing& timing, const Shape& shape, bool is_logged_step,
                     std::vector<Step>& steps) {
  constexpr double kCoresMax = 1000;
  const bool wide = timing.amps == system_.all_amps;
  const Nanos demand_ns = scaled(timing.held_ns, shape.demand_share);
  const Nanos held_ns = scaled(demand_ns, shape.held_share);
  Step step{.each_ns = scaled(held_ns, shape.even_share),
            .io_mb = work.io_mb,
            .place = place_of(work, wide),
            .amps = static_cast<std::uint16_t>(wide ? 0 : timing.amps),
            .kind = kind_of(work.kind, timing.amps, wide),
            .target_tables = work.target_tables,
            .joins_previous = work.joins_previous};
  step.hot_ns = held_ns - step.each_ns;
  const double cores = static_cast<double>(work.cpu_ns) / std::max(summed_demand_ns(step, timing.amps), 1.0);
  step.cpu_ppm = static_cast<std::uint32_t>(round_nanos(std::min(cores, kCoresMax) * kWholeCorePpm));

  const auto fewer = static_cast<int>(shape.awts);
  const double more_share = shape.awts - static_cast<float>(fewer);
  const auto working = static_cast<int>(shape.working_awts + 0.999F);
  if (is_load_phase(work.kind)) {
    add_part(step, {1, 1, 1}, 1, timing.amps, steps);
  } else if (is_logged_step || more_share == 0 || timing.serial == 1) {
    const int awts = whole_awts(shape.awts, to_seconds(held_ns) * timing.amps);
    add_part(step, {1, timing.serial, awts}, working, timing.amps, steps);
  } else {
    const int more_serial =
        std::clamp(static_cast<int>(round_nanos(more_share * timing.serial)), 1, timing.serial - 1);
    add_part(step, {more_share, more_serial, fewer + 1}, working, timing.amps, steps);
    add_part(step, {1 - more_share, timing.serial - more_serial, fewer}, working, timing.amps, steps);
  }
  return demand_ns - held_ns;
}

Step StepMaker::lock_wait(const Timing& timing, const Step& blocked) {
  return {.each_ns = std::max<Nanos>(0, timing.lock_ns - 2 * system_.latency_ns),
          .place = timing.amps == system_.all_amps ? any_place() : blocked.place,
          .kind = StepKind::kSingle,
          .lock_wait = true};
}

}  // namespace ampflow::traces
