#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "replay/report/conditions.h"
#include "replay/report/summary.h"

namespace ampflow::report {
namespace {

using Json = nlohmann::ordered_json;

// Raised only with a migration for stored summaries.
constexpr int kFormatVersion = 1;
constexpr std::size_t kWorstAmpsListed = 20;

Json response_json(const auto& times) {
  return {{"mean", times.mean_s()},
          {"p50", times.percentile_s(50)},
          {"p95", times.percentile_s(95)},
          {"p99", times.percentile_s(99)},
          {"max", times.max_s()}};
}

double mean_s(WideNanos sum_ns, std::uint64_t count) {
  return count == 0 ? 0 : to_seconds(sum_ns) / static_cast<double>(count);
}

Json waits_json(const analysis::WorkloadScore& score) {
  const std::uint64_t count = score.response.count();
  return {{"parse", mean_s(score.parse_ns, count)},
          {"delay", mean_s(score.delay_ns, count)},
          {"awt", mean_s(score.awt_wait_ns, count)},
          {"flow_control", mean_s(score.flow_control_wait_ns, count)},
          {"lock", mean_s(score.lock_wait_ns, count)},
          {"outage", mean_s(score.outage_wait_ns, count)}};
}

Json input_json(const traces::TraceFacts& input) {
  Json json = {{"requests", input.requests},
               {"rows_skipped", input.rows_skipped},
               {"cpu_s", input.cpu_s},
               {"span_s", to_seconds(input.last_arrival_ns - input.first_arrival_ns)},
               {"notes", input.notes}};
  if (input.log) json["logged_response_s"] = response_json(input.log->responses);
  return json;
}

Json saturation_json(const Summary& summary) {
  const analysis::Score& score = summary.score;
  const auto stamp = [&](Nanos at_ns) { return WallClock(summary.input.origin_day, at_ns).to_second(); };
  Json episodes = Json::array();
  for (const analysis::Episode& episode : score.episodes) {
    episodes.push_back({{"from", stamp(episode.span.from_ns)},
                        {"to", stamp(episode.span.to_ns)},
                        {"amps", episode.amps},
                        {"worst_amp", episode.worst_amp},
                        {"saturated_s", to_seconds(episode.saturated_ns)},
                        {"flow_control", episode.flow_control}});
  }
  const std::vector<int> amps = score.saturated_amps();
  Json worst = Json::array();
  for (const int amp : std::span(amps).first(std::min(amps.size(), kWorstAmpsListed))) {
    worst.push_back({{"amp", amp}, {"saturated_s", to_seconds(score.amps[amp].saturated_ns)}});
  }
  return {{"amps", amps.size()},
          {"worst_amps", worst},
          {"episode_count", score.episode_count},
          {"episodes", episodes}};
}

Json nodes_json(const Summary& summary) {
  const NodePeaks peaks(summary);
  Json json = {{"cpu_busy_max", peaks.busy[kCpu]},
               {"disk_mb_per_s_max", peaks.mb_per_s[kDisk]},
               {"bynet_mb_per_s_max", peaks.mb_per_s[kBynet]}};
  if (const auto& memory = peaks.memory) {
    json["memory"] = {{"free_min_mb", memory->free_mb},
                      {"node", memory->node},
                      {"nodes_under_100_mb", memory->nodes_low},
                      {"nodes_under_40_mb", memory->nodes_critical}};
  }
  return json;
}

Json outages_json(const Summary& summary) {
  const Outcome& outcome = summary.score.outcome;
  const auto stamp = [&](Nanos at_ns) {
    return at_ns == kNever ? Json() : Json(WallClock(summary.input.origin_day, at_ns).to_second());
  };
  Json stops = Json::array();
  for (const Stop& stop : outcome.stops) {
    stops.push_back({{"cause", stop.cause == Stop::Cause::kRestart ? "restart" : "cluster_down"},
                     {"from", stamp(stop.from_ns)},
                     {"to", stamp(stop.until_ns)},
                     {"interrupted", stop.interrupted}});
  }
  Json catch_ups = Json::array();
  for (const CatchUp& one : outcome.catch_ups) {
    catch_ups.push_back(
        {{"amp", one.amp}, {"from", stamp(one.from_ns)}, {"took_s", to_seconds(one.until_ns - one.from_ns)}});
  }
  return {{"stopped_s", to_seconds(stopped_ns(outcome))}, {"stops", stops}, {"catch_ups", catch_ups}};
}

Json table_moves_json(const Summary& summary) {
  Json moves = Json::object();
  for (const RequestResult& move : summary.score.table_moves)
    moves[summary.names.tables[move.moved_table]] = {{"took_s", to_seconds(move.response_ns())}};
  return moves;
}

Json result_json(const Summary& summary) {
  const analysis::Score& score = summary.score;
  const auto worst_amp_s = [&](Nanos analysis::AmpScore::* time) {
    return to_seconds(std::ranges::max(score.amps, {}, time).*time);
  };
  Json workloads = Json::object();
  for (std::size_t index = 0; index < score.workloads.size(); ++index) {
    const analysis::WorkloadScore& workload = score.workloads[index];
    workloads[summary.names.workloads[index]] = {{"requests", workload.response.count()},
                                                 {"response_s", response_json(workload.response)},
                                                 {"mean_wait_s", waits_json(workload)}};
  }
  const Outcome& outcome = score.outcome;
  const char* verdict = score.episode_count > 0 ? "saturated" : "clear";
  if (score.failed > 0) verdict = "stopped";
  return {{"verdict", outcome.overloaded ? "overloaded" : verdict},
          {"requests",
           {{"arrived", outcome.arrived},
            {"completed", score.completed()},
            {"rejected", score.rejected},
            {"failed", score.failed},
            {"unfinished", score.unfinished()}}},
          {"amp_tasks", score.amp_tasks},
          {"makespan_s", to_seconds(outcome.end_ns - outcome.first_arrival_ns)},
          {"response_s", response_json(score.all.response)},
          {"mean_wait_s", waits_json(score.all)},
          {"session_wait_s",
           {{"mean", mean_s(score.session_wait_ns, score.completed())},
            {"max", to_seconds(score.session_wait_max_ns)}}},
          {"awt",
           {{"inuse_max", score.inuse_max},
            {"available_min", score.available_min},
            {"queue_max", score.queue_max},
            {"work_type_max", score.work_type_max},
            {"held_s", to_seconds(score.held_ns)},
            {"saturated_s", worst_amp_s(&analysis::AmpScore::saturated_ns)}}},
          {"flow_control",
           {{"count", score.flow_control_entries},
            {"retries", outcome.retries},
            {"time_s", worst_amp_s(&analysis::AmpScore::flow_control_ns)}}},
          {"locks", {{"wait_s", to_seconds(score.all.lock_wait_ns)}, {"deadlocks", outcome.deadlocks}}},
          {"utilities", {{"jobs_max", outcome.load_jobs_max}, {"awts_max", outcome.load_awts_max}}},
          {"saturation", saturation_json(summary)},
          {"nodes", nodes_json(summary)},
          {"outages", outages_json(summary)},
          {"table_moves", table_moves_json(summary)},
          {"workloads", workloads},
          {"digest", fmt::format("{:016x}", score.digest)}};
}

}  // namespace

std::string summary_json(const Summary& summary) {
  const auto& system = summary.settings.system;
  const HostRun& run = summary.run;
  const Json json = {{"format_version", kFormatVersion},
                     {"input", input_json(summary.input)},
                     {"system",
                      {{"nodes", summary.settings.nodes()},
                       {"amps", summary.settings.amps()},
                       {"cores", summary.settings.cores()},
                       {"amps_per_node", system.amps_per_node},
                       {"cores_per_node", system.cores_per_node},
                       {"awts", summary.settings.awt.total},
                       {"what_if", summary.what_ifs}}},
                     {"result", result_json(summary)},
                     {"run",
                      {{"wall_s", run.wall_s},
                       {"threads", run.threads},
                       {"simd", run.simd},
                       {"amp_tasks_per_s", static_cast<double>(summary.score.amp_tasks) / run.wall_s},
                       {"peak_rss_mb", run.peak_rss_mb}}}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace ampflow::report
