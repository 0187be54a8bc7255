#include "traces/log/background.h"

#include <algorithm>

#include "core/limits.h"

namespace ampflow::traces {
namespace {

using Role = LoggedRequest::Role;

constexpr double kCopiesMax = 10;  // of one request

LoggedRequest made_up(Role role, Nanos start_ns, double length_s, double cpu_s, std::uint16_t amps) {
  return {.work = {.from_ns = start_ns,
                   .to_ns = start_ns + std::min(round_nanos(length_s * kSecond), kLoggedLengthMaxNs),
                   .cpu_ns = std::min(round_nanos(cpu_s * kSecond), limits::kDurationNs),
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

std::size_t Background::period_at(Nanos at_ns) const {
  const std::size_t index = period_after(at_ns);
  return index < periods_.size() && periods_[index].from_ns <= at_ns ? index : periods_.size();
}

void Background::spread(TimeSpan span, double cpu_s, double Period::* sum_s) {
  span.to_ns = std::max(span.to_ns, span.from_ns + 1);
  for (Period& period : std::span(periods_).subspan(period_after(span.from_ns))) {
    if (period.from_ns >= span.to_ns) break;
    const Nanos within_ns = std::min(span.to_ns, period.to_ns) - std::max(span.from_ns, period.from_ns);
    period.*sum_s += cpu_s * static_cast<double>(within_ns) / static_cast<double>(span.length_ns());
  }
}

void Background::observe(const LoggedRequest& request) {
  const double cpu_s = to_seconds(request.work.cpu_ns);
  logged_s_ += cpu_s;
  if (periods_.empty()) return;
  spread({request.work.from_ns, request.work.to_ns}, cpu_s, &Period::logged_s);
  if (const std::size_t index = period_at(request.start_ns); index < periods_.size())
    periods_[index].parser_s += request.parser_cpu_s;
  threshold_.add(request);
  count_stand_in(request);
}

void Background::count_stand_in(const LoggedRequest& request) {
  if (!stand_ins_.include(request)) return;
  const double cpu_s = to_seconds(request.work.cpu_ns);
  spread({request.work.from_ns, request.work.to_ns}, cpu_s, &Period::copyable_s);
  if (const std::size_t index = period_at(request.start_ns); index < periods_.size())
    periods_[index].begun_s += cpu_s;
}

void Background::add_summaries(const CoveredTime& covered) {
  constexpr double kRequestsMax = 6000;  // in a period; more are merged into fewer, longer ones
  for (const auto& [key, summary] : usage_->summaries) {
    const Nanos from_ns = key.first - offset_ns_;
    const TimeSpan span = covered.clip({from_ns, from_ns + UsageTables::kSummaryPeriodNs});
    const Nanos span_ns = span.length_ns();
    if (span_ns <= 0) continue;
    const double within = static_cast<double>(span_ns) / UsageTables::kSummaryPeriodNs;
    const std::int64_t count =
        std::max<Nanos>(1, round_nanos(std::min(summary.requests, kRequestsMax) * within));
    const double each = within / static_cast<double>(count);
    series_.push_back(
        {made_up(Role::kUnlogged, span.from_ns, summary.elapsed_s * each, summary.cpu_s * each, key.second),
         span_ns / count, count});
    spread(span, summary.cpu_s * within, &Period::logged_s);
    summarized_s_ += summary.cpu_s * within;
  }
}

// A period that reaches past the log holds CPU of a time that was not exported. It is taken to lack the
// same share as the whole periods, if there are any.
void Background::clip_periods(const CoveredTime& covered) {
  const auto clipped = [&](const Period& period) { return covered.clip({period.from_ns, period.to_ns}); };
  std::erase_if(periods_, [&](const Period& period) { return clipped(period).length_ns() == 0; });
  double whole_busy_s = 0;
  double whole_logged_s = 0;
  for (const Period& period : periods_) {
    if (clipped(period).length_ns() < period.to_ns - period.from_ns) continue;
    whole_busy_s += period.busy_s;
    whole_logged_s += period.logged_s;
  }
  for (Period& period : periods_) {
    const Nanos length_ns = period.to_ns - period.from_ns;
    const TimeSpan span = clipped(period);
    period.from_ns = span.from_ns;
    period.to_ns = span.to_ns;
    if (span.length_ns() == length_ns || period.busy_s <= 0) continue;
    double within = static_cast<double>(span.length_ns()) / static_cast<double>(length_ns);
    if (whole_logged_s > 0) within = period.logged_s * whole_busy_s / whole_logged_s / period.busy_s;
    within = std::min(1.0, std::max(within, period.logged_s / period.busy_s));
    period.busy_s *= within;
    period.service_s *= within;
  }
}

// Narrows the stand-ins to the requests nearest to a threshold that can make up the CPU which is missing.
void Background::heed_threshold(const OrderedLog& log, double missing_s) {
  std::vector<Period> with_all = periods_;
  for (const double factor : {1.25, 1.5, 2.0}) {
    const std::optional<StandIns> smallest = threshold_.just_over(factor);
    if (!smallest) return;
    stand_ins_ = *smallest;
    for (Period& period : periods_) period.copyable_s = period.begun_s = 0;
    OrderedLog::Reader entries(log);
    for (LogEntry entry; entries.next(entry);) count_stand_in(entry.request);
    double within_reach_s = 0;
    for (const Period& period : periods_)
      within_reach_s += period.service_s + period.parser_s + kCopiesMax * period.copyable_s;
    copies_smallest_ = within_reach_s >= missing_s;
    if (copies_smallest_) return;
  }
  periods_ = std::move(with_all);
  stand_ins_ = {};
}

// The operating system and the parser use CPU and no AWTs. The rest is taken to be like the stand-ins.
// Returns the CPU time that it leaves to copies.
double Background::fill(Period& period, double missing_s) {
  const double of_requests_s = std::max(0.0, missing_s - period.service_s - period.parser_s);
  if (period.copyable_s > 0) period.copies = std::min(of_requests_s / period.copyable_s, kCopiesMax);
  const double copied_s = period.copies * period.copyable_s;
  add_overhead(period, missing_s - copied_s);
  return copied_s;
}

// A request is copied by the period in which it begins, which is not always where its CPU went.
void Background::fill_periods(double share_of_gaps) {
  double wanted_s = 0;
  double copied_s = 0;
  for (Period& period : periods_) {
    wanted_s += fill(period, std::max(0.0, period.busy_s - period.logged_s) * share_of_gaps);
    copied_s += period.copies * period.begun_s;
  }
  has_copies_ = copied_s > 0;
  for (Period& period : periods_) period.copies *= has_copies_ ? std::min(wanted_s / copied_s, 2.0) : 0;
}

void Background::add_overhead(const Period& period, double overhead_s) {
  constexpr Nanos kOverheadStepNs = 5 * kSecond;
  if (overhead_s < 1e-6) return;
  const std::int64_t count = 1 + (period.to_ns - period.from_ns - 1) / kOverheadStepNs;
  const Nanos gap_ns = (period.to_ns - period.from_ns) / count;
  series_.push_back({made_up(Role::kOverhead, period.from_ns, to_seconds(gap_ns),
                             overhead_s / static_cast<double>(count), kEveryAmp),
                     gap_ns, count});
}

void Background::finish(const OrderedLog& log, const CoveredTime& covered,
                        std::vector<std::string>& workloads) {
  constexpr double kAccountingSlack = 0.02;
  add_summaries(covered);
  clip_periods(covered);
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
  if (busy_s - known_s > kAccountingSlack * busy_s) {
    // The summary table has the requests that are under a threshold.
    if (summarized_s_ == 0) heed_threshold(log, busy_s - known_s);
    // A request's CPU is not spread evenly over its time, so one period's surplus makes up for another's gap.
    fill_periods((busy_s - known_s) / gaps_s);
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

}  // namespace ampflow::traces
