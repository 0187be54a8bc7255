#include "traces/log/calibration/awt_load.h"

#include <algorithm>
#include <numeric>

namespace ampflow::traces {
namespace {

struct BusiestAmp {
  int amp = 0;
  bool stands_out = false;  // so far that the others have room while it is full
};

bool is_wide(const Run& run, const LoggedSystem& system) {
  return !run.scattered && run.amps >= system.all_amps;
}

BusiestAmp find_busiest_amp(std::span<const Run> runs, const LoggedSystem& system) {
  std::vector<double> own_s(system.all_amps);
  double all_s = 0;
  for (const Run& run : runs) {
    const double held_s = run.length_s() * run.shape.held_share;
    all_s += held_s * run.spread();
    if (run.busiest_amp >= system.all_amps) continue;
    own_s[run.busiest_amp] += held_s * (is_wide(run, system) ? 1 - run.shape.even_share : 1);
  }
  const auto busiest = std::ranges::max_element(own_s);
  const double excess_s = *busiest - std::accumulate(own_s.begin(), own_s.end(), 0.0) / system.all_amps;
  return {static_cast<int>(busiest - own_s.begin()), excess_s > (1 - kNearlyFull) * all_s / system.all_amps};
}

AwtUse use_of(const Run& run, const BusiestAmp& busiest, const LoggedSystem& system) {
  const Shape& shape = run.shape;
  const bool wide = is_wide(run, system);
  double share = run.spread() / system.all_amps;
  if (run.busiest_amp == busiest.amp) {
    share = 1;
  } else if (run.busiest_amp < system.all_amps) {
    const int distance = (busiest.amp - run.busiest_amp + system.all_amps) % system.all_amps;
    share = distance < run.amps ? shape.even_share : 0;
  }
  // Only all-AMP steps have receivers, which stay until the last sender ends.
  const double working = wide || run.scattered ? shape.working_awts : shape.awts;
  const double receivers = (shape.awts - working) * (wide ? 1 : share);
  return {.new_work = shape.held_share * working * share,
          .all = shape.held_share * (working * share + receivers),
          .queues = !run.never_queues && (wide || share > 0 || !busiest.stands_out)};
}

}  // namespace

AwtLoad::AwtLoad(std::span<Run> runs, const Timeline& timeline, const LoggedSystem& system)
    : uses(runs.size()), quiet(runs.size(), true) {
  const BusiestAmp busiest = find_busiest_amp(runs, system);
  std::ranges::transform(runs, uses.begin(), [&](const Run& run) { return use_of(run, busiest, system); });

  std::vector<std::array<AwtUse, 2>> changes(timeline.times_s.size());
  for (std::size_t index = 0; index < runs.size(); ++index) {
    for (const auto& [instant, sign] :
         {std::pair(timeline.spans[index].from, 1), {timeline.spans[index].to, -1}}) {
      AwtUse& change = changes[instant][runs[index].expedited ? 1 : 0];
      change.new_work += sign * uses[index].new_work;
      change.all += sign * uses[index].all;
    }
  }
  AwtPool asked(system);
  std::vector<double> fullness(changes.size());
  for (std::size_t gap = 0; gap + 1 < changes.size(); ++gap) {
    for (const bool expedited : {false, true}) asked.add(changes[gap][expedited ? 1 : 0], expedited);
    fullness[gap] = std::max(asked.fullness(false), asked.fullness(true));
    fullness_peak = std::max(fullness_peak, fullness[gap]);
    excess_s += std::max(0.0, fullness[gap] - 1) * timeline.length_s(gap);
  }
  if (fullness_peak <= kNearlyFull) return;

  constexpr double kNegligible = 0.02;
  const std::vector<double> full_s =
      timeline.time_while([&](std::size_t gap) { return fullness[gap] > kNearlyFull; });
  for (std::size_t index = 0; index < runs.size(); ++index) {
    Run& run = runs[index];
    const double while_full_s = timeline.within(index, full_s);
    run.met_queue = while_full_s > 0;
    const bool room_at_first = fullness[timeline.spans[index].from] <= kNearlyFull;
    quiet[index] = !uses[index].queues || while_full_s <= kNegligible * run.length_s() ||
                   (room_at_first && run.steps_known && run.steps == 1);
  }
}

}  // namespace ampflow::traces
