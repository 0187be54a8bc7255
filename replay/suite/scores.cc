#include "replay/suite/scores.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "replay/report/result_json.h"
#include "replay/report/wording.h"

namespace ampflow::suite {
namespace {

using report::counted;
using report::Json;

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return printable(trimmed(line.substr(line.find(':') + 1)));
  }
  return "unknown processor";
}

double median_noise(std::vector<Timing> timings) {
  std::ranges::sort(timings, {}, &Timing::noise);
  return timings[timings.size() / 2].noise();
}

double speedup(const Timing& timing, std::span<const Timing> timings) {
  return timing.tasks_per_s() / std::ranges::find(timings, timing.shape, &Timing::shape)->tasks_per_s();
}

// On one thread.
std::string phases_table(std::span<const Timing> timings) {
  std::vector<std::vector<std::string>> rows = {
      {"shape", "reading", "coordinator", "nodes", "critical path"}};
  for (const int cores : engine::Phases::kProjectedCores) rows[0].push_back(fmt::format("{} cores", cores));
  for (const Timing& timing : timings) {
    if (timing.threads > 1) continue;
    const engine::Phases& phases = timing.median().run.phases;
    const double whole_s = phases.serial_s() + phases.nodes_s;
    std::vector<std::string>& row = rows.emplace_back(1, std::string(timing.shape));
    for (const double part_s :
         {phases.reading_s, phases.coordinator_s, phases.nodes_s, phases.critical_path_s()})
      row.push_back(report::percent(part_s / whole_s));
    for (const double nodes_s : phases.projected_nodes_s)
      row.push_back(fmt::format("{:.1f}x", whole_s / (phases.serial_s() + nodes_s)));
  }
  return report::table(rows);
}

Json case_json(const Timing& timing) {
  const engine::Phases& phases = timing.median().run.phases;
  Json json = {{"shape", timing.shape},
               {"threads", timing.threads},
               {"threads_used", timing.median().run.threads_used},
               {"amp_tasks", timing.median().amp_tasks},
               {"amp_tasks_per_s", timing.tasks_per_s()},
               {"noise", timing.noise()}};
  for (const Lap& lap : timing.laps) json["wall_s"].push_back(lap.wall_s);
  report::add_phases(phases, json);
  return json;
}

}  // namespace

std::string Scores::text() const {
  std::vector<std::vector<std::string>> rows = {
      {"shape", "threads", "used", "million AMP tasks/s", "speed-up", "noise"}};
  for (const Timing& timing : timings) {
    rows.push_back({std::string(timing.shape), fmt::to_string(timing.threads),
                    fmt::to_string(timing.median().run.threads_used),
                    fmt::format("{:.1f}", timing.tasks_per_s() / 1e6),
                    fmt::format("{:.2f}", speedup(timing, timings)), report::percent(timing.noise())});
  }
  return fmt::format(
      "Score  {:.1f} million AMP tasks a second; {:.1f} on one thread\n"
      "Noise  {}, over {} of each case\n"
      "Host   {}, {}, {}, SIMD {}\n"
      "Suite  version {}, ampflow {}\n\n{}\n"
      "Shares of one thread's time. The critical path and the speed-ups are projections.\n\n{}",
      score(timings, timings.back().threads) / 1e6, score(timings, 1) / 1e6,
      report::percent(median_noise(timings)), counted(timings.front().laps.size(), "run"), processor_name(),
      counted(topology.domains().size(), "NUMA node"), counted(topology.cores(), "core"), simd, kVersion,
      release, report::table(rows), phases_table(timings));
}

std::string Scores::json() const {
  Json cases = Json::array();
  for (const Timing& timing : timings) cases.push_back(case_json(timing));
  return report::json_text({{"suite_version", kVersion},
                            {"ampflow", release},
                            {"host",
                             {{"processor", processor_name()},
                              {"numa_nodes", topology.domains().size()},
                              {"cores", topology.cores()},
                              {"simd", simd}}},
                            {"score", score(timings, timings.back().threads)},
                            {"one_thread_score", score(timings, 1)},
                            {"noise", median_noise(timings)},
                            {"cases", cases}});
}

}  // namespace ampflow::suite
