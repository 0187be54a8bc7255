#include "replay/report/verdict.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.h"
#include "replay/report/conditions.h"
#include "replay/report/finding_words.h"
#include "replay/report/wording.h"

namespace ampflow::report {
namespace {

using analysis::Finding;
using analysis::Replayed;
using analysis::WorkloadScore;

std::string when_saturated(const Replayed& replayed) {
  const analysis::Score& score = replayed.score;
  const analysis::Saturation& saturation = score.saturation;
  const SaturatedSpan& span =
      std::ranges::max_element(saturation.episodes, {}, &analysis::Episode::saturated_ns)->span;
  const std::string from = stamp(replayed.origin_day, span.from_ns);
  const std::string to = stamp(replayed.origin_day, span.to_ns);
  const std::size_t date = from.find(' ') + 1;
  const auto flow_control =
      std::to_array({"no", "only brief", "sustained"})[static_cast<int>(saturation.flow_control)];
  return fmt::format("AWTs ran out on {} of {}{} from {} to {}, with {} flow control.",
                     grouped(score.saturated_amps().size()), counted(score.amps.size(), "AMP"),
                     saturation.episode_count > 1
                         ? fmt::format(" in {} episodes, the longest", grouped(saturation.episode_count))
                         : "",
                     from, to.starts_with(from.substr(0, date)) ? to.substr(date) : to, flow_control);
}

struct OtherWait {
  double share;  // of the response times
  const char* what;
};

OtherWait longest_other_wait(const WorkloadScore& all) {
  const auto [wait_ns, what] = std::ranges::max({std::pair(all.delay_ns, "throttles"),
                                                 {all.lock_wait_ns, "locks"},
                                                 {all.outage_wait_ns, "the system to come back"}},
                                                {}, [](const auto& wait) { return wait.first; });
  return {wait_ns > 0 ? to_seconds(wait_ns) / all.response_sum_s() : 0, what};
}

// With no queue for AWTs, what requests waited for instead.
std::string other_waits(const Replayed& replayed) {
  const WorkloadScore& all = replayed.score.all;
  if (replayed.score.outcome.overloaded)
    return fmt::format("The backlog had grown to {} when the replay was given up.",
                       counted(replayed.score.unfinished(), "request"));
  if (replayed.score.failed > 0) return "Two AMPs of one fallback cluster went down, and did not come back.";
  if (replayed.score.slip_is_growing) {
    return fmt::format("Sessions fell ever further behind the trace, by up to {}.",
                       duration(to_seconds(all.session_wait_max_ns)));
  }
  if (replayed.score.rejected > 0)
    return fmt::format("The limits on utilities rejected {}.", counted(replayed.score.rejected, "job"));
  const auto [share, what] = longest_other_wait(all);
  const double busy = NodePeaks(replayed.system, replayed.score).busy[kCpu];
  return fmt::format(
      "{}{}.",
      share < 0.01 ? "Requests hardly waited"
                   : fmt::format("Requests spent {} of their time waiting for {}", percent(share), what),
      busy < 0.005 ? ""
                   : fmt::format(", and the busiest node used {} of its CPU over one period", percent(busy)));
}

std::string other_advice(const Replayed& replayed) {
  constexpr double kTroubleShare = 0.2;
  const analysis::Score& score = replayed.score;
  if (verdict_word(score) == "stopped" &&
      std::ranges::count(replayed.system.faults, Fault::Part::kNode, &Fault::part) == 0)
    return "Check the faults: no setting keeps a system running without both copies of a row.";
  if (verdict_word(score) != "clear" || score.slip_is_growing || score.rejected > 0 ||
      longest_other_wait(score.all).share >= kTroubleShare)
    return "Try ampflow advise, which replays remedies and ranks them.";
  return "To find the headroom, try ampflow size with --vary growth.requests=1..10 --goal "
         "\"awt.saturated_s<=0\".";
}

}  // namespace

std::string_view verdict_word(const analysis::Score& score) {
  if (score.outcome.overloaded) return "overloaded";
  if (score.failed > 0) return "stopped";
  return score.saturation.episode_count > 0 ? "saturated" : "clear";
}

std::string work_type_name(int type) { return fmt::format("Work{:02}", kWorkTypeNumber[type]); }

Verdict::Verdict(const Replayed& replayed) {
  const analysis::Score& score = replayed.score;
  const Finding& finding = replayed.diagnosis.overall;
  if (score.saturation.episode_count == 0) {
    title = "AWTs never ran out";
    when = fmt::format("AWTs never ran out: at most {} of {} were in use on one AMP.", score.inuse_max,
                       replayed.system.awt.total);
  } else {
    title = "AWTs ran out for " + duration(to_seconds(score.worst_ns(&analysis::AmpScore::saturated_ns)));
    when = when_saturated(replayed);
  }

  if (finding.cause) {
    title += fmt::format(", because of {}", cause_words(finding));
    who = who_saturated(finding, replayed.origin_day);
    advice = fmt::format("Try {}; ampflow advise replays such remedies and ranks them.", remedy(finding));
  } else {
    who = other_waits(replayed);
    advice = other_advice(replayed);
  }

  if (score.outcome.overloaded && score.outcome.end_ns >= limits::kClockNs) {
    title = "The replay ran out of time";
    when.insert(0, fmt::format("GIVEN UP, as work was still running after {} years. ",
                               limits::kClockNs / limits::kYear));
    advice = "Check that the input's durations are in seconds, and the settings that stretch them.";
  } else if (score.outcome.overloaded) {
    title = "The system cannot keep up";
    if (score.saturation.episode_count == 0)
      when = "Requests came faster than they were served, though no AMP was out of AWTs.";
    when.insert(0, "HOPELESS OVERLOAD: ");
  } else if (score.failed > 0) {
    title = "The system stopped";
    when.insert(0, fmt::format("THE SYSTEM STOPPED, and {} failed. ", counted(score.failed, "request")));
  }
}

}  // namespace ampflow::report
