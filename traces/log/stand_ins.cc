#include "traces/log/stand_ins.h"

namespace ampflow::traces {
namespace {

// How closely the times crowd against their lowest, from 0 to 1; 0 if that is under `limit_min_s`.
double edge_sharpness(const Histogram& times, double limit_min_s) {
  return times.percentile_s(1) >= limit_min_s ? times.percentile_s(1) / times.percentile_s(50) : 0;
}

}  // namespace

// A limit on either time cuts off the other too, but less sharply.
std::optional<StandIns> ThresholdFinder::just_over(double factor) const {
  constexpr double kResponseLimitMinS = 0.1;
  constexpr double kCpuLimitMinS = 0.01;
  const double by_response = edge_sharpness(responses_, kResponseLimitMinS);
  const double by_cpu = edge_sharpness(cpu_times_, kCpuLimitMinS);
  const auto end_ns = [&](const Histogram& times) {
    return round_nanos(factor * times.percentile_s(1) * kSecond);
  };
  if (by_cpu > by_response) return StandIns{.cpu_max_ns = end_ns(cpu_times_)};
  if (by_response > 0) return StandIns{.response_max_ns = end_ns(responses_)};
  return std::nullopt;
}

}  // namespace ampflow::traces
