#include "replay/analysis/timeline.h"

#include <algorithm>

namespace ampflow::analysis {
namespace {

// Each column costs a reading of every AMP, so a large system does not start with the finest.
Nanos first_width_ns(int amps, Nanos span_ns) {
  const Nanos least_ns = std::max<Nanos>(amps * 100 * kMicrosecond, span_ns / Timeline::kColumnsMax + 1);
  for (const Nanos width_ms : {10, 20, 50, 100, 250, 500, 1'000, 2'000, 5'000, 15'000, 30'000, 60'000,
                               120'000, 300'000, 600'000, 1'200'000, 1'800'000}) {
    if (width_ms * kMillisecond >= least_ns) return width_ms * kMillisecond;
  }
  constexpr Nanos kHour = 3600 * kSecond;
  return (least_ns + kHour - 1) / kHour * kHour;
}

template <class Number>
void raise(Number& peak, Number value) {
  peak = std::max(peak, value);
}

template <class Number, std::size_t kSize>
void raise(std::array<Number, kSize>& peaks, const std::array<Number, kSize>& values) {
  for (std::size_t index = 0; index < kSize; ++index) raise(peaks[index], values[index]);
}

Timeline::Column joined(Timeline::Column column, const Timeline::Column& next) {
  raise(column.type_max, next.type_max);
  raise(column.inuse_max, next.inuse_max);
  raise(column.queue_max, next.queue_max);
  raise(column.saturated_amps, next.saturated_amps);
  raise(column.flow_control, next.flow_control);
  raise(column.busiest, next.busiest);
  raise(column.cells, next.cells);
  for (int resource = 0; resource < kResources; ++resource)
    column.mean[resource] = (column.mean[resource] + next.mean[resource]) / 2;
  return column;
}

}  // namespace

bool is_idle(const Period& period) {
  return period.saturated.empty() &&
         std::ranges::all_of(period.nodes, [](const NodeSample& node) { return node.awts_inuse_max == 0; });
}

Timeline::Timeline(const System& system, Nanos span_ns)
    : system_(system),
      width_ns_(first_width_ns(system.amps, span_ns)),
      amps_per_row_((system.amps + kRowsMax - 1) / kRowsMax) {}

Nanos Timeline::offset_ns(Nanos at_ns) const {
  return std::max<Nanos>(0, at_ns - start_ns_ - (gaps_.empty() ? 0 : gaps_.back().behind_ns));
}

Nanos Timeline::next_cut_ns(Nanos after_ns) {
  if (start_ns_ == kNever) start_ns_ = after_ns - after_ns % width_ns_;
  return std::max(column_start_ns(after_ns) + width_ns_, column_start_ns(idle_until_ns_));
}

void Timeline::leave_out_gap_before(Nanos at_ns) {
  const Nanos drawn_ns = std::ssize(columns_) * width_ns_;
  const Nanos gap_ns = offset_ns(column_start_ns(at_ns)) - drawn_ns;
  if (gap_ns > kIdleMaxNs)
    gaps_.push_back({start_ns_ + drawn_ns, (gaps_.empty() ? 0 : gaps_.back().behind_ns) + gap_ns});
}

void Timeline::period_ended(const Period& piece) {
  if (start_ns_ == kNever) return;
  if (std::ranges::all_of(piece.nodes, [](const NodeSample& node) { return node.awts_inuse == 0; }))
    idle_until_ns_ = piece.next_event_ns;
  if (columns_.empty()) columns_.emplace_back();  // even if nothing ever runs
  if (is_idle(piece)) return;
  leave_out_gap_before(piece.start_ns);
  const auto place = [&] { return static_cast<std::size_t>(offset_ns(piece.start_ns) / width_ns_); };
  while (place() >= kColumnsMax) widen();
  columns_.resize(place() + 1);
  // The first piece reaches back to the start of its period, where nothing ran.
  const Nanos length_ns = std::clamp<Nanos>(piece.length_ns, 1, width_ns_);
  add_amps(piece, length_ns, columns_.back());
  add_nodes(piece, length_ns, columns_.back());
}

void Timeline::add_amps(const Period& piece, Nanos length_ns, Column& column) const {
  int saturated_amps = 0;
  Nanos flow_control_ns = 0;
  for (int row = 0, amp = 0; amp < system_.amps; ++row) {
    const int saturated_before = saturated_amps;
    int inuse_max = 0;
    for (const int end = std::min(system_.amps, amp + amps_per_row_); amp < end; ++amp) {
      const AmpSample& sample = piece.amps[amp];
      for (int type = 0; type < kWorkTypes; ++type) raise<int>(column.type_max[type], sample.type_max[type]);
      raise<int>(inuse_max, sample.inuse_max);
      raise(column.queue_max, sample.queued_max);
      raise(flow_control_ns, sample.flow_control_ns);
      saturated_amps += sample.saturated_ns > 0 ? 1 : 0;
    }
    raise(column.inuse_max, inuse_max);
    const int percent = (100 * inuse_max + system_.awt.total - 1) / system_.awt.total;
    raise(column.cells[row],
          saturated_amps > saturated_before ? kSaturatedCell : static_cast<std::uint8_t>(percent));
  }
  raise(column.saturated_amps, saturated_amps);
  raise(column.flow_control, static_cast<double>(flow_control_ns) / static_cast<double>(length_ns));
}

void Timeline::add_nodes(const Period& piece, Nanos length_ns, Column& column) const {
  for (int resource = 0; resource < kResources; ++resource) {
    double used = 0;
    double capacity = 0;
    for (std::size_t node = 0; node < piece.nodes.size(); ++node) {
      const auto node_used = static_cast<double>(piece.nodes[node].used[resource]);
      const auto node_capacity = static_cast<double>(system_.nodes[node].capacity[resource]);
      raise(column.busiest[resource], node_used / node_capacity / static_cast<double>(length_ns));
      used += node_used;
      capacity += node_capacity;
    }
    column.mean[resource] +=
        used * static_cast<double>(piece.repeats) / capacity / static_cast<double>(width_ns_);
  }
}

void Timeline::widen() {
  columns_.resize(kColumnsMax);
  for (std::size_t place = 0; place < kColumnsMax / 2; ++place)
    columns_[place] = joined(columns_[2 * place], columns_[2 * place + 1]);
  columns_.resize(kColumnsMax / 2);
  width_ns_ *= 2;
}

}  // namespace ampflow::analysis
