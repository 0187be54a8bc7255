#include "traces/log/calibration/run.h"

namespace ampflow::traces {
namespace {

// A fraction of an AWT costs an extra step, which rounding in the log does not justify. Work that is
// next to none still has its CPU, so nothing goes to 0.
double snapped(double value) {
  constexpr double kTolerance = 0.02;
  const double whole = std::max(1.0, static_cast<double>(round_nanos(value)));
  return value > whole - kTolerance && value < whole + kTolerance ? whole : value;
}

}  // namespace

void Run::fit_shape(double work_s, double demand_s) {
  constexpr double kAwtsMax = 40;
  double even = 1;
  double even_least = 1;
  if (amps > 1 && busiest_cpu_s * amps > cpu_s) {
    even_least = (cpu_s - busiest_cpu_s) / (amps - 1) / busiest_cpu_s;
    const double excess_s = (busiest_cpu_s - cpu_s / amps) / least_working_awts;
    even = skew_waits ? even_least : 1 - excess_s / std::max(excess_s, demand_s);
  }
  double awts = least_awts;
  double held = 1;
  if (awt_s > 0 && work_s > 0) {
    const double holding_amps = awt_s / work_s;
    if (amps > 1) even = std::min(even, std::max(even_least, (holding_amps - 1) / (amps - 1)));
    const double working_amps = 1 + (amps - 1) * even;
    awts = std::clamp(snapped(1 + (holding_amps - working_amps) / amps), 1.0, kAwtsMax);
    // It held an AWT at least while it used CPU.
    held = std::min(1.0,
                    snapped(std::max(holding_amps / working_amps, busiest_cpu_s / std::max(demand_s, 1e-9))));
  }
  shape.even_share = static_cast<float>(even);
  shape.held_share = static_cast<float>(held);
  shape.awts = static_cast<float>(std::max<double>(awts, least_working_awts));
  shape.working_awts = std::max(least_working_awts, shape.awts / 2);
}

}  // namespace ampflow::traces
