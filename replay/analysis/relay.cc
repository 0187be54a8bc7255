#include "replay/analysis/relay.h"

#include <algorithm>
#include <utility>

namespace ampflow::analysis {
namespace {

template <class Sample>
void extend(std::vector<Sample>& samples, std::span<const Sample> later) {
  if (samples.empty()) return samples.assign(later.begin(), later.end());
  for (std::size_t index = 0; index < later.size(); ++index) {
    const Sample earlier = std::exchange(samples[index], later[index]);
    samples[index].include_earlier(earlier);
  }
}

}  // namespace

Relay::Relay(const System& system, Window window, std::span<Observer* const> observers, Observer* fine)
    : interval_ns_(system.interval_ns), window_(window), observers_(observers), fine_(fine) {}

bool Relay::wants_detail() const { return std::ranges::any_of(observers_, &Observer::wants_detail); }
bool Relay::wants_labels() const { return std::ranges::any_of(observers_, &Observer::wants_labels); }

Nanos Relay::next_cut_ns(Nanos after_ns) {
  began_ns_ = std::min(began_ns_, after_ns);
  if (after_ns < window_.from_ns) return window_.from_ns;
  if (after_ns >= window_.to_ns) return kNever;
  return std::min(window_.to_ns, fine_ != nullptr ? fine_->next_cut_ns(after_ns) : kNever);
}

void Relay::request_ended(const RequestResult& result, const RequestDetail& detail) {
  if (!window_.contains(result.arrival_ns)) {
    ++ended_outside_;
    return;
  }
  ++inside_.arrived;
  inside_.first_arrival_ns = std::min(inside_.first_arrival_ns, result.arrival_ns);
  inside_.end_ns = result.end_ns;
  for (Observer* observer : observers_) observer->request_ended(result, detail);
}

void Relay::amp_seen(const Sighting& sighting) {
  if (!window_.contains(sighting.at_ns)) return;
  for (Observer* observer : observers_) observer->amp_seen(sighting);
}

void Relay::period_ended(const Period& piece) {
  const Tally before = std::exchange(so_far_, piece.so_far);
  if (!window_.contains(std::max(piece.start_ns, began_ns_))) return;
  inside_.retries += piece.so_far.retries - before.retries;
  inside_.deadlocks += piece.so_far.deadlocks - before.deadlocks;
  if (fine_ != nullptr) fine_->period_ended(piece);
  join(piece);
  if ((piece.start_ns + piece.length_ns) % interval_ns_ == 0) pass_on_joined();
}

void Relay::join(const Period& piece) {
  if (amps_.empty()) {
    joined_ = {};
    joined_.start_ns = piece.start_ns - piece.start_ns % interval_ns_;
    joined_.repeats = piece.repeats;  // only whole periods repeat
  }
  joined_.length_ns += piece.length_ns;
  joined_.so_far = piece.so_far;
  joined_.saturated.add(piece.saturated);
  extend(amps_, piece.amps);
  extend(nodes_, piece.nodes);
}

void Relay::pass_on_joined() {
  if (amps_.empty()) return;
  joined_.amps = amps_;
  joined_.nodes = nodes_;
  for (Observer* observer : observers_) observer->period_ended(joined_);
  amps_.clear();
  nodes_.clear();
}

Outcome Relay::finish(Outcome whole) {
  pass_on_joined();
  if (window_.is_whole()) return whole;
  whole.arrived = whole.overloaded ? whole.arrived - ended_outside_ : inside_.arrived;
  whole.retries = inside_.retries;
  whole.deadlocks = inside_.deadlocks;
  if (!whole.overloaded) whole.end_ns = inside_.end_ns;
  whole.first_arrival_ns = std::min(inside_.first_arrival_ns, whole.end_ns);
  return whole;
}

}  // namespace ampflow::analysis
