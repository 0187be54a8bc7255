#pragma once
#include <algorithm>
#include <map>

#include "core/time.h"

namespace ampflow::analysis {

// Tells sessions that fall ever further behind the trace from a burst that they recover from.
class SlipTrend {
 public:
  // In order of end.
  void add(Nanos arrival_ns, Nanos start_ns) {
    if (arrival_ns - last_arrival_ns_ > kPauseMaxNs) begin_again(arrival_ns);
    first_arrival_ns_ = std::min(first_arrival_ns_, arrival_ns);
    last_arrival_ns_ = std::max(last_arrival_ns_, arrival_ns);
    if (start_ns - arrival_ns >= kSlipMinNs) add_late(arrival_ns, start_ns);
  }

  // Whether the slip built up over time, and most of it was still there when the trace ended, or
  // paused for a day.
  [[nodiscard]] bool growing() const;

 private:
  static constexpr Nanos kSlipMinNs = 100 * kMillisecond;
  static constexpr Nanos kPauseMaxNs = kDay;

  void begin_again(Nanos arrival_ns);
  void add_late(Nanos arrival_ns, Nanos start_ns);
  // The arrival, to within a bin, of the first request that slipped so far.
  [[nodiscard]] Nanos first_reached_ns(Nanos slip_ns) const;

  bool grew_earlier_ = false;
  Nanos first_arrival_ns_ = kNever;
  Nanos last_arrival_ns_ = 0;
  Nanos last_start_ns_ = 0;
  Nanos worst_ns_ = 0;
  int bin_bits_ = 0;
  std::map<Nanos, Nanos> worst_ns_by_bin_;  // a bin is an arrival without its last bin_bits_ bits
};

}  // namespace ampflow::analysis
