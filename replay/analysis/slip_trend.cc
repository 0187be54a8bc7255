#include "replay/analysis/slip_trend.h"

#include <utility>

namespace ampflow::analysis {

// The periods of a trace that has several are judged apart, unless a backlog joins them.
void SlipTrend::begin_again(Nanos arrival_ns) {
  if (arrival_ns - last_start_ns_ <= kPauseMaxNs) return;
  const bool grew = growing();
  *this = {};
  grew_earlier_ = grew;
}

void SlipTrend::add_late(Nanos arrival_ns, Nanos start_ns) {
  constexpr Nanos kBinsMax = 256;
  const auto raise = [this](Nanos bin, Nanos slip_ns) {
    Nanos& worst_ns = worst_ns_by_bin_[bin];
    worst_ns = std::max(worst_ns, slip_ns);
  };
  last_start_ns_ = std::max(last_start_ns_, start_ns);
  worst_ns_ = std::max(worst_ns_, start_ns - arrival_ns);
  raise(arrival_ns >> bin_bits_, start_ns - arrival_ns);
  for (; worst_ns_by_bin_.rbegin()->first - worst_ns_by_bin_.begin()->first >= kBinsMax; ++bin_bits_) {
    for (const auto& [bin, slip_ns] : std::exchange(worst_ns_by_bin_, {})) raise(bin >> 1, slip_ns);
  }
}

Nanos SlipTrend::first_reached_ns(Nanos slip_ns) const {
  const auto reaches = [&](const auto& bin) { return bin.second >= slip_ns; };
  return std::ranges::find_if(worst_ns_by_bin_, reaches)->first << bin_bits_;
}

bool SlipTrend::growing() const {
  if (grew_earlier_ || worst_ns_by_bin_.empty()) return grew_earlier_;
  const Nanos span_ns = last_arrival_ns_ - first_arrival_ns_;
  // With --from, sessions may be behind from the first. Only what they lose after that counts.
  const auto& [first_bin, first_slip_ns] = *worst_ns_by_bin_.begin();
  const Nanos inherited_ns = (first_bin << bin_bits_) - first_arrival_ns_ < span_ns / 10 ? first_slip_ns : 0;
  const Nanos rise_ns = worst_ns_ - inherited_ns;
  const Nanos lost_at_end_ns = last_start_ns_ - last_arrival_ns_ - inherited_ns;
  if (lost_at_end_ns < std::max({kSecond, span_ns / 100, rise_ns / 2})) return false;

  const Nanos third_at_ns = first_reached_ns(inherited_ns + rise_ns / 3);
  const Nanos two_thirds_at_ns = first_reached_ns(inherited_ns + rise_ns / 3 * 2);
  const Nanos worst_at_ns = first_reached_ns(worst_ns_);
  const bool gradual =
      std::min(two_thirds_at_ns - third_at_ns, worst_at_ns - two_thirds_at_ns) > span_ns / 50;
  const bool levelled_off = two_thirds_at_ns - first_arrival_ns_ < (worst_at_ns - first_arrival_ns_) * 2 / 5;
  return gradual && !levelled_off;
}

}  // namespace ampflow::analysis
