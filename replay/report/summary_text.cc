#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/limits.h"
#include "core/text.h"
#include "replay/report/conditions.h"
#include "replay/report/summary.h"
#include "replay/report/wording.h"

namespace ampflow::report {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t kEpisodesShown = 5;
constexpr std::size_t kAmpsShown = 3;
constexpr std::size_t kWorkloadsShown = 15;

std::string stamp(const Summary& summary, Nanos at_ns) {
  return WallClock(summary.input.origin_day, at_ns).to_second();
}
std::string span_of(WideNanos ns) { return duration(to_seconds(ns)); }

std::string heading(const Summary& summary) {
  std::vector<std::string> kinds;
  for (const NodeKind& kind : summary.settings.node_kinds()) {
    const std::string cores =
        kind.cores_per_node == limits::kCoresPerNode ? "" : " and " + counted(kind.cores_per_node, "core");
    kinds.push_back(
        fmt::format("{} of {}{}", counted(kind.nodes, "node"), counted(kind.amps_per_node, "AMP"), cores));
  }
  std::string text =
      fmt::format("Input    {}, {} to {}\nSystem   {}: {} with {} AWTs each\n",
                  counted(summary.input.requests, "request"), stamp(summary, summary.input.first_arrival_ns),
                  stamp(summary, summary.input.last_arrival_ns), fmt::join(kinds, ", "),
                  counted(summary.settings.amps(), "AMP"), summary.settings.awt.total);
  if (summary.what_ifs.empty()) return text;
  return text + "What if  " +
         wrapped(printable(fmt::to_string(fmt::join(summary.what_ifs, ", "))), "         ");
}

std::string overload(const Summary& summary) {
  const Outcome& outcome = summary.score.outcome;
  if (!outcome.overloaded) return "";
  return wrapped(fmt::format(
             "HOPELESS OVERLOAD: this system cannot keep up. The replay was given up at {}, with {} of "
             "the {} that had arrived unfinished. The figures below cover only those that ended, so "
             "they flatter it.",
             stamp(summary, outcome.end_ns), grouped(summary.score.unfinished()),
             counted(outcome.arrived, "request"))) +
         "\n";
}

std::string episodes(const Summary& summary) {
  Rows rows = {{"from", "to", "AMPs", "worst AMP", "its time out", "flow control"}};
  for (const analysis::Episode& episode :
       analysis::longest_episodes(summary.score.episodes, kEpisodesShown)) {
    rows.push_back({stamp(summary, episode.span.from_ns), stamp(summary, episode.span.to_ns),
                    grouped(episode.amps), fmt::to_string(episode.worst_amp), span_of(episode.saturated_ns),
                    episode.flow_control ? "yes" : "no"});
  }
  const std::uint64_t more = summary.score.episode_count - (rows.size() - 1);
  return table(rows, 2) + (more > 0 ? fmt::format("  and {}\n", counted(more, "shorter episode")) : "");
}

std::string saturation(const Summary& summary) {
  const analysis::Score& score = summary.score;
  const std::string peak = fmt::format(
      "At most {} of {} were in use on one AMP, and new work held {} of the {} that it may.", score.inuse_max,
      summary.settings.awt.total, score.work_type_max[0], AwtRules(summary.settings).limit[kWork00]);
  const std::vector<int> amps = score.saturated_amps();
  if (amps.empty()) return wrapped((score.outcome.overloaded ? "" : "AWTs never ran out. ") + peak);

  std::vector<std::string> worst;
  for (const int amp : std::span(amps).first(std::min(amps.size(), kAmpsShown))) {
    worst.push_back(fmt::format("{} (node {}) for {}", amp, summary.system.node_of(amp),
                                span_of(score.amps[amp].saturated_ns)));
  }
  std::string text = fmt::format("AWTs ran out on {} of {}, in {}:\n", grouped(amps.size()),
                                 counted(score.amps.size(), "AMP"), counted(score.episode_count, "episode"));
  text += episodes(summary);
  text += wrapped(fmt::format("Longest without: AMP {}.", fmt::join(worst, ", AMP ")));
  text += wrapped(fmt::format("{} The longest queue was {}.", peak, counted(score.queue_max, "message")));
  if (score.flow_control_entries == 0) return text;
  const Nanos worst_ns =
      std::ranges::max(score.amps, {}, &analysis::AmpScore::flow_control_ns).flow_control_ns;
  return text +
         wrapped(fmt::format("Flow control lasted {} on the worst AMP, and messages were sent again {}.",
                             span_of(worst_ns), counted(score.outcome.retries, "time")));
}

// The workloads that take the most time, and then all of them together.
std::vector<std::pair<std::string, const analysis::WorkloadScore*>> listed_workloads(const Summary& summary) {
  std::vector<std::pair<std::string, const analysis::WorkloadScore*>> listed;
  listed.reserve(summary.score.workloads.size());
  for (std::size_t index = 0; index < summary.score.workloads.size(); ++index) {
    listed.emplace_back(printable(summary.names.workloads[index].substr(0, 40)),
                        &summary.score.workloads[index]);
  }
  std::ranges::stable_sort(listed, std::greater(), [](const auto& workload) {
    return workload.second->response.mean_s() * static_cast<double>(workload.second->response.count());
  });
  const std::size_t count = listed.size();
  listed.resize(std::min(count, kWorkloadsShown));
  if (count > 1)
    listed.emplace_back(count > kWorkloadsShown ? fmt::format("(all {})", count) : "(all)",
                        &summary.score.all);
  return listed;
}

std::string responses(const Summary& summary) {
  Rows rows = {{"Response time", "requests", "mean", "p50", "p95", "p99", "max"}};
  const auto add_row = [&](const std::string& name, const auto& times) {
    rows.push_back({name, grouped(times.count()), duration(times.mean_s()), duration(times.percentile_s(50)),
                    duration(times.percentile_s(95)), duration(times.percentile_s(99)),
                    duration(times.max_s())});
  };
  for (const auto& [name, workload] : listed_workloads(summary)) add_row(name, workload->response);
  if (summary.input.log) add_row("(as logged)", summary.input.log->responses);
  return table(rows);
}

std::string waits(const Summary& summary) {
  Rows rows = {{"Where it went", "parsing", "throttle", "AWT queue", "flow control", "locks", "running"}};
  const bool with_outages = summary.score.all.outage_wait_ns > 0;
  if (with_outages) rows[0].insert(rows[0].end() - 1, "outage");
  for (const auto& [name, workload] : listed_workloads(summary)) {
    const double total_s = workload->response.mean_s() * static_cast<double>(workload->response.count());
    std::vector<std::string>& row = rows.emplace_back(1, name);
    double running_s = total_s;
    const auto add_share = [&](double part_s) {
      row.push_back(part_s > 0 ? fmt::format("{:.1f}%", 100 * part_s / total_s) : "-");
      running_s -= part_s;
    };
    for (const WideNanos part_ns : {workload->parse_ns, workload->delay_ns, workload->awt_wait_ns,
                                    workload->flow_control_wait_ns, workload->lock_wait_ns}) {
      add_share(to_seconds(part_ns));
    }
    if (with_outages) add_share(to_seconds(workload->outage_wait_ns));
    add_share(running_s);
  }
  const analysis::Score& score = summary.score;
  // Less than this is the message latency of requests that the log shows as instant.
  if (score.session_wait_max_ns < 10 * kMillisecond) return table(rows);
  return table(rows) +
         wrapped(fmt::format(
             "Sessions fell behind the trace by up to {} ({} on average), which response times do not show.",
             span_of(score.session_wait_max_ns), span_of(score.session_wait_ns / score.completed())));
}

std::string locks_and_loads(const Summary& summary) {
  const Outcome& outcome = summary.score.outcome;
  std::string text;
  if (outcome.deadlocks > 0) {
    text += fmt::format("Deadlocks aborted a request {}; each was sent again.\n",
                        counted(outcome.deadlocks, "time"));
  }
  if (outcome.load_jobs_max > 0) {
    text += fmt::format("At most {} ran at once, counting for {} on each AMP.\n",
                        counted(outcome.load_jobs_max, "load job"), counted(outcome.load_awts_max, "AWT"));
  }
  if (summary.score.rejected > 0) {
    text += fmt::format("The limits on utilities rejected {}, which response times do not show.\n",
                        counted(summary.score.rejected, "job"));
  }
  return text;
}

std::string notes(const Summary& summary) {
  std::string text;
  for (const std::string& note : summary.input.notes) text += "  - " + wrapped(note, "    ");
  for (const std::string& note : condition_notes(summary)) text += "  - " + wrapped(note, "    ");
  return text.empty() ? "" : "Assumed\n" + text + "\n";
}

std::string speed(const Summary& summary) {
  const analysis::Score& score = summary.score;
  const HostRun& run = summary.run;
  return wrapped(fmt::format("Replayed {} and {} in {} ({}, {}): {:.1f} M tasks/s",
                             span_of(score.outcome.end_ns - score.outcome.first_arrival_ns),
                             counted(score.amp_tasks, "AMP task"), duration(run.wall_s),
                             counted(run.threads, "thread"), run.simd,
                             static_cast<double>(score.amp_tasks) / run.wall_s / 1e6));
}

}  // namespace

std::string summary_text(const Summary& summary) {
  return fmt::format("{}\n{}{}\n{}\n{}\n{}{}", heading(summary), overload(summary) + outages_text(summary),
                     saturation(summary), responses(summary),
                     waits(summary) + locks_and_loads(summary) + nodes_and_moves_text(summary),
                     notes(summary), speed(summary));
}

}  // namespace ampflow::report
