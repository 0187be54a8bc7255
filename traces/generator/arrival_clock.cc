#include "traces/generator/arrival_clock.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/limits.h"

namespace ampflow::traces {

ArrivalClock::ArrivalClock(double per_hour, std::span<const double> day_shape, double from_hour,
                           double until_hour) {
  constexpr double kHourNs = 3'600.0 * kSecond;
  constexpr double kPerHourMin = 1e-12;
  const Nanos opens_ns = round_nanos(from_hour * kHourNs);
  const Nanos closes_ns = round_nanos(until_hour * kHourNs);
  using Windows = std::vector<std::pair<Nanos, Nanos>>;
  const Windows windows =
      opens_ns <= closes_ns ? Windows{{opens_ns, closes_ns}} : Windows{{0, closes_ns}, {opens_ns, kDay}};
  const auto start_of = [&](std::size_t part) {
    return static_cast<Nanos>(WideNanos{kDay} * part / day_shape.size());
  };

  double arrivals = 0;
  for (const auto& [window_from_ns, window_until_ns] : windows) {
    for (std::size_t part = 0; part < day_shape.size(); ++part) {
      const Nanos from_ns = std::max(window_from_ns, start_of(part));
      const Nanos until_ns = std::min(window_until_ns, start_of(part + 1));
      if (from_ns >= until_ns || per_hour * day_shape[part] < kPerHourMin) continue;
      // Any faster, and a step of one arrival could be lost in the day's count.
      const double ns_per_arrival = std::max(kHourNs / (per_hour * day_shape[part]), 1.0);
      const double before =
          std::exchange(arrivals, arrivals + static_cast<double>(until_ns - from_ns) / ns_per_arrival);
      parts_.push_back({from_ns, until_ns, before, arrivals, ns_per_arrival});
    }
  }
}

double ArrivalClock::arrivals_by(Nanos end_ns) const {
  const Nanos days = end_ns / kDay;
  double arrivals = 0;
  for (const Part& part : parts_) {
    const Nanos length_ns = part.until_ns - part.from_ns;
    const Nanos open_ns = days * length_ns + std::clamp<Nanos>(end_ns % kDay - part.from_ns, 0, length_ns);
    arrivals += static_cast<double>(open_ns) / part.ns_per_arrival;
  }
  return arrivals;
}

bool ArrivalClock::find_part() {
  if (parts_.empty()) return false;
  const double per_day = parts_.back().arrivals_by_end;
  const double rest = std::fmod(arrivals_today_, per_day);  // exact, so the same everywhere
  const double days = std::round((arrivals_today_ - rest) / per_day);
  if (days * kDay > static_cast<double>(limits::kArrivalNs - midnight_ns_)) return false;
  midnight_ns_ += static_cast<Nanos>(days) * kDay;
  arrivals_today_ = rest;
  part_ = *std::ranges::upper_bound(parts_, rest, {}, &Part::arrivals_by_end);
  return true;
}

}  // namespace ampflow::traces
