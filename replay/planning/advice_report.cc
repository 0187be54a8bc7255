#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.h"
#include "replay/planning/advice.h"
#include "replay/planning/goals.h"
#include "replay/report/wording.h"

namespace ampflow::planning {
namespace {

using report::duration;
using report::wrapped;

constexpr std::string_view kIndent = "     ";

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * std::abs(share)); }

std::string moved_wait(const Effect& effect) {
  return fmt::format(
      "waits for AWTs and locks go from {} to {}, and waits in the delay queue and in sessions from {} to {}",
      duration(effect.before.inside_s), duration(effect.after.inside_s), duration(effect.before.outside_s),
      duration(effect.after.outside_s));
}

std::string outcome(const Trial& trial, bool troubled) {
  const Effect& effect = trial.effect;
  switch (effect.kind) {
    case Effect::kRestores:
      return effect.restored_requests <= 0
                 ? "lets the system keep up"
                 : "saves " + report::counted(effect.restored_requests, "lost request");
    case Effect::kHelps:
      return fmt::format("removes {} of the {}", percent(effect.removed_share),
                         troubled ? "waiting" : "requests' time");
    case Effect::kProtects:
      return fmt::format("protects {}, though the waiting in all stays much the same",
                         effect.gainers.front().name);
    case Effect::kMeetsGoals:
      return "meets the goals, though it removes little or none of the waiting";
    case Effect::kMovesTheWait:
      return "only moves the wait";
    case Effect::kNone:
      return trial.run.at("result").at("verdict") == "overloaded" ? "still cannot keep up"
                                                                  : "makes little difference";
    case Effect::kHarms:
      return "makes it worse, by " + duration(effect.after.turnaround_s - effect.before.turnaround_s) +
             " in all";
    case Effect::kLosesRequests:
      return "leaves requests unanswered";
  }
  return "";
}

// The diagnosis's own words for when AWTs ran out and who held them, and then what there is to win.
std::string finding(const Advice& advice) {
  const Json& result = advice.baseline.at("result");
  const Json& sentences = advice.baseline.at("diagnosis").at("sentences");
  std::string text = sentences.at(0).get<std::string>() + " " + sentences.at(1).get<std::string>();
  const TimeSpent time(result);
  if (!advice.troubled || result.at("verdict") == "overloaded" || time.turnaround_s == 0) return text;
  return fmt::format("{} In all, requests waited {}, or {} of their time.", text,
                     duration(time.removable_s()), percent(time.removable_s() / time.turnaround_s));
}

std::string conclusion(const Advice& advice) {
  if (!advice.ranked.empty() && advice.ranked.front().effect.recommended()) {
    const Trial& best = advice.ranked.front();
    return fmt::format("{}: that {}.{}", best.level.title, outcome(best, advice.troubled),
                       advice.passed() ? "" : " But nothing that was replayed meets the goals.");
  }
  if (!advice.troubled && advice.passed()) return "Nothing is wrong, so nothing needs to change.";
  if (advice.replays == 0) return "No setting of the system fits this, so there is no advice.";
  return fmt::format("Nothing helps, of the {} that {} replayed.", report::counted(advice.replays, "change"),
                     advice.replays == 1 ? "was" : "were");
}

std::string workloads_text(const std::vector<Effect::Workload>& workloads) {
  constexpr std::size_t kShown = 3;
  std::vector<std::string> parts;
  for (const Effect::Workload& workload : report::first_few(workloads, kShown)) {
    parts.push_back(fmt::format("{} {:+.0f}% (p95 {} to {})", workload.name, 100 * workload.change(),
                                duration(workload.before.p95_s), duration(workload.after.p95_s)));
  }
  if (workloads.size() > kShown) parts.push_back(fmt::format("and {} more", workloads.size() - kShown));
  return parts.empty() ? "no workload" : fmt::to_string(fmt::join(parts, ", "));
}

std::string indented(const std::string& text) {
  return std::string(kIndent) + wrapped(printable(text), kIndent);
}

std::string trial_text(const Trial& trial, const std::string& bullet, bool troubled) {
  constexpr double kMovedShare = 0.1;
  const Effect& effect = trial.effect;
  std::string text =
      fmt::format("{:>4} {}{}{}\n", bullet,
                  wrapped(printable(trial.level.title + ": " + outcome(trial, troubled)), kIndent), kIndent,
                  set_flags(trial.level.what_if));
  const bool moves =
      effect.after.outside_s - effect.before.outside_s > kMovedShare * effect.before.waiting_s();
  if (moves && effect.after.inside_s < effect.before.inside_s)
    text += indented("Moved: " + moved_wait(effect));
  if (!effect.recommended()) return text;
  // A run that lost requests has no times for them to compare with.
  if (effect.kind != Effect::kRestores) {
    text += indented("Gains: " + workloads_text(effect.gainers));
    text += indented("Pays:  " + workloads_text(effect.payers));
  }
  if (!trial.cost.empty()) text += indented("Cost:  " + trial.cost);
  if (trial.run.contains("goals")) text += indented(meets_goals(trial.run) ? "Goals: met" : "Goals: not met");
  return text;
}

Json time_json(const TimeSpent& time) {
  return {{"turnaround", time.turnaround_s},
          {"waiting", time.waiting_s()},
          {"awt", time.awt_s},
          {"lock", time.lock_s},
          {"delay", time.delay_s}};
}

Json workloads_json(const std::vector<Effect::Workload>& workloads) {
  Json list = Json::array();
  for (const Effect::Workload& workload : workloads)
    list.push_back({{"workload", workload.name}, {"turnaround_change", workload.change()}});
  return list;
}

Json trial_json(const Trial& trial, bool troubled) {
  const Effect& effect = trial.effect;
  Json json = {{"title", trial.level.title},
               {"kind", trial.kind},
               {"set", trial.level.what_if},
               {"flags", set_flags(trial.level.what_if)},
               {"effect", effect.name()},
               {"outcome", outcome(trial, troubled)},
               {"removed_share", effect.removed_share},
               {"total_s", time_json(effect.after)},
               {"gains", workloads_json(effect.gainers)},
               {"pays", workloads_json(effect.payers)},
               {"cost", trial.cost}};
  json.update(trial.run);
  return json;
}

}  // namespace

Json Advice::json() const {
  Json json = {{"finding", finding(*this)}, {"conclusion", conclusion(*this)},
               {"baseline", baseline},      {"replays", replays},
               {"remedies", Json::array()}, {"not_recommended", Json::array()}};
  json["baseline"]["total_s"] = time_json(TimeSpent(baseline.at("result")));
  for (const Trial& trial : ranked)
    json[trial.effect.recommended() ? "remedies" : "not_recommended"].push_back(trial_json(trial, troubled));
  return json;
}

std::string Advice::text() const {
  std::string recommended;
  std::string others;
  int place = 0;
  for (const Trial& trial : ranked) {
    if (trial.effect.recommended()) {
      recommended += trial_text(trial, fmt::format("{}.", ++place), troubled);
    } else if (troubled) {
      others += trial_text(trial, "-", troubled);
    }
  }
  std::string text = wrapped(finding(*this)) + "\n" + wrapped(printable(conclusion(*this)));
  if (baseline.contains("goals")) text += "\nAs it is\n" + goals_text(baseline.at("goals"));
  if (!recommended.empty())
    text += "\nRemedies, by measured effect. A workload's figure is its time from arrival to answer.\n" +
            recommended;
  if (!others.empty()) text += "\nReplayed, and not recommended\n" + others;
  return text;
}

}  // namespace ampflow::planning
