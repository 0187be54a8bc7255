#include "traces/log/calibration/timeline.h"

#include <algorithm>
#include <utility>

namespace ampflow::traces {
namespace {

using Instant = std::pair<double, std::uint32_t>;  // and its run

// Runs come nearly in order of both their beginnings and their ends, which suits a merge sort.
std::vector<Instant> sorted_instants(std::span<const Run> runs, double Run::* time_s) {
  std::vector<Instant> instants(runs.size());
  for (std::uint32_t index = 0; index < runs.size(); ++index) instants[index] = {runs[index].*time_s, index};
  std::ranges::stable_sort(instants, {}, &Instant::first);
  return instants;
}

}  // namespace

Timeline::Timeline(std::span<const Run> runs) : spans(runs.size()) {
  const std::vector<Instant> beginnings = sorted_instants(runs, &Run::from_s);
  const auto number_of = [&](double time_s) {
    if (times_s.empty() || times_s.back() < time_s) times_s.push_back(time_s);
    return static_cast<std::uint32_t>(times_s.size() - 1);
  };
  times_s.reserve(2 * runs.size());
  by_arrival.reserve(runs.size());
  auto beginning = beginnings.begin();
  for (const auto& [end_s, run] : sorted_instants(runs, &Run::to_s)) {
    for (; beginning != beginnings.end() && beginning->first <= end_s; ++beginning)
      spans[by_arrival.emplace_back(beginning->second)].from = number_of(beginning->first);
    spans[run].to = number_of(end_s);
  }
}

}  // namespace ampflow::traces
