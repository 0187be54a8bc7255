#include "traces/generator/class_stream.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <numeric>

#include "core/limits.h"
#include "traces/generator/portable_math.h"

namespace ampflow::traces {
namespace {

// DBQL's own precision, which also packs better.
Nanos whole_microseconds(double seconds) {
  return std::min(round_nanos(seconds * 1e6), limits::kDurationNs / kMicrosecond) * kMicrosecond;
}

}  // namespace

ClassStream::ClassStream(const Profile& profile, const RequestClass& given, const ClassNumbers& numbers,
                         std::uint64_t seed)
    : given_(given),
      numbers_(numbers),
      system_amps_(profile.amps),
      tail_exponent_(given.p99_s > 0 ? portable_log(given.p99_s / given.median_s) / portable_log(99) : 0),
      bits_(XXH64(given.name.data(), given.name.size(), seed)),
      clock_(given.per_hour * profile.scale, given.day_shape.empty() ? profile.day_shape : given.day_shape,
             given.from_hour, given.until_hour),
      // Half a gap in, so that rounding cannot add or drop an arrival at the end of a window.
      next_arrival_ns_(clock_.advance(given.evenly_spaced ? 0.5 : draw_gap())) {
  const std::vector<double> shares =
      given.shares.empty() ? std::vector(given.steps.size(), 1.0) : given.shares;
  const double all_shares = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (std::size_t index = 0; index < shares.size(); ++index) {
    Step step = given.step_of(given.steps[index]);
    if (step.kind == StepKind::kStream) step.place = numbers.stream;
    // Where the step has a first or a hot AMP, a key chooses it, as that suits a system of any size.
    step.by_key = step.kind != StepKind::kStream && (stated_amps(step) > 0 || given.skew > 0);
    plan_.push_back({step, shares[index] / all_shares});
  }
}

void ClassStream::append_request(RequestBatch& batch, bool with_labels) {
  Request& request = batch.requests.emplace_back();
  request.at_ns = next_arrival_ns_;
  request.parse_ns = whole_microseconds(given_.parse_s);
  request.workload = numbers_.workload;
  request.step_count = static_cast<std::uint32_t>(plan_.size());
  next_arrival_ns_ = clock_.advance(draw_gap());

  if (numbers_.sessions > 0) {
    request.session = numbers_.first_session + next_session_;
    if (++next_session_ == numbers_.sessions) next_session_ = 0;
    if (with_labels) {
      const std::size_t before = batch.labels.size();
      append_label(batch.labels, "");  // with no id, a request goes by its position
      append_label(batch.labels, fmt::format_int(request.session + 1).c_str());
      request.label_bytes = static_cast<std::uint32_t>(batch.labels.size() - before);
    }
  }

  const double run_s = draw_run_s();
  const std::uint32_t key = draw_key();
  const std::uint16_t table =
      numbers_.tables[numbers_.tables.size() > 1 ? draw_below(numbers_.tables.size()) : 0];
  for (const StepPlan& planned : plan_) {
    Step& step = batch.steps.emplace_back(planned.step);
    step.table = table;
    if (step.by_key) step.place = key;
    set_demand(step, run_s * planned.share);
    set_data(step);
  }
}

double ClassStream::draw_gap() { return given_.evenly_spaced ? 1 : -portable_log(draw_fraction()); }

// Log-logistic: like a log-normal in the middle, with the heavier tail that query logs show.
double ClassStream::draw_run_s() {
  if (tail_exponent_ == 0) return given_.median_s;
  const double rank = draw_fraction();
  return std::min(given_.median_s * portable_exp(tail_exponent_ * portable_log(rank / (1 - rank))),
                  given_.max_s);
}

std::uint32_t ClassStream::draw_key() {
  if (given_.job.keys > 0) return static_cast<std::uint32_t>(1 + draw_below(given_.job.keys));
  if (last_key_ == limits::kKeys) last_key_ = 0;
  return ++last_key_;
}

// An all-AMP step's work is a total, so that a what-if with more AMPs shortens it.
void ClassStream::set_demand(Step& step, double run_s) const {
  const int amps = stated_amps(step);
  if (amps == 1) {
    step.each_ns = whole_microseconds(run_s);
    return;
  }
  const double hot_s = run_s * given_.skew / 100;
  step.hot_ns = whole_microseconds(hot_s);
  step.total_ns =
      whole_microseconds((run_s - hot_s) * (amps == 0 ? system_amps_ : std::min(amps, system_amps_)));
}

// Whole megabytes would lose the small steps, and every digit would not pack. These are 1/64 of one.
void ClassStream::set_data(Step& step) const {
  constexpr double kParts = 64;
  const double demand_s = summed_demand_ns(step, 1) / kSecond;
  const auto mb = [&](double mb_per_s) {
    return static_cast<float>(std::min(
        static_cast<double>(round_nanos(demand_s * mb_per_s * kParts)) / kParts, limits::kStepDataMb));
  };
  if (given_.io_mb_per_s > 0) step.io_mb = mb(given_.io_mb_per_s);
  if (given_.bynet_mb_per_s > 0 && step.kind == StepKind::kRedistribute)
    step.bynet_mb = mb(given_.bynet_mb_per_s);
}

}  // namespace ampflow::traces
