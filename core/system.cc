#include "core/system.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <numeric>

#include "core/input_error.h"
#include "core/limits.h"
#include "core/text.h"

namespace ampflow {
namespace {

// Blames the first of `keys` that the user gave.
[[noreturn]] void refuse(const Settings& settings, std::initializer_list<std::string> keys, Problem problem) {
  for (const std::string& key : keys) {
    const auto stated = settings.stated_at.find(key);
    if (problem.where.empty() && stated != settings.stated_at.end()) problem.where = stated->second;
  }
  throw InputError(problem);
}

int checked_amps(const Settings& settings) {
  if (settings.amps() > limits::kAmps) {
    refuse(settings, {"system.nodes", "system.amps_per_node"},
           {.what = fmt::format("system.nodes x system.amps_per_node is {} AMPs", settings.amps()),
            .fix = fmt::format("keep to {} AMPs in all, the most that Teradata supports", limits::kAmps)});
  }
  return static_cast<int>(settings.amps());
}

void check_awts(const Settings& settings, const AwtRules& awt, bool any_expedited) {
  if (awt.unassigned < 1) {
    refuse(settings, {"awt.expedited_reserve", "awt.total"},
           {.what = "the reserves leave no unassigned AWT",
            .fix = fmt::format("raise awt.total to {} or lower awt.expedited_reserve",
                               awt.total + 1 - awt.unassigned)});
  }
  if (awt.limit[kWork00] > awt.total) {
    refuse(settings, {"awt.new_work_limit"},
           {.what = "awt.new_work_limit is above awt.total",
            .fix = fmt::format("give awt.new_work_limit a value from 1 to {}", awt.total)});
  }
  if (any_expedited && awt.reserve[kWork09] == 0 && awt.limit[kWork08] >= awt.unassigned) {
    refuse(settings, {"awt.new_work_limit", "awt.total"},
           {.what = "expedited work could take every unassigned AWT and leave none for its fallback writes",
            .fix = fmt::format("set awt.expedited_reserve, or keep awt.new_work_limit below {}",
                               awt.unassigned)});
  }
}

// Each new AMP takes the heaviest of the old AMPs that it overlaps, so that no peak is lost.
std::vector<double> stretched(const std::vector<double>& rows, std::int64_t amps) {
  const std::int64_t old_amps = std::ssize(rows);
  std::vector<double> result(amps);
  for (std::int64_t amp = 0; amp < amps; ++amp) {
    result[amp] = *std::max_element(rows.begin() + amp * old_amps / amps,
                                    rows.begin() + ((amp + 1) * old_amps + amps - 1) / amps);
  }
  return result;
}

TableRules table_rules(const Settings& settings, const std::string& name, int amps) {
  TableRules rules;
  const auto found = settings.tables.find(name);
  if (found == settings.tables.end()) return rules;
  const TableSettings& table = found->second;
  rules.fallback = table.fallback;
  if (table.amp_rows.empty()) return rules;

  if (std::ssize(table.amp_rows) != amps && std::ssize(table.amp_rows) != table.amps_when_stated) {
    refuse(settings, {"table." + name + ".amp_rows"},
           {.what = fmt::format("table.{}.amp_rows has {} numbers, and the system has {} AMPs",
                                printable(name), table.amp_rows.size(), table.amps_when_stated),
            .fix = "give one number for each AMP"});
  }
  rules.amp_rows = stretched(table.amp_rows, amps);
  rules.rows_before.resize(amps + 1);
  std::partial_sum(rules.amp_rows.begin(), rules.amp_rows.end(), rules.rows_before.begin() + 1);
  const auto [lightest, heaviest] = std::ranges::minmax_element(rules.amp_rows);
  rules.lightest_amp = static_cast<int>(lightest - rules.amp_rows.begin());
  rules.heaviest_amp = static_cast<int>(heaviest - rules.amp_rows.begin());
  return rules;
}

WorkloadRules workload_rules(const Settings& settings, const std::string& name) {
  const auto found = settings.workloads.find(name);
  const WorkloadSettings workload = found == settings.workloads.end() ? WorkloadSettings{} : found->second;
  return {workload.priority, workload.expedite.value_or(workload.priority == Priority::kTactical)};
}

}  // namespace

System::System(const Settings& settings, const TraceNames& names)
    : amps(checked_amps(settings)),
      cpu_speed(settings.system.cpu_speed),
      awt(settings),
      flow(settings),
      latency_ns(round_nanos(settings.bynet.latency_us * kMicrosecond)),
      merge_ns_per_row(kSecond / settings.bynet.merge_rows_per_s),
      bucket_bits(settings.hashmap.bucket_bits),
      cluster_size(settings.hashmap.cluster_size),
      site_map(settings.hashmap.site_map),
      arrival_rate(settings.replay.arrival_rate),
      interval_ns(settings.replay.interval_s * kSecond),
      backlog_limit(settings.replay.backlog_limit) {
  for (int node = 0; node < settings.system.nodes; ++node) {
    nodes.push_back({node * settings.system.amps_per_node, settings.system.amps_per_node,
                     std::int64_t{settings.system.cores_per_node} * kWholeCorePpm});
  }
  for (const std::string& name : names.workloads)
    workloads.push_back(workload_rules(settings, lower_case(name)));
  for (const std::string& name : names.tables)
    tables.push_back(table_rules(settings, lower_case(name), amps));

  check_awts(settings, awt, std::ranges::any_of(workloads, &WorkloadRules::expedited));
  if (flow.longest_wait_ns < flow.first_wait_ns) {
    refuse(settings, {"flow_control.retry_max_ms", "flow_control.retry_ms"},
           {.what = "flow_control.retry_max_ms is below flow_control.retry_ms",
            .fix = "make flow_control.retry_max_ms at least as large"});
  }
}

}  // namespace ampflow
