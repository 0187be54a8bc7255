#pragma once
#include <cstdint>
#include <vector>

#include "core/histogram.h"

namespace ampflow::traces {

// The response times in a log, as figures that a binary trace can keep. It answers as a Histogram does.
struct LoggedResponses {
  static constexpr int kPercentiles = 100;

  static LoggedResponses of(const Histogram& times) {
    LoggedResponses responses{times.count(), times.mean_s()};
    for (int percent = 1; percent <= kPercentiles; ++percent)
      responses.percentiles_s.push_back(times.percentile_s(percent));
    return responses;
  }

  [[nodiscard]] std::uint64_t count() const { return requests; }
  [[nodiscard]] double mean_s() const { return average_s; }
  [[nodiscard]] double max_s() const { return percentiles_s.back(); }
  [[nodiscard]] double percentile_s(int percent) const { return percentiles_s[percent - 1]; }

  std::uint64_t requests = 0;
  double average_s = 0;
  std::vector<double> percentiles_s{};
};

}  // namespace ampflow::traces
