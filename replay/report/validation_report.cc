#include "replay/report/validation_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "replay/report/wording.h"

namespace ampflow::report {
namespace {

using analysis::ComparedPeriod;
using analysis::ComparedWorkload;
using analysis::Pair;
using analysis::TrustCheck;
using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t kRowsMax = 24;

constexpr auto kMarks = std::to_array<std::string_view>({"ok   ", "doubt", "fault"});
constexpr auto kConclusions = std::to_array<std::string_view>({
    "What-ifs from this log can be trusted: it holds the work, and its replay agrees with measurements "
    "that it was not made from. How far more nodes speed a request up is still the model's rule, which no "
    "log can check.",
    "Take what-ifs from this log as a rough guide only. Replaying as logged is not enough, since the "
    "trace is made to; the doubts above remain.",
    "Do not trust what-ifs from this log until the faults above are mended.",
});

template <class Names>
std::string_view word_for(analysis::Trust trust, const Names& names) {
  return names[static_cast<std::size_t>(trust)];
}

std::string error_text(const Pair& pair) { return fmt::format("{:+}%", std::lround(100 * pair.error())); }

// A row for all requests, and one for each of the main workloads if there are several.
template <class CellsOf>
std::string by_workload(const analysis::LogComparison& comparison, std::vector<std::string> titles,
                        CellsOf cells_of) {
  Rows rows = {std::move(titles)};
  const auto add = [&](const std::string& name, const ComparedWorkload& workload) {
    std::vector<std::string>& row = rows.emplace_back(cells_of(workload));
    row.insert(row.begin(), name);
  };
  add("all", comparison.all);
  const std::size_t count = comparison.workloads.size();
  for (std::size_t index = 0; count > 1 && index < std::min(count, kRowsMax); ++index)
    add(printable(comparison.workloads[index].name), comparison.workloads[index]);
  return table(rows) +
         (count > kRowsMax ? fmt::format("  and {} more, which --json lists\n", count - kRowsMax) : "");
}

std::string responses_text(const analysis::LogComparison& comparison) {
  const auto cells_of = [](const ComparedWorkload& workload) {
    std::vector<std::string> cells = {grouped(static_cast<std::uint64_t>(workload.requests.logged))};
    for (const Pair& pair : {workload.mean_s, workload.p95_s})
      cells.insert(cells.end(), {duration(pair.logged), duration(pair.predicted), error_text(pair)});
    return cells;
  };
  return "Response times\n" + by_workload(comparison,
                                          {"workload", "requests", "mean: logged", "predicted", "error",
                                           "p95: logged", "predicted", "error"},
                                          cells_of);
}

std::string awt_time_text(const analysis::LogComparison& comparison) {
  if (comparison.all.awt_s.logged == 0) return "";
  const auto cells_of = [](const ComparedWorkload& workload) -> std::vector<std::string> {
    if (workload.awt_s.logged == 0) return {"-", "-", "-"};
    return {duration(workload.awt_s.logged), duration(workload.awt_s.predicted), error_text(workload.awt_s)};
  };
  return "\nReqAWTTime of a request\n" +
         by_workload(comparison, {"workload", "mean: logged", "predicted", "error"}, cells_of);
}

std::string periods_text(std::vector<ComparedPeriod> periods, std::int64_t origin_day) {
  if (periods.empty()) return "";
  std::string title = "\nResUsageSAWT, on the worst AMP";
  if (periods.size() > kRowsMax) {
    title += fmt::format(", in the {} busiest of {} periods", kRowsMax, periods.size());
    std::ranges::stable_sort(periods, std::greater(), [](const ComparedPeriod& period) {
      return std::max(period.inuse_max.logged, period.inuse_max.predicted);
    });
    periods.resize(kRowsMax);
    std::ranges::sort(periods, {}, &ComparedPeriod::end_ns);
  }
  Rows rows = {{"period ending", "InuseMax: logged", "predicted", "flow control: logged", "predicted"}};
  const auto time_in = [](double seconds) { return seconds > 0 ? duration(seconds) : "none"; };
  for (const ComparedPeriod& period : periods) {
    rows.push_back({WallClock(origin_day, period.end_ns).to_second(), fmt::to_string(period.inuse_max.logged),
                    fmt::to_string(period.inuse_max.predicted), time_in(period.flow_control_s.logged),
                    time_in(period.flow_control_s.predicted)});
  }
  return title + "\n" + table(rows);
}

Json pair_json(const Pair& pair) {
  return {{"logged", pair.logged}, {"predicted", pair.predicted}, {"error", pair.error()}};
}

Json workload_json(const ComparedWorkload& workload) {
  return {{"requests", pair_json(workload.requests)},
          {"response_s",
           {{"mean", pair_json(workload.mean_s)},
            {"p50", pair_json(workload.p50_s)},
            {"p95", pair_json(workload.p95_s)},
            {"max", pair_json(workload.max_s)}}},
          {"req_awt_time_s", workload.awt_s.logged > 0 ? pair_json(workload.awt_s) : Json()}};
}

}  // namespace

std::string validation_text(const Validation& validation) {
  std::string text = responses_text(validation.comparison) + awt_time_text(validation.comparison) +
                     periods_text(validation.comparison.periods, validation.facts.origin_day);
  if (!validation.facts.notes.empty()) text += "\nNotes\n" + bulleted(validation.facts.notes);
  text += "\nChecks\n";
  for (const TrustCheck& check : validation.verdict.checks) {
    const std::string remedy = check.remedy.empty() ? "" : " To mend: " + check.remedy + ".";
    text +=
        wrapped(fmt::format("  {}  {}{}", word_for(check.trust, kMarks), check.finding, remedy), "         ");
  }
  return text + "\n" + wrapped(fmt::format("Verdict: {}", word_for(validation.verdict.trust, kConclusions)));
}

Json validation_json(const Validation& validation) {
  const auto& [facts, comparison, verdict] = validation;
  Json json = {{"format_version", 1},
               {"input", input_json(facts)},
               {"verdict", word_for(verdict.trust, analysis::kTrustNames)},
               {"conclusion", word_for(verdict.trust, kConclusions)}};
  for (const TrustCheck& check : verdict.checks) {
    json["checks"][std::string(check.name)] = {{"allows", word_for(check.trust, analysis::kTrustNames)},
                                               {"finding", check.finding},
                                               {"remedy", check.remedy}};
  }
  json.update(workload_json(comparison.all));
  json["workloads"] = Json::object();
  for (const ComparedWorkload& workload : comparison.workloads)
    json["workloads"][workload.name] = workload_json(workload);
  json["periods"] = Json::array();
  for (const ComparedPeriod& period : comparison.periods) {
    json["periods"].push_back({{"end", WallClock(facts.origin_day, period.end_ns).to_second()},
                               {"inuse_max", pair_json(period.inuse_max)},
                               {"flow_control_count", pair_json(period.flow_control_count)},
                               {"flow_control_s", pair_json(period.flow_control_s)}});
  }
  return json;
}

}  // namespace ampflow::report
