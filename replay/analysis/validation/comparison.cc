#include "replay/analysis/validation/comparison.h"

#include <algorithm>
#include <cmath>

namespace ampflow::analysis {
namespace {

using traces::LoggedAwtPeriod;
using traces::LoggedWorkload;

ComparedWorkload compared(std::string name, const LoggedWorkload& logged, const Histogram& predicted) {
  return {.name = std::move(name),
          .requests = {static_cast<double>(logged.requests), static_cast<double>(predicted.count())},
          .mean_s = {logged.mean_s, predicted.mean_s()},
          .p50_s = {logged.p50_s, predicted.percentile_s(50)},
          .p95_s = {logged.p95_s, predicted.percentile_s(95)},
          .max_s = {logged.max_s, predicted.max_s()}};
}

// The log has only a part of the work of its first and last periods, so those count only if there is no
// other.
std::vector<LoggedAwtPeriod> periods_between(std::span<const LoggedAwtPeriod> periods, Nanos from_ns,
                                             Nanos to_ns) {
  std::vector<LoggedAwtPeriod> whole;
  std::vector<LoggedAwtPeriod> touched;
  for (const LoggedAwtPeriod& period : periods) {
    const Nanos start_ns = period.end_ns - period.length_ns;
    const Nanos slack_ns = period.length_ns / 20;
    if (start_ns >= from_ns - slack_ns && period.end_ns <= to_ns + slack_ns) whole.push_back(period);
    if (start_ns < to_ns && period.end_ns > from_ns) touched.push_back(period);
  }
  return whole.empty() ? touched : whole;
}

void add_predicted(const AmpSample& worst, double repeats, ComparedPeriod& period) {
  period.inuse_max.predicted = std::max<double>(period.inuse_max.predicted, worst.inuse_max);
  period.flow_control_count.predicted += repeats * static_cast<double>(worst.flow_control_entries);
  period.flow_control_s.predicted += repeats * to_seconds(worst.flow_control_ns);
}

}  // namespace

double Pair::error(double slack) const {
  const double difference = predicted - logged;
  if (std::abs(difference) <= slack) return 0;
  return logged > 0 ? difference / logged : 1;
}

LogComparer::LogComparer(const traces::LogFacts& log, const TraceNames& names, Nanos from_ns, Nanos to_ns)
    : log_(log),
      names_(names),
      tallies_(names.workloads.size()),
      logged_periods_(periods_between(log.awt_periods, from_ns, to_ns)) {
  if (logged_periods_.empty()) return;
  periods_.reserve(logged_periods_.size());
  for (const LoggedAwtPeriod& period : logged_periods_)
    periods_.push_back(
        {period.end_ns, {period.inuse_max}, {period.flow_control_count}, {period.flow_control_s}});

  // A replay's periods count from midnight. Logged ones that do not are made up of tenths.
  const Nanos length_ns =
      std::max(kSecond, std::ranges::min(logged_periods_, {}, &LoggedAwtPeriod::length_ns).length_ns);
  const bool aligned = std::ranges::all_of(logged_periods_, [&](const LoggedAwtPeriod& period) {
    return (period.end_ns + length_ns / 20) % length_ns <= length_ns / 10;
  });
  interval_ns_ = std::clamp((aligned ? length_ns : length_ns / 10) / kSecond * kSecond, kSecond, kDay);
}

int LogComparer::interval_s() const { return static_cast<int>(interval_ns_ / kSecond); }

void LogComparer::request_ended(const RequestResult& result, const RequestDetail& /*detail*/) {
  if (result.status != Status::kCompleted) return;
  Tally& tally = tallies_[result.workload];
  tally.responses.add(result.response_ns());
  tally.held_ns += result.holds.sum_ns;
  tally.holders += result.holds.count > 0 ? 1 : 0;
}

void LogComparer::period_ended(const Period& period) {
  if (next_period_ == periods_.size()) return;
  AmpSample worst;
  for (const AmpSample& amp : period.amps) {
    worst.inuse_max = std::max(worst.inuse_max, amp.inuse_max);
    worst.flow_control_entries += amp.flow_control_entries;
    worst.flow_control_ns = std::max(worst.flow_control_ns, amp.flow_control_ns);
  }
  // A period of the replay counts in the logged one that holds its middle.
  const Nanos first_middle_ns = period.start_ns + interval_ns_ / 2;
  const auto repeats_before = [&](Nanos at_ns) {
    return std::clamp<std::int64_t>((at_ns - first_middle_ns + interval_ns_ - 1) / interval_ns_, 0,
                                    period.repeats);
  };
  for (std::int64_t counted = 0; next_period_ < periods_.size(); ++next_period_) {
    ComparedPeriod& into = periods_[next_period_];
    const std::int64_t first =
        std::max(counted, repeats_before(into.end_ns - logged_periods_[next_period_].length_ns));
    counted = repeats_before(into.end_ns);
    if (counted > first) add_predicted(worst, static_cast<double>(counted - first), into);
    if (counted == period.repeats) return;
  }
}

LogComparison LogComparer::finish(const Outcome& outcome) const {
  LogComparison comparison{.all = {}, .workloads = {}, .periods = periods_, .given_up = outcome.overloaded};
  Histogram responses;
  Pair held_s;
  double measured_requests = 0;
  WideNanos all_held_ns = 0;
  WideNanos unlogged_held_ns = 0;
  for (std::size_t number = 0; number < tallies_.size(); ++number) {
    const Tally& tally = tallies_[number];
    all_held_ns += tally.held_ns;
    if (names_.workloads[number] == kUnloggedWorkload) unlogged_held_ns = tally.held_ns;
    if (is_background(names_.workloads[number])) continue;
    responses.add(tally.responses);
    if (number >= log_.workloads.size() || log_.workloads[number].requests == 0) continue;
    const LoggedWorkload& logged = log_.workloads[number];
    ComparedWorkload& workload =
        comparison.workloads.emplace_back(compared(names_.workloads[number], logged, tally.responses));
    if (logged.awt_requests == 0) continue;
    // Where only some rows have a ReqAWTTime, they are taken to be those that reached an AMP.
    const std::uint64_t alike =
        logged.awt_requests == logged.requests ? tally.responses.count() : tally.holders;
    const auto measured = static_cast<double>(logged.awt_requests);
    workload.awt_s = {logged.awt_s / measured,
                      to_seconds(tally.held_ns) / std::max(1.0, static_cast<double>(alike))};
    held_s = {held_s.logged + logged.awt_s, held_s.predicted + workload.awt_s.predicted * measured};
    measured_requests += measured;
  }
  if (all_held_ns > 0) comparison.unlogged_awt_share = to_seconds(unlogged_held_ns) / to_seconds(all_held_ns);
  const auto& all = log_.responses;
  comparison.all = compared(
      "", {all.count(), all.mean_s(), all.percentile_s(50), all.percentile_s(95), all.max_s()}, responses);
  if (measured_requests > 0)
    comparison.all.awt_s = {held_s.logged / measured_requests, held_s.predicted / measured_requests};
  std::ranges::stable_sort(comparison.workloads, std::greater(), [](const ComparedWorkload& workload) {
    return workload.requests.logged * workload.mean_s.logged;
  });
  return comparison;
}

}  // namespace ampflow::analysis
