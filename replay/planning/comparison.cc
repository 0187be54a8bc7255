#include "replay/planning/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/input_error.h"
#include "core/text.h"
#include "replay/planning/json.h"
#include "replay/report/result_json.h"
#include "replay/report/wording.h"

namespace ampflow::planning {
namespace {

constexpr double kResponseFloorS = 0.005;
constexpr double kCpuFloorS = 0.001;
constexpr double kSystemFloorS = 1;

using Workload = StoredSummary::Workload;

void refuse_other_assumptions(const StoredSummary& before, const StoredSummary& after) {
  for (const auto& [name, value] : before.assumptions) {
    const auto other = after.assumptions.find(name);
    if (other == after.assumptions.end() || other->second == value) continue;
    const auto shown = [](std::string text) {
      std::erase(text, '"');
      return text == "null" ? "not set" : excerpt(text);
    };
    throw InputError({.what = "these results were made under different assumptions, so a difference between "
                              "them would mean nothing",
                      .found = fmt::format("{} is {} in {}, and {} in {}", printable(name), shown(value),
                                           before.file, shown(other->second), after.file),
                      .fix = "replay both with the same release and the same choice there"});
  }
}

void add_workload(const Workload* before, const Workload* after, std::vector<Measure>& measures) {
  const std::string& name = (after != nullptr ? after : before)->name;
  Measure& p95 = measures.emplace_back(Measure{"p95_s", "p95 response", name, {}, {}, kResponseFloorS});
  if (before != nullptr) p95.before = before->p95_s;
  if (after != nullptr) p95.after = after->p95_s;
  if (before != nullptr && after != nullptr && before->cpu_per_request_s && after->cpu_per_request_s) {
    measures.push_back({"cpu_per_request_s", "CPU per request", name, before->cpu_per_request_s,
                        after->cpu_per_request_s, kCpuFloorS});
  }
}

// The whole run stands in for workloads that cannot be paired. Otherwise it would only add a false alarm when
// their mix changes.
std::vector<Measure> workload_measures(const StoredSummary& before, const StoredSummary& after) {
  std::map<std::string, std::pair<const Workload*, const Workload*>> pairs;
  for (const auto& [key, workload] : before.workloads) pairs[key].first = &workload;
  for (const auto& [key, workload] : after.workloads) pairs[key].second = &workload;
  std::vector<Measure> measures;
  for (const auto& [key, pair] : pairs) add_workload(pair.first, pair.second, measures);

  const bool paired = pairs.size() == before.workloads.size() && pairs.size() == after.workloads.size();
  const bool has_cpu = measures.size() == 2 * pairs.size();
  std::vector<Measure> whole;
  add_workload(&before.all, &after.all, whole);
  for (Measure& measure : whole) {
    measure.workload.clear();
    if (measure.name == "p95_s" ? !paired : !has_cpu) measures.push_back(measure);
  }
  return measures;
}

std::string figure(const Measure& measure, std::optional<double> value) {
  if (!value) return "-";
  return measure.is_time() ? report::duration(*value) : fmt::format("{:.0f}", *value);
}

std::string change(const Measure& measure) {
  if (!measure.before || !measure.after) return measure.after ? "new" : "gone";
  if (*measure.before == *measure.after) return "";
  return *measure.before == 0 ? "from 0"
                              : fmt::format("{:+.1f}%", 100 * (*measure.after / *measure.before - 1));
}

}  // namespace

Comparison::Comparison(const StoredSummary& before, const StoredSummary& after, double tolerance)
    : tolerance_percent(tolerance) {
  refuse_other_assumptions(before, after);
  measures = workload_measures(before, after);
  measures.insert(
      measures.end(),
      {{"saturated_s", "time out of AWTs", "", before.saturated_s, after.saturated_s, kSystemFloorS},
       {"session_wait_max_s", "worst session slip", "", before.slip_max_s, after.slip_max_s, kSystemFloorS},
       {"failed", "failed requests", "", before.failed, after.failed},
       {"rejected", "rejected requests", "", before.rejected, after.rejected}});
  if (before.given_up || after.given_up)
    measures.push_back({"given_up", "replay given up", "", before.given_up, after.given_up});

  const bool recovered = before.given_up && !after.given_up;
  for (Measure& measure : measures) {
    if (recovered || !measure.before || !measure.after) continue;
    measure.regressed =
        *measure.after - *measure.before > std::max(measure.floor, *measure.before * tolerance / 100);
  }
  if (recovered)
    notes.emplace_back("The old replay was given up, so its figures flatter it and set no limit.");
  if (after.given_up) notes.emplace_back("The new replay was given up, so its figures flatter it.");
  for (const StoredSummary* summary : {&before, &after}) {
    if (!summary->records_assumptions)
      notes.push_back(summary->file + " is from an earlier release, whose model and calibration may differ.");
  }
}

bool Comparison::passed() const { return std::ranges::none_of(measures, &Measure::regressed); }

std::string Comparison::text() const {
  std::vector<std::vector<std::string>> rows = {{"workload", "measure", "old", "new", "change", ""}};
  for (const Measure& measure : measures) {
    rows.push_back({measure.workload.empty() ? "(all)" : printable(measure.workload), measure.label,
                    figure(measure, measure.before), figure(measure, measure.after), change(measure),
                    measure.regressed ? "WORSE" : ""});
  }
  std::string text = report::table(rows);
  for (const std::string& note : notes) text += report::wrapped(note);
  const auto worse = std::ranges::count_if(measures, &Measure::regressed);
  if (worse == 0)
    return text +
           fmt::format("Passed: nothing is worse by more than {}%, trifles aside.\n", tolerance_percent);
  return text + fmt::format("FAILED: {} worse by more than {}%.\n",
                            report::counted(worse, "measure") + (worse == 1 ? " is" : " are"),
                            tolerance_percent);
}

std::string Comparison::json() const {
  const auto or_null = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json rows = Json::array();
  for (const Measure& measure : measures) {
    rows.push_back({{"measure", measure.name},
                    {"workload", measure.workload.empty() ? Json() : Json(measure.workload)},
                    {"old", or_null(measure.before)},
                    {"new", or_null(measure.after)},
                    {"regressed", measure.regressed}});
  }
  return report::json_text(
      {{"passed", passed()}, {"tolerance_percent", tolerance_percent}, {"measures", rows}, {"notes", notes}});
}

}  // namespace ampflow::planning
