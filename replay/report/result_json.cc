#include "replay/report/result_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "replay/report/conditions.h"
#include "replay/report/summary.h"
#include "replay/report/verdict.h"

namespace ampflow::report {
namespace {

using analysis::Replayed;

// Raised only with a migration for stored summaries.
constexpr int kFormatVersion = 1;
// Raised when a change to the model moves results, so that `compare` does not take that for a regression.
constexpr int kModelVersion = 1;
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

Json session_wait_json(const analysis::WorkloadScore& score) {
  return {{"mean", mean_s(score.session_wait_ns, score.response.count())},
          {"max", to_seconds(score.session_wait_max_ns)}};
}

Json workloads_json(const Replayed& replayed) {
  Json workloads = Json::object();
  for (std::size_t index = 0; index < replayed.score.workloads.size(); ++index) {
    const analysis::WorkloadScore& workload = replayed.score.workloads[index];
    workloads[replayed.names.workloads[index]] = {{"requests", workload.response.count()},
                                                  {"response_s", response_json(workload.response)},
                                                  {"mean_wait_s", waits_json(workload)},
                                                  {"session_wait_s", session_wait_json(workload)},
                                                  {"turnaround_s", to_seconds(workload.turnaround_ns)},
                                                  {"cpu_s", to_seconds(workload.cpu_ns)},
                                                  {"awt_held_s", to_seconds(workload.held_ns)}};
  }
  return workloads;
}

// Null for never.
Json stamp_json(std::int64_t origin_day, Nanos at_ns) {
  return at_ns == kNever ? Json() : Json(WallClock(origin_day, at_ns).to_second());
}

Json saturation_json(const Replayed& replayed) {
  const analysis::Score& score = replayed.score;
  Json episodes = Json::array();
  for (const analysis::Episode& episode : score.saturation.episodes)
    episodes.push_back(episode_json(episode, replayed.origin_day));
  const std::vector<int> amps = score.saturated_amps();
  Json worst = Json::array();
  for (const int amp : first_few(amps, kWorstAmpsListed)) {
    worst.push_back({{"amp", amp}, {"saturated_s", to_seconds(score.amps[amp].saturated_ns)}});
  }
  return {{"amps", amps.size()},
          {"worst_amps", worst},
          {"episode_count", score.saturation.episode_count},
          {"episodes", episodes}};
}

Json nodes_json(const Replayed& replayed) {
  const NodePeaks peaks(replayed.system, replayed.score);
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

Json outages_json(const Replayed& replayed) {
  const Outcome& outcome = replayed.score.outcome;
  const auto stamp = [&](Nanos at_ns) { return stamp_json(replayed.origin_day, at_ns); };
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

Json table_moves_json(const Replayed& replayed) {
  Json moves = Json::object();
  for (const RequestResult& move : replayed.score.table_moves)
    moves[replayed.names.tables[move.moved_table]] = {{"took_s", to_seconds(move.response_ns())}};
  return moves;
}

}  // namespace

Json input_json(const traces::TraceFacts& input) {
  Json json = {{"requests", input.requests},
               {"rows_skipped", input.rows_skipped},
               {"cpu_s", input.cpu_s},
               {"span_s", to_seconds(input.last_arrival_ns - input.first_arrival_ns)},
               {"notes", input.notes}};
  if (input.log) json["logged_response_s"] = response_json(input.log->responses);
  return json;
}

Json episode_json(const analysis::Episode& episode, std::int64_t origin_day) {
  return {{"from", stamp_json(origin_day, episode.span.from_ns)},
          {"to", stamp_json(origin_day, episode.span.to_ns)},
          {"amps", episode.amps},
          {"worst_amp", episode.worst_amp},
          {"saturated_s", to_seconds(episode.saturated_ns)},
          {"flow_control", episode.flow_control_ns > 0}};
}

Json result_json(const Replayed& replayed) {
  const analysis::Score& score = replayed.score;
  const Outcome& outcome = score.outcome;
  Json session_wait = session_wait_json(score.all);
  session_wait["growing"] = score.slip_is_growing;
  return {{"verdict", verdict_word(score)},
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
          {"session_wait_s", session_wait},
          {"turnaround_s", to_seconds(score.all.turnaround_ns)},
          {"cpu_s", to_seconds(score.all.cpu_ns)},
          {"awt",
           {{"inuse_max", score.inuse_max},
            {"available_min", score.available_min},
            {"queue_max", score.queue_max},
            {"work_type_max", score.work_type_max},
            {"held_s", to_seconds(score.held_ns)},
            {"saturated_s", to_seconds(score.worst_ns(&analysis::AmpScore::saturated_ns))}}},
          {"flow_control",
           {{"count", score.flow_control_entries},
            {"retries", outcome.retries},
            {"time_s", to_seconds(score.worst_ns(&analysis::AmpScore::flow_control_ns))}}},
          {"locks", {{"wait_s", to_seconds(score.all.lock_wait_ns)}, {"deadlocks", outcome.deadlocks}}},
          {"utilities", {{"jobs_max", outcome.load_jobs_max}, {"awts_max", outcome.load_awts_max}}},
          {"saturation", saturation_json(replayed)},
          {"nodes", nodes_json(replayed)},
          {"outages", outages_json(replayed)},
          {"table_moves", table_moves_json(replayed)},
          {"workloads", workloads_json(replayed)},
          {"digest", fmt::format("{:016x}", score.digest)}};
}

Json blank_result(const Settings& settings, const TraceNames& names) {
  Replayed blank{names, System(settings, names)};
  blank.score = analysis::Scorecard(blank.system, names).finish({});
  return result_json(blank);
}

Json assumptions_json(const traces::TraceFacts& input, const analysis::Window& window) {
  Json json = {{"model", kModelVersion},
               {"from", stamp_json(input.origin_day, window.from_ns > 0 ? window.from_ns : kNever)},
               {"to", stamp_json(input.origin_day, window.to_ns)}};
  json.update(Json(input.assumptions));
  return json;
}

void add_phases(const engine::Phases& phases, Json& json) {
  json["phases_s"]["reading"] = phases.reading_s;
  json["phases_s"]["coordinator"] = phases.coordinator_s;
  json["phases_s"]["nodes"] = phases.nodes_s;
  json["rounds"] = phases.rounds;
  json["serial_share"] = phases.serial_share();
  json["critical_path_s"] = phases.critical_path_s();
  for (std::size_t index = 0; index < phases.projected_nodes_s.size(); ++index)
    json["projected_replay_s"][fmt::to_string(engine::Phases::kProjectedCores[index])] =
        phases.serial_s() + phases.projected_nodes_s[index];
}

Json summary_json(const Summary& summary) {
  const auto& system = summary.settings.system;
  const HostRun& run = summary.run;
  Json json = {{"format_version", kFormatVersion},
               {"input", input_json(summary.input)},
               {"system",
                {{"nodes", summary.settings.nodes()},
                 {"amps", summary.settings.amps()},
                 {"cores", summary.settings.cores()},
                 {"amps_per_node", system.amps_per_node},
                 {"cores_per_node", system.cores_per_node},
                 {"awts", summary.settings.awt.total},
                 {"what_if", summary.what_ifs}}},
               {"assumptions", assumptions_json(summary.input, summary.replayed.window)},
               {"result", result_json(summary.replayed)},
               {"diagnosis", diagnosis_json(summary.replayed)},
               {"run",
                {{"wall_s", run.wall_s},
                 {"threads", summary.replayed.threads_used},
                 {"simd", run.simd},
                 {"amp_tasks_per_s", static_cast<double>(summary.score.amp_tasks) / run.wall_s},
                 {"peak_rss_mb", run.peak_rss_mb}}}};
  const engine::Phases& phases = summary.replayed.phases;
  json["run"]["phases_s"]["input"] = run.input_s;
  add_phases(phases, json["run"]);
  json["run"]["phases_s"]["other"] = run.wall_s - run.input_s - phases.serial_s() - phases.nodes_s;
  if (summary.at_two_awts == nullptr) return json;
  const Json doubled = result_json(*summary.at_two_awts);
  for (const char* key : {"verdict", "response_s", "awt", "flow_control"})
    json["at_two_awts"][key] = doubled[key];
  return json;
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace ampflow::report
