#include <algorithm>
#include <bit>

#include "traces/log/background.h"

namespace ampflow::traces {
namespace {

void delay(LogEntry& entry, Nanos by_ns) {
  entry.request.start_ns += by_ns;
  const auto move = [&](LoggedWork& work) {
    work.from_ns += by_ns;
    work.to_ns += by_ns;
  };
  move(entry.request.work);
  std::ranges::for_each(entry.steps, move);
}

}  // namespace

Background::Reader::Reader(const OrderedLog& log, const Background& background, bool with_labels)
    : log_(log, with_labels), background_(background) {
  for (const Series& series : background.series_)
    due_.emplace(series.first.start_ns, Due{{series.first, {}, {}}, series.gap_ns, series.count});
}

bool Background::Reader::next(LogEntry& entry) {
  if (background_.empty()) return log_.next(entry);
  if (!has_ahead_) has_ahead_ = log_.next(ahead_);
  if (!due_.empty() && (!has_ahead_ || due_.begin()->first < ahead_.request.start_ns)) {
    take_due(entry);
    return true;
  }
  if (!std::exchange(has_ahead_, false)) return false;
  entry = ahead_;
  plan_copies(entry);
  return true;
}

void Background::Reader::take_due(LogEntry& entry) {
  auto node = due_.extract(due_.begin());
  Due& due = node.mapped();
  entry = due.entry;
  const bool is_overhead = entry.request.role == LoggedRequest::Role::kOverhead;
  entry.request.workload = is_overhead ? background_.overhead_workload_ : background_.unlogged_workload_;
  entry.request.session = kNoSession;
  if (--due.left == 0) return;
  delay(due.entry, due.gap_ns);
  node.key() += due.gap_ns;
  due_.insert(std::move(node));
}

// Requests of each size are copied in turn, so that the copies add up to the CPU that is missing.
void Background::Reader::plan_copies(const LogEntry& entry) {
  constexpr Nanos kGapMaxNs = 30 * kSecond;
  const LoggedRequest& request = entry.request;
  const std::size_t index = background_.period_at(request.start_ns);
  if (!background_.stand_ins_.include(request) || index == background_.periods_.size()) return;
  double& owed = owed_copies_[std::bit_width(static_cast<std::uint64_t>(request.work.cpu_ns))];
  owed += background_.periods_[index].copies;
  const std::int64_t copies = round_nanos(std::max(owed, 0.0));
  if (copies == 0) return;
  owed -= static_cast<double>(copies);

  // Each follows the one before, since side by side they would make bursts that never were.
  Due due{{request, entry.steps, {}}, std::min(request.response_ns(), kGapMaxNs), copies};
  due.entry.request.role = LoggedRequest::Role::kUnlogged;
  delay(due.entry, due.gap_ns);
  due_.emplace(request.start_ns + due.gap_ns, std::move(due));
}

}  // namespace ampflow::traces
