#pragma once
#include <span>
#include <vector>

#include "core/time.h"

namespace ampflow::traces {

// Turns a count of expected arrivals into a time, for a rate that varies over the day and repeats daily.
class ArrivalClock {
 public:
  // The day has an equal part for each factor of `day_shape`. The window may run over midnight.
  ArrivalClock(double per_hour, std::span<const double> day_shape, double from_hour, double until_hour);

  // The time when `arrivals` more are expected to have come; kNever if that is past any trace's end.
  Nanos advance(double arrivals) {
    arrivals_today_ += arrivals;
    if (arrivals_today_ >= part_.arrivals_by_end && !find_part()) return kNever;
    const auto offset_ns =
        static_cast<Nanos>((arrivals_today_ - part_.arrivals_before) * part_.ns_per_arrival);
    return midnight_ns_ + std::min(part_.from_ns + offset_ns, part_.until_ns - 1);
  }
  // How many are expected from the first midnight until then.
  [[nodiscard]] double arrivals_by(Nanos end_ns) const;

 private:
  // A stretch of the day with one rate, above 0.
  struct Part {
    Nanos from_ns = 0;
    Nanos until_ns = 0;
    double arrivals_before = 0;
    double arrivals_by_end = 0;
    double ns_per_arrival = 0;
  };

  bool find_part();

  std::vector<Part> parts_;
  Part part_;
  Nanos midnight_ns_ = 0;
  double arrivals_today_ = 0;
};

}  // namespace ampflow::traces
