#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/log/kept_settings.h"
#include "traces/log/settling.h"
#include "traces/log/throttles.h"
#include "traces/settings/setting.h"

// What becomes of DelayTime.
namespace ampflow::traces {
namespace {

std::string counted_as(bool all_amp_only) { return all_amp_only ? " all-AMP requests" : ""; }

}  // namespace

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
}

// The waits that no throttle and no lock of the replay puts back.
void Settling::add_up_fixed_waits() {
  double kept_s = survey_.fixed_delay_s;
  for (std::size_t workload = 0; workload < survey_.delays.size(); ++workload) {
    if (survey_.delays[workload].requests == 0 || log_.throttled[workload]) continue;
    kept_s += survey_.delays[workload].time_s;
    reliance().delays = DelayTreatment::kKept;
  }
  double lock_s = survey_.lock_s;
  for (const LoggedStream& stream : log_.streams) lock_s += stream.job.keys == 0 ? stream.lock_s : 0;
  const LoggedResponses& responses = survey_.facts.responses;
  const double response_s =
      std::max({responses.mean_s() * static_cast<double>(responses.count()), kept_s, 1e-9});
  reliance().kept_delay_share = kept_s / response_s;
  reliance().lock_share = lock_s / response_s;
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

}  // namespace ampflow::traces
