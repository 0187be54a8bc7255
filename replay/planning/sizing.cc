#include "replay/planning/sizing.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/text.h"

namespace ampflow::planning {
namespace {

constexpr std::size_t kRungs = 9;
constexpr std::size_t kThoroughWholeMax = 512;
constexpr std::size_t kThoroughFractionsMax = 128;

// Places in SizeRange::values.
using Places = std::vector<std::size_t>;

// Up to `count` places, evenly spread from `first` to `last`.
Places spread(std::size_t first, std::size_t last, std::size_t count) {
  Places places(std::min(count, last - first + 1), first);
  for (std::size_t step = 1; step < places.size(); ++step)
    places[step] += step * (last - first) / (places.size() - 1);
  return places;
}

// Looks over the whole range first. Where a better value could lie between two that miss, it then tries each
// in turn from the best on. Last, it closes the gap before the best that has met the goals.
class Search {
 public:
  Search(const SizeRange& range, const Replayer& replay, std::size_t lanes)
      : range_(range), replay_(replay), lanes_(lanes), last_(range.values.size() - 1) {
    const Places overview = spread(0, last_, kRungs);
    fetch(overview);
    seen_.insert(overview.begin(), overview.end());
    if (!range.one_way || !looks_one_way())
      scan(spread(0, last_, range.whole ? kThoroughWholeMax : kThoroughFractionsMax));
    for (auto best = answer(); best != seen_.end() && *best > 0 && !seen_.contains(*best - 1);
         best = answer())
      scan(spread(*std::prev(best), *best, kRungs / 2));
  }

  [[nodiscard]] Json json() const {
    Places places(seen_.begin(), seen_.end());
    std::ranges::sort(places, {}, [&](std::size_t place) { return range_.values[place]; });
    Json runs = Json::array();
    for (const std::size_t place : places) runs.push_back(runs_.at(place));
    const auto best = answer();
    const bool found = best != seen_.end();
    return {{"runs", runs},
            {"answer", found ? runs_.at(*best).at("settings") : Json()},
            {"at_edge", found && (*best == 0 || *best == last_)},
            {"conclusion", found ? answer_text(*best) + dearer_miss_text(*best) : no_answer_text()}};
  }

 private:
  [[nodiscard]] bool meets(std::size_t place) const { return meets_goals(runs_.at(place)); }
  [[nodiscard]] std::set<std::size_t>::const_iterator answer() const {
    return std::ranges::find_if(seen_, [&](std::size_t place) { return meets(place); });
  }

  void fetch(const Places& places) {
    std::vector<WhatIf> what_ifs(places.size());
    std::ranges::transform(places, what_ifs.begin(),
                           [&](std::size_t place) { return range_.what_if(place); });
    std::vector<Json> runs = replay_(what_ifs);
    for (std::size_t index = 0; index < places.size(); ++index) runs_[places[index]] = std::move(runs[index]);
  }

  // Stops at the first that meets the goals. Spare lanes replay those that would come next.
  void scan(const Places& places) {
    const auto known_to_meet = [&](std::size_t place) { return runs_.contains(place) && meets(place); };
    for (auto next = places.begin(); next != places.end(); ++next) {
      if (!runs_.contains(*next)) {
        Places batch;
        for (auto ahead = next; ahead != places.end() && batch.size() < lanes_ && !known_to_meet(*ahead);
             ++ahead)
          if (!runs_.contains(*ahead)) batch.push_back(*ahead);
        fetch(batch);
      }
      seen_.insert(*next);
      if (meets(*next)) return;
    }
  }

  // False if a goal was met and then missed again, or a refusal leaves a hole before the last replay.
  [[nodiscard]] bool looks_one_way() const {
    std::set<std::size_t> goals_met;
    bool hole = false;
    for (const std::size_t place : seen_) {
      const Json& run = runs_.at(place);
      if (run.contains("refused")) {
        hole = true;
        continue;
      }
      if (hole) return false;
      const Json& verdict = run.at("goals");
      for (std::size_t goal = 0; goal < verdict.at("checks").size() && verdict.at("obstacles").empty();
           ++goal) {
        if (verdict.at("checks").at(goal).at("met")) {
          goals_met.insert(goal);
        } else if (goals_met.contains(goal)) {
          return false;
        }
      }
      if (!verdict.at("obstacles").empty() && !goals_met.empty()) return false;
    }
    return !hole || answer() != seen_.end();
  }

  [[nodiscard]] std::string answer_text(std::size_t best) const {
    const char* const side = range_.highest_is_best ? "highest" : "lowest";
    const std::string found =
        fmt::format("{}={} is the {} value in {} that meets the goals", printable(range_.key),
                    range_.values[best], side, printable(range_.ends));
    if (best == 0) return found + ". It is at the edge of the range: one beyond it may meet them too.";
    return fmt::format("{}; {} does not.{}", found, range_.values[best - 1],
                       best == last_ ? " It is at the edge of the range, so no margin has been seen." : "");
  }

  [[nodiscard]] std::string dearer_miss_text(std::size_t best) const {
    const auto miss = std::find_if(seen_.upper_bound(best), seen_.end(), [&](std::size_t place) {
      return !meets(place) && !runs_.at(place).contains("refused");
    });
    if (miss == seen_.end()) return "";
    return fmt::format(" {} is not always better: {} misses them again.",
                       range_.highest_is_best ? "Less" : "More", range_.values[*miss]);
  }

  [[nodiscard]] std::string no_answer_text() const {
    const std::string tried = seen_.size() > last_ && range_.whole
                                  ? "No value"
                                  : fmt::format("None of the {} values tried", seen_.size());
    return fmt::format("{} in {}={} meets the goals.", tried, printable(range_.key), printable(range_.ends));
  }

  const SizeRange& range_;
  const Replayer& replay_;
  std::size_t lanes_;
  std::size_t last_;
  std::map<std::size_t, Json> runs_;
  std::set<std::size_t> seen_;  // the runs that one lane would have made; only these count
};

}  // namespace

Json find_size(const SizeRange& range, const Replayer& replay, std::size_t lanes) {
  return Search(range, replay, lanes).json();
}

}  // namespace ampflow::planning
