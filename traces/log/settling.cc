#include "traces/log/settling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/log/kept_settings.h"
#include "traces/log/log_notes.h"
#include "traces/log/throttles.h"
#include "traces/settings/setting.h"

namespace ampflow::traces {
namespace {

constexpr int kAwtsMax = 500;

std::string counted_as(bool all_amp_only) { return all_amp_only ? " all-AMP requests" : ""; }

}  // namespace

bool Settling::infer(const std::string& assignment) {
  return supply(described_, "inferred from the log:", assignment);
}

void Settling::settle(const UsageTables& usage, const QueryRows& rows, bool what_if) {
  constexpr std::size_t kLoadTasksMax = 15;
  LogFacts& log = facts_.log.emplace(survey_.facts);
  log.workloads.resize(names_.workloads.size());
  take_usage_settings(usage);
  if (!rows.file_without_amps.empty() && !(is_stated("system.nodes") && is_stated("system.amps_per_node"))) {
    throw InputError(
        {.where = rows.file_without_amps,
         .what = "the export has no NumOfActiveAMPs, so it does not show the system's AMPs",
         .fix = "export that column too, or add --logged system.nodes=N --logged system.amps_per_node=N"});
  }
  std::vector<std::string> hardware_notes;
  log.all_amps = log.evidence.settle(described_, what_if, hardware_notes);
  if (std::cmp_greater(survey_.utility_jobs_at_once, described_.utilities.max_load_tasks) &&
      infer(fmt::format("utilities.max_load_tasks={}",
                        std::min(survey_.utility_jobs_at_once, kLoadTasksMax)))) {
    facts_.notes.push_back(
        fmt::format("utilities.max_load_tasks is taken as {}, since so many jobs ran at once.",
                    described_.utilities.max_load_tasks));
  }
  if (std::ranges::count(names_.workloads, kOverheadWorkload) > 0) {
    infer(workload_key(std::string(kOverheadWorkload), "priority=tactical"));
    infer(workload_key(std::string(kOverheadWorkload), "expedite=false"));
  }
  settle_awts_per_request(usage);
  check_hidden_delays(rows);
  settle_delays();
  note_priorities();
  calibrate();
  if (heed_queue_evidence()) calibrate();
  add_up();
  note_reliance(log.reliance, described_.import.awts_per_request, !log_.background.empty(), facts_.notes);

  if (described_.system.disk_mb_per_s > 0) {
    facts_.notes.emplace_back(
        log.reliance.io == IoSource::kNone
            ? "The export has no ReqPhysIOKB, so the limit on disks slows nothing."
            : "Waits for disks are not taken out of the log, so where it was at the limit on disks, "
              "they count twice.");
  }

  log.settings = settings_to_keep(described_);
  log.own_notes = facts_.notes.size();
  facts_.notes.insert(facts_.notes.end(), hardware_notes.begin(), hardware_notes.end());
}

// A user who describes other nodes than the tables show is taken at their word.
void Settling::take_usage_settings(const UsageTables& usage) {
  std::vector<std::string> shown = usage.hardware();
  const bool mixed = !shown.empty() && shown.back().starts_with("node_group");
  const bool agrees = std::ranges::count(shown, fmt::format("system.nodes={}", described_.system.nodes)) > 0;
  if (!described_.node_groups.empty() || (is_stated("system.nodes") && (mixed || !agrees))) shown.clear();
  if (usage.awt_limit() >= 25 && usage.awt_limit() <= kAwtsMax)
    shown.push_back(fmt::format("awt.total={}", usage.awt_limit()));
  std::erase_if(shown, [&](const std::string& setting) {
    return !supply(described_, usage.hardware_file() + ":", setting);
  });
  if (!shown.empty())
    facts_.notes.push_back(fmt::format("The exports describe the system: {}.", fmt::join(shown, ", ")));
}

void Settling::settle_awts_per_request(const UsageTables& usage) {
  constexpr double kMost = 20;
  const auto& evidence_s = survey_.awt_evidence_s;
  AwtSource& source = reliance().awts;
  source = static_cast<AwtSource>(std::ranges::max_element(evidence_s) - evidence_s.begin());
  if (source == AwtSource::kReqAwtTime) return;
  if (is_stated("import.awts_per_request")) {
    source = AwtSource::kStated;
  } else if (const std::optional<double> awts = usage.awts_per_request()) {
    infer(fmt::format("import.awts_per_request={}", std::min(*awts, kMost)));
    source = AwtSource::kSawt;
  }
}

// With no DelayTime, a throttle's delay passes for parsing; with no FirstStepTime either, for work, which
// the same throttle would then delay again.
void Settling::check_hidden_delays(const QueryRows& rows) {
  if (!rows.lacks_delays || count_throttles(described_) == 0) return;
  if (!rows.file_without_waits.empty() &&
      passes_a_throttle(log_.log, facts_.log->all_amps, names_.workloads, described_)) {
    throw InputError(
        {.where = rows.file_without_waits,
         .what = "more requests overlap than the stated throttles allow, and with no DelayTime "
                 "their waits would count twice",
         .fix = "export DelayTime too; to try a throttle that the logged system lacked, use --set"});
  }
  facts_.notes.emplace_back(
      "The export has no DelayTime, so any wait for a throttle counts as parsing, and raising the throttle "
      "does not shorten it. Export that column to have it replayed.");
}

void Settling::settle_delays() {
  const Management management(described_, names_, facts_.origin_day);
  const bool system_declared = management.system_throttle != kNoThrottle;
  // Rules move requests into workloads that the log does not have, so any of their throttles may be the
  // cause.
  const bool ruled = !described_.rules.empty() &&
                     std::ranges::any_of(described_.workloads,
                                         [](const auto& entry) { return entry.second.throttle.limit > 0; });
  const std::size_t workloads = names_.workloads.size();
  std::vector<bool> delayed(workloads);
  std::vector<bool> open(workloads);
  log_.throttled.resize(workloads);
  for (std::size_t workload = 0; workload < workloads; ++workload) {
    log_.throttled[workload] =
        ruled || management.workload_throttles[workload] != kNoThrottle ||
        (system_declared && !management.throttles[management.system_throttle].exempt[workload]);
    delayed[workload] = workload < survey_.delays.size() && survey_.delays[workload].requests > 0;
    open[workload] = delayed[workload] && !log_.throttled[workload] &&
                     !is_stated(workload_key(names_.workloads[workload], "throttle"));
    if (delayed[workload]) reliance().delays = DelayTreatment::kDeclared;
  }
  if (std::ranges::count(open, true) > 0)
    adopt_throttles(delayed, open, system_declared || is_stated("system.throttle"));

  double kept_s = survey_.fixed_delay_s;
  for (std::size_t workload = 0; workload < survey_.delays.size(); ++workload) {
    if (!delayed[workload] || log_.throttled[workload]) continue;
    kept_s += survey_.delays[workload].time_s;
    reliance().delays = DelayTreatment::kKept;
  }
  const LoggedResponses& responses = survey_.facts.responses;
  const double response_s =
      std::max({responses.mean_s() * static_cast<double>(responses.count()), kept_s, 1e-9});
  reliance().kept_delay_share = kept_s / response_s;
  reliance().lock_share = survey_.lock_s / response_s;
}

void Settling::adopt_throttles(const std::vector<bool>& delayed, const std::vector<bool>& open,
                               bool system_declared) {
  const InferredThrottles found =
      infer_throttles(log_.log, facts_.log->all_amps, delayed, open, system_declared);
  std::vector<std::string> told;
  std::vector<std::string> exempt;
  for (std::size_t workload = 0; workload < open.size(); ++workload) {
    const std::string& name = names_.workloads[workload];
    const InferredThrottles::Workload& own = found.workloads[workload];
    if (is_background(name) || (found.exempts_undelayed && !delayed[workload]))
      exempt.push_back(toml_string(name));
    if (own.explained) log_.throttled[workload] = true;
    if (own.limit == 0) continue;
    infer(workload_key(name, fmt::format("throttle={}", own.limit)));
    if (own.all_amp_only) infer(workload_key(name, "throttle_all_amp_only=true"));
    told.push_back(fmt::format("workload {} has a throttle of {}{}", excerpt(name), own.limit,
                               counted_as(own.all_amp_only)));
  }
  if (found.system_limit > 0) {
    infer(fmt::format("system.throttle={}", found.system_limit));
    if (found.system_all_amp_only) infer("system.throttle_all_amp_only=true");
    if (!exempt.empty()) infer(fmt::format("system.throttle_exempt=[{}]", fmt::join(exempt, ", ")));
    told.insert(told.begin(),
                fmt::format("the system has a throttle of {}{}{}", found.system_limit,
                            counted_as(found.system_all_amp_only),
                            found.exempts_undelayed ? " on the workloads that were delayed" : ""));
  }
  if (told.empty()) return;
  reliance().delays = DelayTreatment::kInferred;
  facts_.notes.push_back(
      fmt::format("Going by how many ran while others were delayed, {}. This replaces DelayTime; if "
                  "the rules are different, state them with --logged or --system.",
                  fmt::join(told, "; ")));
}

void Settling::note_priorities() {
  std::vector<std::string> undeclared;
  std::ranges::copy_if(names_.workloads, std::back_inserter(undeclared), [&](const std::string& name) {
    return !is_background(name) && !is_stated(workload_key(name, "priority")) &&
           !is_stated(workload_key(name, "group"));
  });
  if (undeclared.empty() || !log_.system.workloads_logged) return;
  facts_.notes.push_back(
      fmt::format("Workloads with no declared priority run as medium: {}. A query log does not hold "
                  "priorities; state each with --logged workload.NAME.priority=high and the like.",
                  listed_names(undeclared)));
}

void Settling::calibrate() {
  LoggedSystem system = logged_system(described_, facts_.log->all_amps);
  system.origin_ns = log_.system.origin_ns;
  system.workloads_logged = log_.system.workloads_logged;
  system.workloads =
      Management(described_, names_, facts_.origin_day).regime_at(facts_.first_arrival_ns).workloads;
  log_.system = std::move(system);
  log_.calibration.emplace(log_.log, log_.background, log_.system);
}

// Requests that did not wait where the model says that they must have would be given an incident that never
// was. Returns whether that changed the description.
bool Settling::heed_queue_evidence() {
  constexpr double kCasesMin = 20;
  constexpr double kWaitedMin = 0.25;
  constexpr double kClearlyOver = 1.1;
  // Copies of requests stand in for others, and are no evidence of what ran together.
  if (log_.background.has_copies()) return false;
  const Congestion& congestion = log_.calibration->congestion;
  std::vector<std::string> passers;
  double passers_held_s = 0;
  double held_s = 0;
  for (std::size_t workload = 0; workload < congestion.queue.workloads.size(); ++workload) {
    const QueueEvidence& evidence = congestion.queue.workloads[workload];
    held_s += evidence.held_s;
    if (evidence.met < kCasesMin || evidence.passed < evidence.met / 2) continue;
    passers.push_back(names_.workloads[workload]);
    passers_held_s += evidence.held_s;
  }
  const double fullness = congestion.awts_peak * kNearlyFull;
  if (fullness > kClearlyOver &&
      (congestion.queue.waited_s < kWaitedMin * congestion.excess_s || passers_held_s > held_s / 2)) {
    const int tight_limit = std::max(log_.system.new_work_limit, log_.system.pool_awts);
    const int total =
        std::min(kAwtsMax, described_.awt.total + 1 + static_cast<int>((fullness - 1) * tight_limit));
    reliance().awts_contradicted =
        is_stated("awt.new_work_limit") || !infer(fmt::format("awt.total={}", total));
    if (reliance().awts_contradicted) return false;
    facts_.notes.push_back(fmt::format(
        "More requests ran at once than the usual AWTs allow, with no sign of waiting, so awt.total "
        "is taken as {}. State it with --logged awt.total=N, or export ResUsageSAWT.",
        total));
    return true;
  }
  // With no reserve, expedited work needs a limit that leaves some of the pool.
  std::erase_if(passers, [&](const std::string& name) {
    return is_background(name) || is_stated("awt.new_work_limit") ||
           is_stated(workload_key(name, "priority")) || !infer(workload_key(name, "expedite=true"));
  });
  if (passers.empty()) return false;
  facts_.notes.push_back(
      fmt::format("Workloads that did not wait for AWTs while others did are taken as expedited: {}.",
                  listed_names(passers)));
  return true;
}

void Settling::add_up() {
  const Calibration::Totals& totals = log_.calibration->totals;
  const auto share = [&](double time_s) {
    return totals.run_s > 0 ? std::max(0.0, time_s / totals.run_s) : 0;
  };
  reliance().awt_wait_share = share(totals.awt_wait_s);
  reliance().cpu_wait_share = share(totals.cpu_wait_s);
  reliance().borrowed_share = share(totals.borrowed_s);
  reliance().guessed_share = share(totals.guessed_s);
  reliance().cpu_logged_share = log_.background.logged_share();
  reliance().cores_known = log_.system.cores < kForever;
  facts_.log->cores_peak = log_.calibration->congestion.cores_peak;
  facts_.log->awts_peak = log_.calibration->congestion.awts_peak;
}

}  // namespace ampflow::traces
