#include "traces/log/background.h"

#include <algorithm>
#include <bit>

#include "core/limits.h"

namespace ampflow::traces {
namespace {

using Role = LoggedRequest::Role;

bool can_be_copied(const LoggedRequest& request) { return request.role <= Role::kCall; }

LoggedRequest made_up(Role role, Nanos start_ns, double length_s, double cpu_s, std::uint16_t amps) {
  const auto nanos = [](double time_s) {
    return std::min(round_nanos(time_s * kSecond), limits::kDurationNs);
  };
  return {.work = {.from_ns = start_ns,
                   .to_ns = start_ns + nanos(length_s),
                   .cpu_ns = nanos(cpu_s),
                   .amps = amps},
          .start_ns = start_ns,
          .first_workload = limits::kWorkloads,
          .role = role};
}

}  // namespace

Background::Background(const UsageTables& usage, Nanos offset_ns) : usage_(&usage), offset_ns_(offset_ns) {
  for (const auto& [local_end_ns, period] : usage.cpu_periods) {
    const Nanos to_ns = local_end_ns - offset_ns;
    const Nanos from_ns = to_ns - std::max(period.length_ns, kSecond);
    // Nodes whose periods differ are added up over both.
    if (periods_.empty() || from_ns + (to_ns - from_ns) / 2 >= periods_.back().to_ns)
      periods_.push_back(
          {periods_.empty() ? from_ns : std::max(from_ns, periods_.back().to_ns), to_ns, 0, 0});
    periods_.back().to_ns = to_ns;
    periods_.back().busy_s += period.busy_s;
    periods_.back().service_s += period.service_s;
  }
}

// The first that ends after it.
std::size_t Background::period_after(Nanos at_ns) const {
  return std::ranges::upper_bound(periods_, at_ns, {}, &Period::to_ns) - periods_.begin();
}

void Background::spread(Nanos from_ns, Nanos to_ns, double cpu_s) {
  to_ns = std::max(to_ns, from_ns + 1);
  for (Period& period : std::span(periods_).subspan(period_after(from_ns))) {
    if (period.from_ns >= to_ns) break;
    const Nanos within_ns = std::min(to_ns, period.to_ns) - std::max(from_ns, period.from_ns);
    period.logged_s += cpu_s * static_cast<double>(within_ns) / static_cast<double>(to_ns - from_ns);
  }
}

void Background::observe(const LoggedRequest& request) {
  const double cpu_s = to_seconds(request.work.cpu_ns);
  logged_s_ += cpu_s;
  const std::size_t index = period_after(request.start_ns);
  if (index == periods_.size()) return;
  spread(request.work.from_ns, request.work.to_ns, cpu_s);
  if (request.start_ns < periods_[index].from_ns) return;
  periods_[index].parser_s += request.parser_cpu_s;
  if (can_be_copied(request)) periods_[index].copyable_s += cpu_s;
}

void Background::add_summaries(Nanos from_ns, Nanos to_ns) {
  constexpr double kRequestsMax = 6000;  // in a period; more are merged into fewer, longer ones
  for (const auto& [key, summary] : usage_->summaries) {
    const Nanos start_ns = std::max(key.first - offset_ns_, from_ns);
    const Nanos span_ns = std::min(key.first - offset_ns_ + UsageTables::kSummaryPeriodNs, to_ns) - start_ns;
    if (span_ns <= 0) continue;
    const double within = static_cast<double>(span_ns) / UsageTables::kSummaryPeriodNs;
    const std::int64_t count =
        std::max<Nanos>(1, round_nanos(std::min(summary.requests, kRequestsMax) * within));
    const double each = within / static_cast<double>(count);
    series_.push_back(
        {made_up(Role::kUnlogged, start_ns, summary.elapsed_s * each, summary.cpu_s * each, key.second),
         span_ns / count, count});
    spread(start_ns, start_ns + span_ns, summary.cpu_s * within);
    summarized_s_ += summary.cpu_s * within;
  }
}

// A period that reaches past the log holds CPU of a time that was not exported. It is taken to lack the
// same share as the whole periods, if there are any.
void Background::clip_periods(Nanos from_ns, Nanos to_ns) {
  std::erase_if(periods_,
                [&](const Period& period) { return period.to_ns <= from_ns || period.from_ns >= to_ns; });
  double whole_busy_s = 0;
  double whole_logged_s = 0;
  for (const Period& period : periods_) {
    if (period.from_ns < from_ns || period.to_ns > to_ns) continue;
    whole_busy_s += period.busy_s;
    whole_logged_s += period.logged_s;
  }
  for (Period& period : periods_) {
    const Nanos length_ns = period.to_ns - period.from_ns;
    period.from_ns = std::max(period.from_ns, from_ns);
    period.to_ns = std::min(period.to_ns, to_ns);
    if (period.to_ns - period.from_ns == length_ns || period.busy_s <= 0) continue;
    double within = static_cast<double>(period.to_ns - period.from_ns) / static_cast<double>(length_ns);
    if (whole_logged_s > 0) within = period.logged_s * whole_busy_s / whole_logged_s / period.busy_s;
    within = std::min(1.0, std::max(within, period.logged_s / period.busy_s));
    period.busy_s *= within;
    period.service_s *= within;
  }
}

// The operating system and the parser use CPU and no AWTs. The rest is taken to be like what was logged.
void Background::fill(Period& period, double missing_s) {
  constexpr double kCopiesMax = 10;
  constexpr Nanos kOverheadStepNs = 5 * kSecond;
  const double of_requests_s = std::max(0.0, missing_s - period.service_s - period.parser_s);
  if (period.copyable_s > 0) period.copies = std::min(of_requests_s / period.copyable_s, kCopiesMax);
  has_copies_ |= period.copies > 0;
  const double overhead_s = missing_s - period.copies * period.copyable_s;
  if (overhead_s < 1e-6) return;
  const std::int64_t count = 1 + (period.to_ns - period.from_ns - 1) / kOverheadStepNs;
  const Nanos gap_ns = (period.to_ns - period.from_ns) / count;
  series_.push_back({made_up(Role::kOverhead, period.from_ns, to_seconds(gap_ns),
                             overhead_s / static_cast<double>(count), kEveryAmp),
                     gap_ns, count});
}

void Background::finish(Nanos from_ns, Nanos to_ns, std::vector<std::string>& workloads) {
  constexpr double kAccountingSlack = 0.02;
  add_summaries(from_ns, to_ns);
  clip_periods(from_ns, to_ns);
  double busy_s = 0;
  double known_s = 0;
  double gaps_s = 0;
  for (const Period& period : periods_) {
    busy_s += period.busy_s;
    known_s += period.logged_s;
    gaps_s += std::max(0.0, period.busy_s - period.logged_s);
  }
  if (busy_s > 0 || summarized_s_ > 0) {
    const double known_share = busy_s > 0 ? std::min(1.0, known_s / busy_s) : 1;
    logged_share_ = known_share * logged_s_ / std::max(logged_s_ + summarized_s_, 1e-9);
  }
  // A request's CPU is not spread evenly over its time, so one period's surplus makes up for another's gap.
  if (busy_s - known_s > kAccountingSlack * busy_s) {
    for (Period& period : periods_)
      fill(period, std::max(0.0, period.busy_s - period.logged_s) * (busy_s - known_s) / gaps_s);
  }
  const auto workload = [&](bool needed, std::string_view name) {
    const auto number = static_cast<std::uint16_t>(std::ranges::find(workloads, name) - workloads.begin());
    if (needed && number == workloads.size()) workloads.emplace_back(name);
    return number;
  };
  const auto has = [&](Role role) {
    return std::ranges::any_of(series_, [&](const Series& series) { return series.first.role == role; });
  };
  unlogged_workload_ = workload(has_copies_ || has(Role::kUnlogged), kUnloggedWorkload);
  overhead_workload_ = workload(has(Role::kOverhead), kOverheadWorkload);
}

Background::Reader::Reader(const OrderedLog& log, const Background& background, bool with_labels)
    : log_(log, with_labels), background_(background) {
  for (std::size_t series = 0; series < background.series_.size(); ++series)
    due_.push({background.series_[series].first.start_ns, series, 0});
}

bool Background::Reader::next(LogEntry& entry) {
  if (background_.empty()) return log_.next(entry);
  if (!next_mixed(entry)) return false;
  LoggedRequest& request = entry.request;
  if (!request.is_background()) return true;
  request.workload =
      request.role == Role::kOverhead ? background_.overhead_workload_ : background_.unlogged_workload_;
  request.session = kNoSession;
  entry.labels = {};
  return true;
}

// Requests of each size are copied in turn, so that the copies add up to the CPU that is missing.
void Background::Reader::count_copies() {
  const LoggedRequest& request = ahead_.request;
  const std::size_t index = background_.period_after(request.start_ns);
  if (!can_be_copied(request) || index == background_.periods_.size()) return;
  const Period& period = background_.periods_[index];
  if (request.start_ns < period.from_ns) return;
  double& owed = owed_copies_[std::bit_width(static_cast<std::uint64_t>(request.work.cpu_ns))];
  owed += period.copies;
  copies_due_ = static_cast<int>(round_nanos(std::max(owed, 0.0)));
  owed -= copies_due_;
}

bool Background::Reader::next_mixed(LogEntry& entry) {
  if (ahead_given_ && copies_due_ > 0) {
    --copies_due_;
    entry = ahead_;
    entry.request.role = Role::kUnlogged;
    return true;
  }
  if (ahead_given_ && !ended_) {
    ended_ = !log_.next(ahead_);
    ahead_given_ = ended_;
  }
  if (!due_.empty() && (ended_ || due_.top().at_ns < ahead_.request.start_ns)) {
    const Due due = due_.top();
    due_.pop();
    const Series& series = background_.series_[due.series];
    if (due.sent + 1 < series.count) due_.push({due.at_ns + series.gap_ns, due.series, due.sent + 1});
    entry.request = series.first;
    entry.steps.clear();
    for (Nanos* time_ns : {&entry.request.start_ns, &entry.request.work.from_ns, &entry.request.work.to_ns})
      *time_ns += due.sent * series.gap_ns;
    return true;
  }
  if (ended_) return false;
  count_copies();
  entry = ahead_;
  return ahead_given_ = true;
}

}  // namespace ampflow::traces
