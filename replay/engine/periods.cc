#include "replay/engine/periods.h"

#include <algorithm>
#include <utility>

namespace ampflow::engine {

Periods::Periods(const System& system, Crew& crew, Lookout& lookout, std::span<Observer* const> observers,
                 Nanos first_ns)
    : interval_ns_(system.interval_ns),
      crew_(crew),
      lookout_(lookout),
      observers_(observers),
      start_ns_(first_ns - first_ns % interval_ns_),
      amps_(system.amps),
      nodes_(system.nodes.size()) {
  if (!observers.empty())
    wanted_until_ns_ = std::ranges::max(observers, {}, &Observer::wanted_until_ns)->wanted_until_ns();
  open(first_ns);
}

Nanos Periods::next_cut_ns(Nanos after_ns) const {
  Nanos cut_ns = kNever;
  for (Observer* observer : observers_) cut_ns = std::min(cut_ns, observer->next_cut_ns(after_ns));
  return cut_ns;
}

void Periods::open(Nanos after_ns) {
  end_ns_ = std::min((after_ns / interval_ns_ + 1) * interval_ns_, next_cut_ns(after_ns));
}

void Periods::close(Nanos next_event_ns, Tally so_far) {
  tell(end_ns_, 1, so_far, next_event_ns);
  const std::int64_t quiet = (std::min(next_event_ns, next_cut_ns(start_ns_)) - start_ns_) / interval_ns_;
  if (quiet > 0 && start_ns_ % interval_ns_ == 0)
    tell(start_ns_ + interval_ns_, quiet, so_far, next_event_ns);
  open(start_ns_);
}

void Periods::set_aside(Nanos now_ns) {
  earlier_saturated_ = sample(now_ns, now_ns);
  earlier_amps_ = amps_;
  earlier_nodes_ = nodes_;
}

SaturatedSpan Periods::sample(Nanos end_ns, Nanos next_start_ns) {
  SaturatedSpan saturated = std::exchange(earlier_saturated_, {});
  for (std::size_t shard = 0; shard < crew_.size(); ++shard)
    saturated.add(crew_.shard(shard).close_period(end_ns, next_start_ns, amps_, nodes_));
  lookout_.collect(end_ns, true);
  for (std::size_t amp = 0; amp < earlier_amps_.size(); ++amp) amps_[amp].include_earlier(earlier_amps_[amp]);
  for (std::size_t node = 0; node < earlier_nodes_.size(); ++node)
    nodes_[node].include_earlier(earlier_nodes_[node]);
  earlier_amps_.clear();
  earlier_nodes_.clear();
  return saturated;
}

void Periods::tell(Nanos end_ns, std::int64_t repeats, Tally so_far, Nanos next_event_ns) {
  const Nanos next_start_ns = end_ns + (repeats - 1) * interval_ns_;
  const Period period{.start_ns = start_ns_,
                      .length_ns = end_ns - start_ns_,
                      .repeats = repeats,
                      .saturated = sample(end_ns, next_start_ns),
                      .amps = amps_,
                      .nodes = nodes_,
                      .so_far = so_far,
                      .next_event_ns = next_event_ns};
  for (Observer* observer : observers_) observer->period_ended(period);
  start_ns_ = next_start_ns;
}

}  // namespace ampflow::engine
