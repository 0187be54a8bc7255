#include "replay/planning/runs_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "replay/planning/effect.h"
#include "replay/planning/what_if.h"
#include "replay/report/wording.h"

namespace ampflow::planning {
namespace {

using Row = std::vector<std::string>;

struct Column {
  const char* title;
  const char* pointer;
};

constexpr auto kTimes = std::to_array<Column>({{"mean", "/response_s/mean"},
                                               {"p95", "/response_s/p95"},
                                               {"max", "/response_s/max"},
                                               {"no AWTs", "/awt/saturated_s"},
                                               {"slip", "/session_wait_s/max"},
                                               {"span", "/makespan_s"}});
constexpr const char* kLegend =
    "  mean, p95, max: response times. no AWTs: the worst AMP's time without. slip: how far a session\n"
    "  fell behind the trace. span: from the first arrival to the last response.\n";

std::string value_text(const Json& value) {
  constexpr std::size_t kShownBytes = 40;
  const std::string text = value.is_string() ? value.get<std::string>() : json_line(value);
  return printable(text.size() > kShownBytes ? text.substr(0, kShownBytes) + "..." : text);
}

// What the times do not show.
std::string remark(const Json& run) {
  if (run.contains("refused")) return "refused";
  const Json& result = run.at("result");
  if (result.at("verdict") == "overloaded") return "given up";
  if (const std::int64_t lost = lost_requests(result); lost > 0) return report::grouped(lost) + " lost";
  return result.at("session_wait_s").at("growing") ? "falls behind" : "";
}

// The checks whose figure has no column yet.
std::vector<const Json*> extra_checks(const Json& run) {
  std::vector<const Json*> checks;
  if (!run.contains("goals")) return checks;
  for (const Json& check : run.at("goals").at("checks")) {
    std::string pointer = "/" + check.at("field").get<std::string>();
    std::ranges::replace(pointer, '.', '/');
    if (std::ranges::none_of(kTimes, [&](const Column& column) { return column.pointer == pointer; }))
      checks.push_back(&check);
  }
  return checks;
}

Row heading_of(const Json& run) {
  Row row;
  for (const auto& setting : run.at("settings").items()) row.push_back(printable(setting.key()));
  for (const Column& column : kTimes) row.emplace_back(column.title);
  for (const Json* check : extra_checks(run)) row.push_back(printable(check->at("field").get<std::string>()));
  if (run.contains("goals")) row.emplace_back("goals");
  row.emplace_back();
  return row;
}

Row row_of(const Json& run, std::size_t columns) {
  Row row;
  for (const Json& value : run.at("settings")) row.push_back(value_text(value));
  if (run.contains("result")) {
    for (const Column& column : kTimes)
      row.push_back(report::duration(run.at("result").at(Json::json_pointer(column.pointer))));
    for (const Json* check : extra_checks(run)) {
      const Json& value = check->at("value");
      row.push_back(value.is_null() ? "-" : fmt::format("{:.6g}", value.get<double>()));
    }
    if (run.contains("goals")) row.emplace_back(meets_goals(run) ? "met" : "missed");
  }
  row.resize(columns - 1, "-");
  row.push_back(remark(run));
  return row;
}

// Each distinct reason once, with the first run that gave it.
std::string reasons(const Json& runs) {
  constexpr std::size_t kShown = 5;
  std::vector<std::string> seen;
  std::string text;
  for (const Json& run : runs) {
    const bool refused = run.contains("refused");
    if (!refused && (!run.contains("goals") || run.at("goals").at("obstacles").empty())) continue;
    const std::string reason = refused ? run.at("refused") : run.at("goals").at("obstacles").at(0);
    const std::string kind =
        refused ? reason.substr(0, reason.find('\n')) : remark(run).substr(remark(run).find(' ') + 1);
    if (seen.size() == kShown || std::ranges::count(seen, kind) > 0) continue;
    seen.push_back(kind);
    Row settings;
    for (const auto& [key, value] : run.at("settings").items())
      settings.push_back(printable(key) + "=" + value_text(value));
    text += fmt::format("\n{} {}: {}\n", fmt::join(settings, ", "), refused ? "is refused" : "meets no goal",
                        reason);
  }
  return text;
}

}  // namespace

std::string runs_text(const Json& runs) {
  const auto replayed = std::ranges::find_if(runs, [](const Json& run) { return run.contains("result"); });
  std::vector<Row> rows = {heading_of(replayed == runs.end() ? runs.at(0) : *replayed)};
  for (const Json& run : runs) rows.push_back(row_of(run, rows.front().size()));
  return report::table(rows, 0) + kLegend + reasons(runs);
}

}  // namespace ampflow::planning
