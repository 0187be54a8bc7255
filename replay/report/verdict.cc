#include "replay/report/verdict.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "replay/report/conditions.h"
#include "replay/report/wording.h"

namespace ampflow::report {
namespace {

using analysis::Finding;
using analysis::Party;
using analysis::Replayed;
using analysis::WorkloadScore;

constexpr auto kResourceWords = std::to_array<std::string_view>({"CPU", "disk bandwidth", "BYNET bandwidth"});
constexpr auto kResourceKeys =
    std::to_array<std::string_view>({"cores_per_node", "disk_mb_per_s", "bynet_mb_per_s"});

// With less than this, no workload is the culprit.
constexpr double kCulpritShare = 0.2;

std::string stamp(const Replayed& replayed, Nanos at_ns) {
  return WallClock(replayed.origin_day, std::max<Nanos>(0, at_ns)).to_second();
}

std::string when_saturated(const Replayed& replayed) {
  const analysis::Score& score = replayed.score;
  const analysis::Saturation& saturation = score.saturation;
  const SaturatedSpan& span =
      std::ranges::max_element(saturation.episodes, {}, &analysis::Episode::saturated_ns)->span;
  const std::string from = stamp(replayed, span.from_ns);
  const std::string to = stamp(replayed, span.to_ns);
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

// Such as: the workload "etl" (82%; most by the user "ANNA", with the application "BTEQ").
std::string culprit_words(const analysis::Parties& parties) {
  // Less than this of the workload's share does not single anyone out.
  constexpr double kNotable = 0.3;
  const Party& workload = parties.workloads.front();
  if (workload.share < kCulpritShare)
    return fmt::format("many workloads, none with more than {} ({})", excerpt(workload.name),
                       percent(workload.share));
  const auto stands_out = [&](const std::vector<Party>& list) {
    return !list.empty() && list.front().share >= kNotable * workload.share;
  };
  std::string words = fmt::format("the workload {} ({})", excerpt(workload.name), percent(workload.share));
  if (parties.workloads.size() > 1 && parties.workloads[1].share >= workload.share / 2)
    words += fmt::format(" and then {} ({})", excerpt(parties.workloads[1].name),
                         percent(parties.workloads[1].share));
  if (stands_out(parties.requests)) {
    const Party& request = parties.requests.front();
    return words + fmt::format(", above all the {} {}{}", request.is_stream ? "TPump job" : "request",
                               excerpt(request.name),
                               request.user.empty() ? "" : " of the user " + excerpt(request.user));
  }
  if (stands_out(parties.users))
    return words + fmt::format(", above all the user {} ({})", excerpt(parties.users[0].name),
                               percent(parties.users[0].share));
  return words;
}

std::string failure_words(const Replayed& replayed, const Fault& fault) {
  return fmt::format("{} went down at {}", part_name(fault), stamp(replayed, fault.from_ns));
}

std::string who_saturated(const Replayed& replayed, const Finding& finding) {
  const analysis::Evidence& evidence = finding.evidence;
  const std::string awts = fmt::format("{:.0f} of the {:.0f} AWTs in use",
                                       finding.awts * finding.shares[*finding.cause], finding.awts);
  const std::string of_table = evidence.table.empty() ? "" : " on the table " + excerpt(evidence.table);
  if (finding.culprits.workloads.empty()) {
    return fmt::format(
        "Requests held {} while they waited for locks{}, whose holders the input does not show.", awts,
        of_table);
  }
  const std::string culprit = culprit_words(finding.culprits);
  switch (*finding.cause) {
    case analysis::kCpuShortage:
      return fmt::format(
          "Tasks were short of {0}, ran at {1} of their speed and so kept their AWTs; the {0} went to {2}.",
          kResourceWords[*evidence.resource], percent(evidence.speed), culprit);
    case analysis::kSkew:
      return fmt::format("Skewed work{} held {} and fell {} AMP {}; it came from {}.", of_table, awts,
                         evidence.amp_share > 0.5 ? "on" : "on several AMPs, the most on", *evidence.amp,
                         culprit);
    case analysis::kLocks:
      return fmt::format("Requests held {} while they waited for locks{}, blocked by {}.", awts, of_table,
                         culprit);
    case analysis::kLoads:
      return fmt::format("Load jobs held {}; they came from {}.", awts, culprit);
    case analysis::kFailure:
      return fmt::format("{}, and the work that this held up took {}; it came from {}.",
                         failure_words(replayed, *evidence.fault), awts, culprit);
    default:
      return fmt::format("Too many requests ran at once; the {:.0f} AWTs in use went to {}.", finding.awts,
                         culprit);
  }
}

// A name that a shell might misread is left for the user to fill in.
std::string key_of(std::string_view section, const std::string& name, std::string_view key) {
  const bool is_plain = name.size() <= 40 && std::ranges::all_of(name, [](unsigned char c) {
                          return c < 0x80 && (std::isalnum(c) != 0 || c == '_' || c == '-');
                        });
  return fmt::format("{}.{}.{}", section, is_plain ? name : "NAME", key);
}

std::string remedy(const Finding& finding) {
  const bool known = !finding.culprits.workloads.empty();
  const analysis::Parties& parties =
      known && finding.cause != analysis::kLocks ? finding.culprits : finding.holders;
  const Party& largest = parties.workloads.front();
  const std::string throttle =
      largest.share < kCulpritShare ? "system.throttle" : key_of("workload", largest.name, "throttle");
  if (known && finding.cause != analysis::kFailure && finding.culprits.requests.front().is_stream) {
    const std::string& job = finding.culprits.requests.front().name;
    return fmt::format("fewer sessions for the TPump job ({}), or serializing it ({})",
                       key_of("stream", job, "sessions"), key_of("stream", job, "serialize"));
  }
  switch (*finding.cause) {
    case analysis::kCpuShortage:
      return fmt::format("a throttle ({}) or more {} (system.{}), but not more AWTs", throttle,
                         kResourceWords[*finding.evidence.resource],
                         kResourceKeys[*finding.evidence.resource]);
    case analysis::kSkew:
      return fmt::format("a primary index that spreads those rows (see ampflow skew), or a throttle ({})",
                         throttle);
    case analysis::kLocks:
      return fmt::format("running the blocker at another time, or a throttle on the waiters ({})", throttle);
    case analysis::kLoads:
      return "fewer load jobs at once (utilities.max_load_tasks), or more AWTs (awt.total)";
    case analysis::kFailure:
      return fmt::format(
          "{}, or a throttle ({})",
          std::to_array({"larger fallback clusters (hashmap.cluster_size)",
                         "a hot standby and a quicker restart (system.hot_standby, system.restart_s)",
                         "more BYNET bandwidth (system.bynet_mb_per_s)"})[static_cast<int>(finding.evidence
                                                                                               .fault->part)],
          throttle);
    default:
      return fmt::format("a throttle ({}) or more AWTs (awt.total)", throttle);
  }
}

std::string_view cause_words(const Finding& finding) {
  if (finding.evidence.resource.value_or(kCpu) != kCpu) return "too little bandwidth";
  return std::to_array<std::string_view>({"too many requests at once", "too little CPU", "skew", "locks",
                                          "load jobs", "a failure"})[*finding.cause];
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
    who = who_saturated(replayed, finding);
    advice = fmt::format("Try {}; ampflow advise replays such remedies and ranks them.", remedy(finding));
  } else {
    who = other_waits(replayed);
    advice = other_advice(replayed);
  }

  if (score.outcome.overloaded) {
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
