#include "replay/planning/advice.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.h"

namespace ampflow::planning {
namespace {

constexpr double kTroubleShare = 0.02;  // of the turnaround, spent waiting
constexpr double kNotableShare = 0.2;   // of the AWTs held, or of the waiting
constexpr double kBusyCpuShare = 0.5;   // over a whole period, which hides shorter peaks
constexpr std::size_t kWorkloadsMax = 2;

// The first, and others with a notable share.
std::vector<std::string> notable(const Json& entries, const char* field) {
  std::vector<std::string> names;
  for (const Json& entry : entries) {
    if (names.empty() || entry.at("share") >= kNotableShare) names.push_back(entry.at(field));
  }
  return names;
}

// The workloads that ran, by their mean time without waits.
std::vector<std::string> quickest_first(const Json& result) {
  std::multimap<double, std::string> by_running_time;
  for (const auto& [name, scored] : result.at("workloads").items()) {
    const TimeSpent time(scored);
    const double requests = scored.at("requests");
    if (requests > 0 && !is_background(name))
      by_running_time.emplace((time.turnaround_s - time.waiting_s()) / requests, name);
  }
  std::vector<std::string> names(by_running_time.size());
  std::ranges::transform(by_running_time, names.begin(), [](const auto& entry) { return entry.second; });
  return names;
}

void read_workloads(const Json& result, Case& found) {
  const std::vector<std::string> names = quickest_first(result);
  // With no AWT short, the diagnosis names nobody.
  if (found.culprits.empty() && !names.empty()) found.culprits = {names.back()};
  for (const std::string& name : names) {
    const TimeSpent time(result.at("workloads").at(name));
    const bool suffers = time.awt_s > kNotableShare * time.turnaround_s && name != found.culprits.front();
    if (suffers && found.victims.size() < kWorkloadsMax) found.victims.push_back(name);
  }
}

void read_diagnosis(const Json& diagnosis, Case& found) {
  if (diagnosis.at("cause") == "none") return;
  for (const std::string& cause : notable(diagnosis.at("causes"), "cause")) found.causes.insert(cause);
  found.causes.insert(diagnosis.at("cause").get<std::string>());
  found.culprits = notable(diagnosis.at("culprits").at("workloads"), "name");
  std::erase_if(found.culprits, is_background);
  found.culprits.resize(std::min(found.culprits.size(), kWorkloadsMax));
  found.table = diagnosis.at("evidence").value("table", "");
  found.resource = diagnosis.at("evidence").value("resource", "cpu");
}

// Waits that leave AWTs free are not the diagnosis's concern, but they have remedies too.
void read_waits(const Json& result, bool troubled, Case& found) {
  const TimeSpent time(result);
  const auto is_notable = [&](double wait_s) {
    return troubled && wait_s > kNotableShare * time.waiting_s();
  };
  if (is_notable(time.lock_s)) found.causes.insert("locks");
  if (troubled && !found.settings.faults.empty()) found.causes.insert("failure");
  if (found.causes.empty() && is_notable(time.outside_s - time.delay_s)) found.causes.insert("cpu");
  found.episode_s = result.at("awt").at("saturated_s");
  if (found.episode_s == 0) found.episode_s = result.at("response_s").at("max");
  const bool rejections = result.at("requests").at("rejected") > 0;
  found.delayed = is_notable(time.delay_s) || rejections;
  found.loads_ran = result.at("utilities").at("jobs_max") > 0 || rejections;
  found.cpu_busy = result.at("nodes").at("cpu_busy_max") >= kBusyCpuShare;
  found.deadlocks = result.at("locks").at("deadlocks") > 0;
}

// Lower is better. Effects that agree to the percent tie.
struct Standing {
  explicit Standing(const Trial& trial)
      : unrecommended(!trial.effect.recommended()),
        misses_goals(!meets_goals(trial.run)),
        kind(trial.effect.kind),
        lost_requests(-trial.effect.restored_requests),
        percent_left(std::llround(100 * (kind == Effect::kProtects ? 1 + trial.effect.gainers.front().change()
                                                                   : trial.effect.left_share()))) {}
  auto operator<=>(const Standing&) const = default;

  bool unrecommended;
  bool misses_goals;
  Effect::Kind kind;
  std::int64_t lost_requests;
  std::int64_t percent_left;  // of the waiting, or of the time of the workload that it protects
};

Standing standing(const Trial& trial) { return Standing(trial); }

// The mildest that does nearly as well as the best.
const Trial& best_level(const std::vector<Trial>& levels) {
  constexpr int kNearlyPercent = 3;
  Standing good_enough(*std::ranges::min_element(levels, {}, standing));
  good_enough.percent_left += kNearlyPercent;
  return *std::ranges::find_if(levels, [&](const Trial& trial) { return standing(trial) <= good_enough; });
}

// Replays remedies, none twice, and measures them against the baseline.
class Bench {
 public:
  Bench(const Advice& advice, const Replayer& replay) : advice_(advice), replay_(replay) {}

