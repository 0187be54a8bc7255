#include "replay/report/finding_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "replay/report/conditions.h"
#include "replay/report/wording.h"

namespace ampflow::report {
namespace {

using analysis::Finding;
using analysis::Party;

constexpr auto kResourceWords = std::to_array<std::string_view>({"CPU", "disk bandwidth", "BYNET bandwidth"});
constexpr auto kResourceKeys =
    std::to_array<std::string_view>({"cores_per_node", "disk_mb_per_s", "bynet_mb_per_s"});
constexpr auto kFaultRemedies = std::to_array<std::string_view>(
    {"larger fallback clusters (hashmap.cluster_size)",
     "a hot standby and a quicker restart (system.hot_standby, system.restart_s)",
     "more BYNET bandwidth (system.bynet_mb_per_s)"});

// With less than this, no workload is the culprit.
constexpr double kCulpritShare = 0.2;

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

// A name that a shell might misread is left for the user to fill in.
std::string key_of(std::string_view section, const std::string& name, std::string_view key) {
  const bool is_plain = name.size() <= 40 && std::ranges::all_of(name, [](unsigned char c) {
                          return c < 0x80 && (std::isalnum(c) != 0 || c == '_' || c == '-');
                        });
  return fmt::format("{}.{}.{}", section, is_plain ? name : "NAME", key);
}

}  // namespace

std::string who_saturated(const Finding& finding, std::int64_t origin_day) {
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
      return fmt::format("{} went down at {}, and the work that this held up took {}; it came from {}.",
                         part_name(*evidence.fault), stamp(origin_day, evidence.fault->from_ns), awts,
                         culprit);
    default:
      return fmt::format("Too many requests ran at once; the {:.0f} AWTs in use went to {}.", finding.awts,
                         culprit);
  }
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
      return fmt::format("{}, or a throttle ({})",
                         kFaultRemedies[static_cast<int>(finding.evidence.fault->part)], throttle);
    default:
      return fmt::format("a throttle ({}) or more AWTs (awt.total)", throttle);
  }
}

std::string_view cause_words(const Finding& finding) {
  if (finding.evidence.resource.value_or(kCpu) != kCpu) return "too little bandwidth";
  return std::to_array<std::string_view>({"too many requests at once", "too little CPU", "skew", "locks",
                                          "load jobs", "a failure"})[*finding.cause];
}

}  // namespace ampflow::report
