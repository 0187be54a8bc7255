#include "replay/engine/detours.h"

#include <utility>

namespace ampflow::engine {

void Detours::follow(const hashmap::Health& health) {
  node_of_amp_ = health.node_of_amp;
  amp_down_ = health.amp_down;
  extra_ns_.assign(system_.amps, kNoExtra);
  down_amps_.clear();
  std::vector<bool> touched(system_.nodes.size());
  for (std::size_t node = 0; node < system_.nodes.size(); ++node) {
    for (int amp = system_.nodes[node].first_amp; amp < system_.nodes[node].end_amp(); ++amp) {
      if (node_of_amp_[amp] != node) touched[node] = touched[node_of_amp_[amp]] = true;
      if (!amp_down_[amp]) continue;
      down_amps_.push_back(amp);
      for (const int member : clusters_.cluster_of(amp)) touched[node_of_amp_[member]] = true;
    }
  }

  stretches_.clear();
  touched_amps_.clear();
  for (int amp = 0; amp < system_.amps; ++amp) {
    const auto number = static_cast<std::uint16_t>(amp);
    if (touched[node_of_amp_[amp]]) {
      touched_amps_.push_back(amp);
      continue;
    }
    if (stretches_.empty() || stretches_.back().to_amp != amp ||
        stretches_.back().cpu_speed != cpu_speed_of(amp))
      stretches_.push_back({number, number, cpu_speed_of(amp)});
    ++stretches_.back().to_amp;
  }
  std::ranges::stable_sort(touched_amps_, {}, [&](int amp) { return node_of_amp_[amp]; });
  needed_ = !touched_amps_.empty() || stretches_.size() > 1 || cpu_speed_of(0) != 1;
}

void Detours::fit(Delivery& delivery, std::uint32_t row) const {
  Message& message = delivery.message;
  if (message.amps.count == 1) {
    int& amp = message.amps.first;
    if (amp_down_[amp]) {
      amp = clusters_.fallback_amp(amp, row);
      message.amps.wrap = system_.amps;
      message.demand.hot_amp = static_cast<std::uint16_t>(amp);
    }
    message.demand = message.demand.at_cpu_speed(cpu_speed_of(amp));
    return;
  }
  for (const Stretch& stretch : stretches_) {
    if (message.amps.count_within(stretch.from_amp, stretch.to_amp) == 0) continue;
    Message& piece = delivery.cut.emplace_back(message);
    piece.from_amp = stretch.from_amp;
    piece.to_amp = stretch.to_amp;
    piece.demand = message.demand.at_cpu_speed(stretch.cpu_speed);
  }
  if (!touched_amps_.empty()) cut_on_touched_nodes(message, delivery.cut);
}

void Detours::cut_on_touched_nodes(const Message& message, std::vector<Message>& pieces) const {
  for (const int down : down_amps_) {
    if (!message.amps.contains(down)) continue;
    const auto cluster = clusters_.cluster_of(down);
    const Nanos share_ns = message.demand.on_amp(system_, down) / (std::ssize(cluster) - 1);
    for (const int member : cluster) extra_ns_[member] = member == down ? kNoExtra : share_ns;
  }
  for (auto amp = touched_amps_.begin(); amp != touched_amps_.end();) {
    const std::uint16_t node = node_of_amp_[*amp];
    const std::size_t first_piece = pieces.size();
    std::uint16_t amps_on_node = 0;
    std::pair<bool, Nanos> last_work;
    for (; amp != touched_amps_.end() && node_of_amp_[*amp] == node; ++amp) {
      const std::pair work(message.amps.contains(*amp) && !amp_down_[*amp],
                           std::exchange(extra_ns_[*amp], kNoExtra));
      const auto [has_own, extra_ns] = work;
      if (!has_own && extra_ns == kNoExtra) continue;
      if (amps_on_node++ > 0 && pieces.back().amps.end() == *amp && work == last_work) {
        ++pieces.back().amps.count;
        continue;
      }
      last_work = work;
      Message& piece = pieces.emplace_back(message);
      piece.amps = {*amp, 1, system_.amps};
      piece.follows_on_node = amps_on_node > 1;
      if (!has_own) piece.demand = {.wants = message.demand.wants, .table = message.demand.table};
      piece.demand.base_ns += std::max<Nanos>(extra_ns, 0);
      piece.demand = piece.demand.at_cpu_speed(system_.nodes[node].cpu_speed);
    }
    for (Message& piece : std::span(pieces).subspan(first_piece)) piece.amps_on_node = amps_on_node;
  }
}

}  // namespace ampflow::engine
