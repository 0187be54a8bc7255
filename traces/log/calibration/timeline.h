#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "traces/log/calibration/run.h"

namespace ampflow::traces {

// The instants at which runs begin or end, in order. Between two of them, the same runs are present.
struct Timeline {
  explicit Timeline(std::span<const Run> runs);

  // In each gap between instants, the sum of amount(index) over the runs that are present.
  [[nodiscard]] std::vector<double> levels(const auto& amount) const {
    std::vector<double> sums(times_s.size());
    for (std::size_t index = 0; index < spans.size(); ++index) {
      const double value = amount(index);
      sums[spans[index].from] += value;
      sums[spans[index].to] -= value;
    }
    for (std::size_t gap = 1; gap < sums.size(); ++gap) sums[gap] += sums[gap - 1];
    return sums;
  }

  // For each instant, how long holds(gap) has been true before it.
  [[nodiscard]] std::vector<double> time_while(const auto& holds) const {
    std::vector<double> sums(times_s.size());
    for (std::size_t gap = 0; gap + 1 < sums.size(); ++gap)
      sums[gap + 1] = sums[gap] + (holds(gap) ? length_s(gap) : 0);
    return sums;
  }
  // The part of such a time that falls within a run.
  [[nodiscard]] double within(std::size_t run, const std::vector<double>& time_s) const {
    return time_s[spans[run].to] - time_s[spans[run].from];
  }

  [[nodiscard]] double length_s(std::size_t gap) const { return times_s[gap + 1] - times_s[gap]; }

  struct Span {
    std::uint32_t from;
    std::uint32_t to;
  };
  std::vector<double> times_s;
  std::vector<Span> spans;                // by run
  std::vector<std::uint32_t> by_arrival;  // the runs
};

}  // namespace ampflow::traces
