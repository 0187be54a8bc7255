#include "replay/report/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/limits.h"
#include "core/text.h"
#include "replay/report/conditions.h"
#include "replay/report/idle_settings.h"
#include "replay/report/verdict.h"

namespace ampflow::report {
namespace {

std::string system_words(const Settings& settings) {
  std::vector<std::string> kinds;
  for (const NodeKind& kind : settings.node_kinds()) {
    const std::string cores =
        kind.cores_per_node == limits::kCoresPerNode ? "" : " and " + counted(kind.cores_per_node, "core");
    kinds.push_back(
        fmt::format("{} of {}{}", counted(kind.nodes, "node"), counted(kind.amps_per_node, "AMP"), cores));
  }
  return fmt::format("{}: {} with {} AWTs each", fmt::join(kinds, ", "), counted(settings.amps(), "AMP"),
                     settings.awt.total);
}

void remark_on_slip(const analysis::Score& score, std::vector<std::string>& remarks) {
  // Less than this is the message latency of requests that the log shows as instant.
  if (score.all.session_wait_max_ns < 10 * kMillisecond) return;
  remarks.push_back(fmt::format(
      "Sessions fell {}behind the trace by up to {} ({} on average), which response times do not show.",
      score.slip_is_growing ? "ever further " : "", duration(to_seconds(score.all.session_wait_max_ns)),
      duration(to_seconds(score.all.session_wait_ns / score.completed()))));
}

void remark_on_locks_and_loads(const analysis::Score& score, std::vector<std::string>& remarks) {
  const Outcome& outcome = score.outcome;
  if (outcome.deadlocks > 0) {
    remarks.push_back(fmt::format("Deadlocks aborted a request {}; each was sent again.",
                                  counted(outcome.deadlocks, "time")));
  }
  if (outcome.load_jobs_max > 0) {
    remarks.push_back(fmt::format("At most {} ran at once, counting for {} on each AMP.",
                                  counted(outcome.load_jobs_max, "load job"),
                                  counted(outcome.load_awts_max, "AWT")));
  }
  if (score.rejected > 0) {
    remarks.push_back(fmt::format("The limits on utilities rejected {}, which response times do not show.",
                                  counted(score.rejected, "job")));
  }
}

}  // namespace

std::vector<std::pair<std::string, std::string>> heading(const Summary& summary) {
  std::vector<std::pair<std::string, std::string>> lines = {
      {"Input", fmt::format("{}, {} to {}", counted(summary.input.requests, "request"),
                            summary.stamp(summary.input.first_arrival_ns),
                            summary.stamp(summary.input.last_arrival_ns))},
      {"System", system_words(summary.settings)}};
  if (!summary.what_ifs.empty())
    lines.emplace_back("What if", printable(fmt::to_string(fmt::join(summary.what_ifs, ", "))));
  if (const analysis::Window& window = summary.replayed.window; !window.is_whole()) {
    lines.emplace_back("Scored",
                       fmt::format("{} that arrived{}{}", counted(summary.score.outcome.arrived, "request"),
                                   window.from_ns > 0 ? " from " + summary.stamp(window.from_ns) : "",
                                   window.to_ns < kNever ? " until " + summary.stamp(window.to_ns) : ""));
  }
  return lines;
}

std::string doubt(const Summary& summary) {
  if (summary.at_two_awts == nullptr) return "";
  return fmt::format(
      "This is with 1 AWT for each request on each AMP, as the log does not show the number. With 2, {} The "
      "p95 response time was then {}.",
      Verdict(*summary.at_two_awts).when, duration(summary.at_two_awts->score.all.response.percentile_s(95)));
}

std::vector<std::string> opening_remarks(const Summary& summary) {
  std::vector<std::string> remarks;
  if (const Outcome& outcome = summary.score.outcome; outcome.overloaded) {
    remarks.push_back(fmt::format(
        "This system cannot keep up. The replay was given up at {}, with {} of the {} that had arrived "
        "unfinished. The figures below cover only those that ended, so they flatter it.",
        summary.stamp(outcome.end_ns), grouped(summary.score.unfinished()),
        counted(outcome.arrived, "request")));
  }
  remark_on_outages(summary, remarks);
  return remarks;
}

std::vector<std::string> closing_remarks(const Summary& summary) {
  std::vector<std::string> remarks;
  remark_on_slip(summary.score, remarks);
  remark_on_locks_and_loads(summary.score, remarks);
  remark_on_nodes_and_moves(summary, remarks);
  return remarks;
}

std::vector<std::string> assumed(const Summary& summary) {
  std::vector<std::string> notes = summary.input.notes;
  std::ranges::move(condition_notes(summary), std::back_inserter(notes));
  std::ranges::move(idle_setting_notes(summary.settings, summary.names, summary.system.management.timetable),
                    std::back_inserter(notes));
  return notes;
}

}  // namespace ampflow::report
