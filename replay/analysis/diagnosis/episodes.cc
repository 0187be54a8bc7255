#include "replay/analysis/diagnosis/episodes.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace ampflow::analysis {
namespace {

constexpr std::size_t kRequestsWhileOpen = 1024;
constexpr std::size_t kRequestsOnceClosed = 128;

// Flow control is sustained if it lasts this long on one AMP, at the rate of this much in ten minutes.
constexpr Nanos kSustainedNs = 10 * kSecond;
constexpr Nanos kSustainedOneIn = 600 * kSecond / kSustainedNs;

}  // namespace

std::vector<std::size_t> longest_episodes(const std::vector<Episode>& episodes, std::size_t count) {
  std::vector<std::size_t> places(episodes.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, std::greater(),
                           [&](std::size_t place) { return episodes[place].saturated_ns; });
  places.resize(std::min(count, places.size()));
  std::ranges::sort(places);
  return places;
}

EpisodeFinder::EpisodeFinder(const System& system)
    : interval_ns_(system.interval_ns), saturated_ns_(system.amps), flow_control_ns_(system.amps) {}

void EpisodeFinder::add(const Period& period, const std::vector<Blame>& blames) {
  if (period.saturated.empty()) return close_episode();
  for (std::size_t amp = 0; amp < period.amps.size(); ++amp) {
    const AmpSample& sample = period.amps[amp];
    saturated_ns_[amp] += sample.saturated_ns * period.repeats;
    flow_control_ns_[amp] += sample.flow_control_ns * period.repeats;
    flow_control_in_a_period_ns_ = std::max(flow_control_in_a_period_ns_, sample.flow_control_ns);
  }
  open_.span.add(period.saturated);
  for (const Blame& blame : blames) {
    open_.blame.add(blame);
    open_.blame.shrink_to(kRequestsWhileOpen);
  }
}

void EpisodeFinder::close_episode() {
  if (open_.span.empty()) return;
  Episode episode = std::exchange(open_, {});
  const auto worst = std::ranges::max_element(saturated_ns_);
  episode.worst_amp = static_cast<int>(worst - saturated_ns_.begin());
  episode.saturated_ns = *worst;
  episode.amps = static_cast<int>(std::ranges::count_if(saturated_ns_, [](Nanos ns) { return ns > 0; }));
  episode.flow_control_ns = std::ranges::max(flow_control_ns_);
  const bool dense = std::exchange(flow_control_in_a_period_ns_, 0) * kSustainedOneIn >= interval_ns_;
  if (episode.flow_control_ns > 0) {
    const bool sustained = dense && episode.flow_control_ns >= kSustainedNs;
    episode.flow_control = sustained ? FlowControl::kSustained : FlowControl::kBrief;
  }
  std::ranges::fill(saturated_ns_, 0);
  std::ranges::fill(flow_control_ns_, 0);
  if (episode.amps == 0) return;

  ++found_.episode_count;
  found_.flow_control = std::max(found_.flow_control, episode.flow_control);
  found_.blame.add(episode.blame);
  found_.blame.shrink_to(kRequestsWhileOpen);
  episode.blame.shrink_to(kRequestsOnceClosed);
  found_.episodes.push_back(std::move(episode));
  if (found_.episodes.size() == 2 * kEpisodesKept) keep_longest();
}

void EpisodeFinder::keep_longest() {
  std::vector<Episode> all = std::exchange(found_.episodes, {});
  for (const std::size_t place : longest_episodes(all, kEpisodesKept))
    found_.episodes.push_back(std::move(all[place]));
}

Saturation EpisodeFinder::finish() && {
  close_episode();
  keep_longest();
  return std::move(found_);
}

}  // namespace ampflow::analysis