  // The best strength of each, the best remedy first.
  std::vector<Trial> rank(const std::vector<Remedy>& remedies) {
    replay_new(remedies);
    std::vector<Trial> ranked;
    for (const Remedy& remedy : remedies) {
      const std::vector<Trial> levels = trials_of(remedy);
      if (!levels.empty()) ranked.push_back(best_level(levels));
    }
    std::ranges::stable_sort(ranked, {}, standing);
    return ranked;
  }

  [[nodiscard]] std::size_t replays() const {
    return std::ranges::count_if(runs_, [](const auto& entry) { return entry.second.contains("result"); });
  }

 private:
  void replay_new(const std::vector<Remedy>& remedies) {
    std::vector<WhatIf> what_ifs;
    for (const Remedy& remedy : remedies) {
      for (const Remedy::Level& level : remedy.levels) {
        if (runs_.try_emplace(level.what_if).second) what_ifs.push_back(level.what_if);
      }
    }
    std::vector<Json> runs = replay_(what_ifs);
    for (std::size_t index = 0; index < runs.size(); ++index) runs_[what_ifs[index]] = std::move(runs[index]);
  }

  [[nodiscard]] std::vector<Trial> trials_of(const Remedy& remedy) const {
    std::vector<Trial> trials;
    for (const Remedy::Level& level : remedy.levels) {
      const Json& run = runs_.at(level.what_if);
      if (run.contains("refused")) continue;
      Effect effect(advice_.baseline.at("result"), run.at("result"), advice_.troubled);
      if (!effect.recommended() && meets_goals(run) && !meets_goals(advice_.baseline))
        effect.kind = Effect::kMeetsGoals;
      trials.push_back({remedy.kind, remedy.cost, level, run, effect});
    }
    return trials;
  }

  const Advice& advice_;
  const Replayer& replay_;
  std::map<WhatIf, Json> runs_;
};

bool share_a_key(const Trial& a, const Trial& b) {
  const Json& settings = a.run.at("settings");
  return std::ranges::any_of(b.run.at("settings").items(),
                             [&](const auto& item) { return settings.contains(item.key()); });
}

// The best remedy together with each of the next ones.
std::vector<Remedy> pairs_of(const std::vector<Trial>& ranked) {
  constexpr std::size_t kPairsMax = 3;
  std::vector<Remedy> pairs;
  const Trial& first = ranked.front();
  for (const Trial& second : ranked) {
    if (!second.effect.recommended() || share_a_key(first, second) || pairs.size() == kPairsMax) continue;
    WhatIf what_if = first.level.what_if;
    what_if.insert(what_if.end(), second.level.what_if.begin(), second.level.what_if.end());
    const std::string cost = second.cost == first.cost ? first.cost : first.cost + " " + second.cost;
    const std::string& then = second.level.title;
    pairs.emplace_back(Remedy{"combination", std::string(trimmed(cost))})
        .add(first.level.title + ", and " + lower_case(then.substr(0, 1)) + then.substr(1), what_if);
  }
  return pairs;
}

}  // namespace

Advice::Advice(Json as_it_is, Case found, const Replayer& replay) : baseline(std::move(as_it_is)) {
  constexpr double kMostShare = 0.75;
  constexpr double kEnoughShare = 0.9;
  constexpr int kPairGainPercent = 10;
  const Json& result = baseline.at("result");
  const TimeSpent time(result);
  troubled = result.at("verdict") != "clear" || lost_requests(result) > 0 ||
             time.waiting_s() > kTroubleShare * time.turnaround_s;
  read_diagnosis(baseline.at("diagnosis"), found);
  read_waits(result, troubled, found);
  read_workloads(result, found);
  // Requests that miss a goal without waiting can only run faster.
  if (found.causes.empty() && !passed()) found.causes.insert("cpu");

  Bench bench(*this, replay);
  const auto falls_short = [&](double share) {
    return !ranked.empty() && (!passed() || (troubled && ranked.front().effect.left_share() > 1 - share));
  };
  ranked = bench.rank(remedies_for(found));
  if (falls_short(kMostShare)) {
    found.drastic = true;
    ranked = bench.rank(remedies_for(found));
  }
  if (falls_short(kEnoughShare)) {
    // Two changes must do clearly better than one.
    Standing to_beat(ranked.front());
    to_beat.percent_left -= kPairGainPercent;
    const std::vector<Trial> pairs = bench.rank(pairs_of(ranked));
    if (!pairs.empty() && standing(pairs.front()) <= to_beat) ranked.insert(ranked.begin(), pairs.front());
  }
  replays = bench.replays();
}

bool Advice::passed() const {
  return !baseline.contains("goals") || meets_goals(baseline) ||
         std::ranges::any_of(
             ranked, [](const Trial& trial) { return trial.effect.recommended() && meets_goals(trial.run); });
}

}  // namespace ampflow::planning
