#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.h"
#include "replay/report/summary.h"
#include "replay/report/verdict.h"
#include "replay/report/wording.h"

namespace ampflow::report {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t kEpisodesShown = 5;
constexpr std::size_t kAmpsShown = 3;
constexpr std::size_t kHoldersShown = 3;
constexpr std::size_t kWorkloadsShown = 15;

std::string span_of(WideNanos ns) { return duration(to_seconds(ns)); }

std::string name_cell(const std::string& name) { return printable(name.substr(0, 40)); }

std::string opening(const Summary& summary) {
  const Verdict verdict(summary.replayed);
  std::string text = wrapped(verdict.when) + wrapped(verdict.who) + wrapped(verdict.advice) + "\n";
  if (summary.at_two_awts != nullptr) text += wrapped(doubt(summary)) + "\n";
  for (const auto& [label, words] : heading(summary))
    text += fmt::format("{:<9}{}", label, wrapped(words, "         "));
  return text;
}

std::string episodes(const Summary& summary) {
  const analysis::Saturation& saturation = summary.score.saturation;
  Rows rows = {{"from", "to", "cause", "flow control", "AMPs", "worst AMP", "its time out"}};
  for (const std::size_t place : analysis::longest_episodes(saturation.episodes, kEpisodesShown)) {
    const analysis::Episode& episode = saturation.episodes[place];
    const std::optional<analysis::Cause> cause = summary.replayed.diagnosis.episodes[place].cause;
    rows.push_back({summary.stamp(episode.span.from_ns), summary.stamp(episode.span.to_ns),
                    std::string(cause ? analysis::kCauseNames[*cause] : "-"),
                    std::string(analysis::kFlowControlNames[static_cast<int>(episode.flow_control)]),
                    grouped(episode.amps), fmt::to_string(episode.worst_amp), span_of(episode.saturated_ns)});
  }
  const std::uint64_t more = saturation.episode_count - (rows.size() - 1);
  return table(rows, 4) + (more > 0 ? fmt::format("  and {}\n", counted(more, "shorter episode")) : "");
}

std::string holders(const analysis::Parties& parties) {
  Rows rows = {{"Who held them", "", "AWTs", "share"}};
  for (const auto& [kind, list] : {std::pair("workload", &parties.workloads),
                                   {"user", &parties.users},
                                   {"application", &parties.applications},
                                   {"request", &parties.requests}}) {
    for (std::size_t place = 0; place < std::min(list->size(), kHoldersShown); ++place) {
      const analysis::Party& party = (*list)[place];
      rows.push_back(
          {place == 0 ? kind : "",
           name_cell(party.name) + (party.workload.empty() ? "" : " (" + name_cell(party.workload) + ")"),
           fmt::format("{:.1f}", party.awts), percent(party.share)});
    }
  }
  return rows.size() > 1 ? "\n" + table(rows, 2) : "";
}

std::string saturation(const Summary& summary) {
  const analysis::Score& score = summary.score;
  const std::string peak = fmt::format(
      "At most {} of {} AWTs were in use on one AMP, and new work held {} of the {} that it may.",
      score.inuse_max, summary.system.awt.total, score.work_type_max[0], summary.system.awt.limit[kWork00]);
  const std::vector<int> amps = score.saturated_amps();
  if (amps.empty()) return wrapped(peak);

  std::vector<std::string> worst;
  for (const int amp : first_few(amps, kAmpsShown)) {
    worst.push_back(fmt::format("{} (node {}) for {}", amp, summary.system.node_of(amp),
                                span_of(score.amps[amp].saturated_ns)));
  }
  std::string text = episodes(summary);
  text += wrapped(fmt::format("Longest without AWTs: AMP {}.", fmt::join(worst, ", AMP ")));
  text += wrapped(fmt::format("{} The longest queue was {}.", peak, counted(score.queue_max, "message")));
  if (score.flow_control_entries > 0) {
    const std::uint64_t retries = score.outcome.retries;
    text += wrapped(fmt::format(
        "Flow control lasted {} on the worst AMP, and {}.",
        span_of(score.worst_ns(&analysis::AmpScore::flow_control_ns)),
        retries == 0 ? "turned no message away" : "messages were sent again " + counted(retries, "time")));
  }
  return text + holders(summary.replayed.diagnosis.overall.holders);
}

// The workloads that take the most time, and then all of them together.
std::vector<std::pair<std::string, const analysis::WorkloadScore*>> listed_workloads(const Summary& summary) {
  std::vector<std::pair<std::string, const analysis::WorkloadScore*>> listed;
  for (const std::size_t number : summary.score.heaviest_workloads(kWorkloadsShown))
    listed.emplace_back(name_cell(summary.names.workloads[number]), &summary.score.workloads[number]);
  const std::size_t count = summary.score.workloads.size();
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
  if (summary.input.log && summary.replayed.window.is_whole())
    add_row("(as logged)", summary.input.log->responses);
  return table(rows);
}

std::string waits(const Summary& summary) {
  Rows rows = {{"Where it went", "parsing", "throttle", "AWT queue", "flow control", "locks", "running"}};
  const bool with_outages = summary.score.all.outage_wait_ns > 0;
  if (with_outages) rows[0].insert(rows[0].end() - 1, "outage");
  for (const auto& [name, workload] : listed_workloads(summary)) {
    const double total_s = workload->response_sum_s();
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
  return table(rows);
}

std::string paragraphs(const std::vector<std::string>& remarks) {
  std::string text;
  for (const std::string& remark : remarks) text += wrapped(remark);
  return text;
}

std::string speed(const Summary& summary) {
  const analysis::Score& score = summary.score;
  const HostRun& run = summary.run;
  return wrapped(fmt::format("Replayed {} and {} in {} ({}, {}): {:.1f} M tasks/s",
                             span_of(score.outcome.end_ns - score.outcome.first_arrival_ns),
                             counted(score.amp_tasks, "AMP task"), duration(run.wall_s),
                             counted(summary.replayed.threads_used, "thread"), run.simd,
                             static_cast<double>(score.amp_tasks) / run.wall_s / 1e6));
}

}  // namespace

std::string summary_text(const Summary& summary) {
  const std::string troubles = paragraphs(opening_remarks(summary));
  const std::vector<std::string> notes = assumed(summary);
  return fmt::format("{}\n{}{}\n{}\n{}\n{}{}", opening(summary), troubles.empty() ? "" : troubles + "\n",
                     saturation(summary), responses(summary),
                     waits(summary) + paragraphs(closing_remarks(summary)),
                     notes.empty() ? "" : "Assumed\n" + bulleted(notes) + "\n", speed(summary));
}

}  // namespace ampflow::report
