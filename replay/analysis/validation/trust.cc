#include "replay/analysis/validation/trust.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace ampflow::analysis {
namespace {

using traces::AwtSource;
using traces::Reliance;
using enum Trust;

// DBQL stamps to the hundredth of a second.
constexpr double kTimeSlackS = 0.01;
// A real AMP has a few AWTs in use for work of its own.
constexpr double kAwtSlack = 4;
// With fewer in use, any replay would pass.
constexpr double kTellingAwts = 10;
constexpr std::size_t kTellingPeriodsMin = 3;

Trust graded(double fault, double rough_above, double distrust_above) {
  if (fault > distrust_above) return kDistrust;
  return fault > rough_above ? kRough : kTrust;
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

double response_error(const ComparedWorkload& workload) {
  return std::max(std::abs(workload.mean_s.error(kTimeSlackS)), std::abs(workload.p95_s.error(kTimeSlackS)));
}

TrustCheck check_responses(const LogComparison& comparison) {
  constexpr double kNotableShare = 0.05;
  const std::string remedy = "describe the logged system with --system: its AWTs, throttles and priorities";
  if (comparison.given_up)
    return {"responses", kDistrust, "The replay overloads, and the logged system did not.", remedy};
  const ComparedWorkload& all = comparison.all;
  TrustCheck check = {"responses", graded(response_error(all), 0.1, 0.3),
                      fmt::format("The mean and p95 response replay with an error of up to {}.",
                                  percent(response_error(all))),
                      remedy};
  for (const ComparedWorkload& workload : comparison.workloads) {
    const double share = workload.requests.logged / all.requests.logged;
    const bool notable =
        share >= kNotableShare || share * workload.mean_s.logged >= kNotableShare * all.mean_s.logged;
    if (!notable || response_error(workload) <= 0.2) continue;
    check.trust = std::max(check.trust, kRough);
    check.finding +=
        fmt::format(" Those of {} are out by {}.", excerpt(workload.name), percent(response_error(workload)));
  }
  return check;
}

TrustCheck check_size(const LogComparison& comparison) {
  constexpr double kRequestsMin = 500;
  const double requests = comparison.all.requests.logged;
  return {"size", requests < kRequestsMin ? kRough : kTrust,
          fmt::format("Requests in the log: {}.", requests),
          "export a whole day that is like those you want to plan for"};
}

TrustCheck check_hardware(const Reliance& reliance) {
  if (reliance.awts_contradicted) {
    return {"hardware", kDistrust, "More requests ran at once than the described AWTs allow.",
            "state the logged awt.total"};
  }
  if (reliance.cores_known) return {"hardware", kTrust, "The logged system's CPUs are known."};
  return {"hardware", kDistrust, "The logged system's CPUs are not known, so waits for them count as work.",
          "add the ResUsageSPMA export, or --logged system.nodes=N --logged system.cores_per_node=N"};
}

TrustCheck check_completeness(const Reliance& reliance, double unlogged_awt_share) {
  if (reliance.cpu_logged_share == 0) {
    return {"completeness", kRough,
            "Nothing shows how much work the log leaves out, so headroom is an upper bound.",
            "add the ResUsageSPMA export"};
  }
  std::string finding =
      fmt::format("The logged requests hold {} of the CPU time.", percent(reliance.cpu_logged_share));
  if (unlogged_awt_share > 0)
    finding += fmt::format(" Those that stand in for the rest hold {} of the AWT time.",
                           percent(unlogged_awt_share));
  // Near the limit, a tenth more AWT time multiplies the time out of AWTs, and InuseMax cannot show that.
  return {"completeness",
          std::max(graded(1 - reliance.cpu_logged_share, 0.35, 0.7), graded(unlogged_awt_share, 0.1, 1)),
          finding, "log every request, with no THRESHOLD or SUMMARY"};
}

TrustCheck check_speeds(const Reliance& reliance) {
  return {
      "speeds", std::max(graded(reliance.guessed_share, 0.1, 0.4), graded(reliance.borrowed_share, 0.5, 1)),
      fmt::format(
          "For {} of the run time, how fast a request runs alone is taken from others like it, and for {} "
          "it is guessed.",
          percent(reliance.borrowed_share), percent(reliance.guessed_share)),
      "export a period that has quiet hours as well"};
}

TrustCheck check_fixed_waits(const Reliance& reliance) {
  const double share = reliance.kept_delay_share + reliance.lock_share;
  return {"fixed_waits", graded(share, 0.1, 0.4),
          fmt::format("{} of the response time is throttle or lock delay that no what-if changes.",
                      percent(share)),
          reliance.kept_delay_share > reliance.lock_share ? "declare the logged throttles with --system"
                                                          : "export a period with less blocking"};
}

TrustCheck check_awt_source(const Reliance& reliance) {
  if (reliance.awts == AwtSource::kAssumed) {
    return {"awts_per_request", kRough, "Each request is assumed to hold one AWT on each of its AMPs.",
            "export ReqAWTTime, the step log or ResUsageSAWT"};
  }
  return {"awts_per_request", kTrust,
          fmt::format("The AWTs that a request holds come from {}.",
                      traces::kAwtSourceNames[static_cast<std::size_t>(reliance.awts)])};
}

TrustCheck check_awt_time(const ComparedWorkload& all, const Reliance& reliance) {
  const double error = std::abs(all.awt_s.error());
  return {"awt_time", graded(error, 0.2, 0.5),
          fmt::format("ReqAWTTime replays with an error of {}{}.", percent(error),
                      reliance.awts == AwtSource::kReqAwtTime ? ", but the trace was made from it" : ""),
          "add the step log"};
}

// The one check on how the work adds up over time. Fitting a single number to these periods cannot pass it.
TrustCheck check_awts_in_use(std::span<const ComparedPeriod> periods) {
  constexpr double kTolerance = 0.25;
  std::size_t telling = 0;
  std::size_t near = 0;
  for (const ComparedPeriod& period : periods) {
    if (std::max(period.inuse_max.logged, period.inuse_max.predicted) < kTellingAwts) continue;
    ++telling;
    near += std::abs(period.inuse_max.error(kAwtSlack)) <= kTolerance ? 1 : 0;
  }
  if (telling < kTellingPeriodsMin) {
    return {"awts_in_use", kRough,
            periods.empty() ? "No independent measurement checks the replay."
                            : "ResUsageSAWT has too few busy periods to check the replay against.",
            "add the ResUsageSAWT export, for hours in which the system was busy"};
  }
  return {"awts_in_use", graded(1 - static_cast<double>(near) / static_cast<double>(telling), 0.2, 0.5),
          fmt::format("AWTs in use are within {} of ResUsageSAWT in {} of its {} busy periods.",
                      percent(kTolerance), near, telling),
          "add the step and utility logs, and check that all exports are on one clock"};
}

TrustCheck check_flow_control(std::span<const ComparedPeriod> periods) {
  int logged = 0;
  int predicted = 0;
  int both = 0;
  for (const ComparedPeriod& period : periods) {
    const bool was = period.flow_control_count.logged + period.flow_control_s.logged > 0;
    const bool is = period.flow_control_count.predicted + period.flow_control_s.predicted > 0;
    logged += was ? 1 : 0;
    predicted += is ? 1 : 0;
    both += was && is ? 1 : 0;
  }
  const int either = logged + predicted - both;
  if (either == 0) return {"flow_control", kTrust, "Neither the system nor the replay had flow control."};
  // One stray period is no ground for distrust.
  return {"flow_control", graded(1 - static_cast<double>(both) / either, 0.34, either > 2 ? 0.75 : 1),
          fmt::format("Periods with flow control: {} logged, {} predicted, {} of them the same.", logged,
                      predicted, both),
          "state the logged awt.total and awt.expedited_reserve, and add the step and utility logs"};
}

}  // namespace

TrustVerdict judge_trust(const LogComparison& comparison, const traces::LogFacts& log) {
  const Reliance& reliance = log.reliance;
  TrustVerdict verdict;
  verdict.checks = {check_responses(comparison), check_size(comparison),
                    check_hardware(reliance),    check_completeness(reliance, comparison.unlogged_awt_share),
                    check_speeds(reliance),      check_fixed_waits(reliance),
                    check_awt_source(reliance),  check_awts_in_use(comparison.periods)};
  if (!comparison.periods.empty()) verdict.checks.push_back(check_flow_control(comparison.periods));
  if (comparison.all.awt_s.logged > 0) verdict.checks.push_back(check_awt_time(comparison.all, reliance));
  for (TrustCheck& check : verdict.checks) {
    verdict.trust = std::max(verdict.trust, check.trust);
    if (check.trust == kTrust) check.remedy.clear();
  }
  return verdict;
}

}  // namespace ampflow::analysis
