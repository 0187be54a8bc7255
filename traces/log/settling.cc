#include "traces/log/settling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/input_error.h"
#include "traces/log/kept_settings.h"
#include "traces/log/log_notes.h"

namespace ampflow::traces {
namespace {

constexpr int kAwtsMax = 500;

}  // namespace

bool Settling::infer(const std::string& assignment) {
  return supply(described_, "inferred from the log:", assignment);
}

void Settling::settle(const UsageTables& usage, const QueryRows& rows, bool what_if) {
  LogFacts& log = facts_.log.emplace(survey_.facts);
  log.workloads.resize(names_.workloads.size());
  take_usage_settings(usage);
  require_amps(rows);
  std::vector<std::string> hardware_notes;
  log.all_amps = log.evidence.settle(described_, what_if, hardware_notes);
  settle_load_tasks();
  settle_awts_per_request(usage);
  check_hidden_delays(rows);
  settle_delays();
  add_up_fixed_waits();
  settle_priorities();
  calibrate();
  if (heed_queue_evidence()) calibrate();
  add_up_calibration();
  note_reliance(log.reliance, described_.import.awts_per_request, log_.background, facts_.notes);
  note_disks();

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

void Settling::require_amps(const QueryRows& rows) const {
  if (rows.file_without_amps.empty() || (is_stated("system.nodes") && is_stated("system.amps_per_node")))
    return;
  throw InputError(
      {.where = rows.file_without_amps,
       .what = "the export has no NumOfActiveAMPs, so it does not show the system's AMPs",
       .fix = "export that column too, or add --logged system.nodes=N --logged system.amps_per_node=N"});
}

void Settling::settle_load_tasks() {
  constexpr std::size_t kLoadTasksMax = 15;
  if (std::cmp_less_equal(survey_.utility_jobs_at_once, described_.utilities.max_load_tasks)) return;
  const std::size_t tasks = std::min(survey_.utility_jobs_at_once, kLoadTasksMax);
  if (!infer(fmt::format("utilities.max_load_tasks={}", tasks))) return;
  facts_.notes.push_back(
      fmt::format("utilities.max_load_tasks is taken as {}, since so many jobs ran at once.", tasks));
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

void Settling::settle_priorities() {
  if (std::ranges::count(names_.workloads, kOverheadWorkload) > 0) {
    infer(workload_key(std::string(kOverheadWorkload), "priority=tactical"));
    infer(workload_key(std::string(kOverheadWorkload), "expedite=false"));
  }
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
// was.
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
      (congestion.queue.waited_s < kWaitedMin * congestion.excess_s || passers_held_s > held_s / 2))
    return raise_awts(fullness);
  return expedite(std::move(passers));
}

// So that a load of `fullness` times the limits fits.
bool Settling::raise_awts(double fullness) {
  const int tight_limit = std::max(log_.system.new_work_limit, log_.system.pool_awts);
  const auto total =
      static_cast<int>(std::min<double>(kAwtsMax, described_.awt.total + 1 + (fullness - 1) * tight_limit));
  reliance().awts_contradicted =
      is_stated("awt.new_work_limit") || !infer(fmt::format("awt.total={}", total));
  if (reliance().awts_contradicted) return false;
  facts_.notes.push_back(fmt::format(
      "More requests ran at once than the usual AWTs allow, with no sign of waiting, so awt.total "
      "is taken as {}. State it with --logged awt.total=N, or export ResUsageSAWT.",
      total));
  return true;
}

bool Settling::expedite(std::vector<std::string> passers) {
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

void Settling::add_up_calibration() {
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

void Settling::note_disks() {
  if (described_.system.disk_mb_per_s <= 0) return;
  facts_.notes.emplace_back(reliance().io == IoSource::kNone
                                ? "The export has no ReqPhysIOKB, so the limit on disks slows nothing."
                                : "Waits for disks are not taken out of the log, so where it was at the "
                                  "limit on disks, they count twice.");
}

}  // namespace ampflow::traces
