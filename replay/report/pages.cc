#include "replay/report/pages.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "replay/report/page/assets.h"
#include "replay/report/verdict.h"

namespace ampflow::report {
namespace {

using Column = analysis::Timeline::Column;

// These keep a page small whatever the input.
constexpr std::size_t kWorkloadsShown = 40;
constexpr std::size_t kAssumptionsShown = 200;
constexpr std::size_t kNameBytesShown = 64;

// With every < escaped, nothing in it can end the element that holds it.
std::string script_safe(const Json& data) {
  std::string safe;
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      safe += "\\u003c";
    } else {
      safe += c;
    }
  }
  return safe;
}

std::string page(const Json& data, std::string_view script) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>ampflow</title>
<!-- The charts are drawn with uPlot, under this licence:

{}-->
<style>{}</style>
<body>
<noscript>This page is drawn by a script. The JSON file beside it has its figures.</noscript>
<script id="data" type="application/json">{}</script>
<script>{}</script>
)",
                     assets::kUplotLicence, assets::kStyle, script_safe(data), script);
}

void shorten_names(Json& json) {
  for (const auto& [key, value] : json.items()) {
    if (value.is_structured()) shorten_names(value);
    if (value.is_string() && value.get_ref<std::string&>().size() > kNameBytesShown)
      value = value.get<std::string>().substr(0, kNameBytesShown) + "...";
  }
}

Json without(Json json, std::initializer_list<const char*> keys) {
  for (const char* key : keys) json.erase(key);
  return json;
}

Json series(const analysis::Timeline& timeline, const auto& value_of) {
  Json values = Json::array();
  for (const Column& column : timeline.columns()) values.push_back(value_of(column));
  return values;
}

// Three places are enough to draw, and rounding up keeps the least of them in sight.
double drawn(double share) { return std::min(1.0, std::ceil(share * 1000) / 1000); }

// A character for each cell, column by column: from A for no AWTs in use to Z for all, or ~ if saturated.
std::string cells_text(const analysis::Timeline& timeline, int rows) {
  std::string text;
  for (const Column& column : timeline.columns()) {
    for (const std::uint8_t cell : std::span(column.cells).first(rows))
      text += cell == analysis::Timeline::kSaturatedCell ? '~' : static_cast<char>('A' + (cell + 3) / 4);
  }
  return text;
}

Json timeline_json(const analysis::Replayed& replayed, const analysis::Timeline& timeline) {
  const System& system = replayed.system;
  const auto since_1970_s = [&](Nanos at_ns) {
    return to_seconds(WideNanos{replayed.origin_day} * kDay + at_ns);
  };
  Json episodes = Json::array();
  for (const analysis::Episode& episode : replayed.score.saturation.episodes)
    episodes.push_back({since_1970_s(episode.span.from_ns), since_1970_s(episode.span.to_ns)});
  Json gaps = Json::array();
  for (const analysis::Timeline::Gap& gap : timeline.gaps())
    gaps.push_back({{"at_s", since_1970_s(gap.at_ns)}, {"behind_s", to_seconds(gap.behind_ns)}});
  Json types = Json::object();
  for (int type = 0; type < kWorkTypes; ++type) {
    if (replayed.score.work_type_max[kWorkTypeNumber[type]] > 0)
      types[work_type_name(type)] = series(timeline, [&](const Column& one) { return one.type_max[type]; });
  }
  Json resources = Json::object();
  for (const Resource resource : {kCpu, kDisk, kBynet}) {
    if (resource != kCpu && !system.limited[resource]) continue;
    resources[kResourceNames[resource]] = {
        {"mean", series(timeline, [&](const Column& one) { return drawn(one.mean[resource]); })},
        {"busiest", series(timeline, [&](const Column& one) { return drawn(one.busiest[resource]); })}};
  }
  const AwtRules& awt = system.awt;
  const int rows = (system.amps + timeline.amps_per_row() - 1) / timeline.amps_per_row();
  return {{"start_s", since_1970_s(timeline.start_ns())},
          {"width_s", to_seconds(timeline.width_ns())},
          {"gaps", gaps},
          {"episodes_s", episodes},
          {"limits",
           {{"total", awt.total},
            {"new_work", awt.limit[kWork00]},
            {"ordinary", awt.unassigned + awt.reserve[kWork00] + awt.reserve[kWork01]}}},
          {"inuse", series(timeline, [](const Column& one) { return one.inuse_max; })},
          {"work_types", types},
          {"queue", series(timeline, [](const Column& one) { return one.queue_max; })},
          {"flow_control", series(timeline, [](const Column& one) { return drawn(one.flow_control); })},
          {"resources", resources},
          {"heat",
           {{"amps", system.amps},
            {"amps_per_row", timeline.amps_per_row()},
            {"cells", cells_text(timeline, rows)}}}};
}

}  // namespace

std::string report_page(const Summary& summary, const Json& json, const analysis::Timeline& timeline) {
  const analysis::Replayed& replayed = summary.replayed;
  const Json& result = json.at("result");
  Json workloads = Json::array();
  for (const std::size_t number : replayed.score.heaviest_workloads(kWorkloadsShown)) {
    const std::string& name = replayed.names.workloads[number];
    workloads.emplace_back(result.at("workloads").at(name))["name"] = name;
  }
  Json data = {{"result", without(result, {"workloads", "saturation", "outages", "table_moves"})},
               {"workloads", workloads},
               {"workload_count", replayed.names.workloads.size()},
               {"diagnosis", without(json.at("diagnosis"), {"sentences"})},
               {"episode_count", replayed.score.saturation.episode_count}};
  shorten_names(data);

  const Verdict verdict(replayed);
  std::vector<std::string> remarks = opening_remarks(summary);
  std::ranges::move(closing_remarks(summary), std::back_inserter(remarks));
  std::vector<std::string> assumptions = assumed(summary);
  assumptions.resize(std::min(assumptions.size(), kAssumptionsShown));
  assumptions.emplace_back(
      "Messages, queues, flow control and the sharing of CPU follow ampflow's model. Its page docs/model.md "
      "says which rules Teradata documents and which are assumed.");
  data.update(
      {{"verdict",
        {{"title", verdict.title}, {"when", verdict.when}, {"who", verdict.who}, {"advice", verdict.advice}}},
       {"doubt", doubt(summary)},
       {"heading", heading(summary)},
       {"goals", json.value("goals", Json())},
       {"remarks", remarks},
       {"assumptions", assumptions},
       {"timeline", timeline_json(replayed, timeline)}});
  return page(data, assets::kReportScript);
}

std::string chart_page(const Json& study) {
  Json data = study;
  for (Json& run : data.at("runs")) {
    if (!run.contains("result")) continue;
    Json drawn_fields;
    for (const char* key : {"verdict", "response_s", "makespan_s"}) drawn_fields[key] = run["result"].at(key);
    drawn_fields["awt"]["saturated_s"] = run["result"].at("awt").at("saturated_s");
    run["result"] = drawn_fields;
  }
  return page(data, assets::kStudyScript);
}

}  // namespace ampflow::report
