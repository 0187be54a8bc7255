#include "core/system.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/hardware.h"
#include "core/limits.h"
#include "core/refusal.h"
#include "core/text.h"

namespace ampflow {
namespace {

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

TableRules table_rules(const Settings& settings, const std::string& name, int amps, bool moved) {
  TableRules rules;
  rules.name = name;
  rules.amps = amps;
  const auto found = settings.tables.find(name);
  if (found == settings.tables.end()) return rules;
  const TableSettings& table = found->second;
  rules.fallback = table.fallback;
  if (table.amps > 0 && !moved) rules.amps = std::min(table.amps, amps);  // a what-if may leave fewer
  if (table.amp_rows.empty()) return rules;

  if (const int stated_amps = table.amps > 0 ? table.amps : table.amps_when_stated;
      std::ssize(table.amp_rows) != rules.amps && std::ssize(table.amp_rows) != stated_amps) {
    refuse(settings, {"table." + name + ".amp_rows"},
           {.what = fmt::format("table.{}.amp_rows has {} numbers, and the table has {} AMPs",
                                printable(name), table.amp_rows.size(), stated_amps),
            .fix = "give one number for each AMP"});
  }
  rules.amp_rows = stretched(table.amp_rows, rules.amps);
  rules.rows_before.resize(rules.amps + 1);
  std::partial_sum(rules.amp_rows.begin(), rules.amp_rows.end(), rules.rows_before.begin() + 1);
  const auto [lightest, heaviest] = std::ranges::minmax_element(rules.amp_rows);
  rules.lightest_amp = static_cast<int>(lightest - rules.amp_rows.begin());
  rules.heaviest_amp = static_cast<int>(heaviest - rules.amp_rows.begin());
  rules.amp_rows.resize(amps);
  return rules;
}

StreamRules stream_rules(const Settings& settings, StreamJob job) {
  const auto found = settings.streams.find(lower_case(job.name));
  if (found == settings.streams.end()) return {job, {}};
  const StreamSettings& stream = found->second;
  job.sessions = stream.sessions.value_or(job.sessions);
  job.pack = stream.pack.value_or(job.pack);
  job.serialize = stream.serialize.value_or(job.serialize);
  job.rows_per_min = stream.rate.value_or(job.rows_per_min);
  job.keys = stream.keys.value_or(job.keys);
  job.zipf = stream.zipf.value_or(job.zipf);
  if (job.zipf > 0 && job.keys == 0 && stream.file_keys.empty()) {
    const std::string prefix = "stream." + found->first;
    refuse(settings, {prefix + ".zipf", prefix + ".keys"},
           {.what = "a Zipf draw needs a number of keys to draw from",
            .fix = "set " + printable(prefix) + ".keys too"});
  }
  return {job, stream.file_keys};
}

bool any_expedited(const Management& management) {
  return std::ranges::any_of(management.regimes, [](const Regime& regime) {
    return std::ranges::any_of(regime.workloads, &WorkloadRules::expedited);
  });
}

}  // namespace

System::System(const Settings& settings, const TraceNames& names, std::int64_t origin_day)
    : amps(checked_amps(settings)),
      nodes(checked_nodes(settings)),
      awt(settings),
      awt_memory_mb(settings.awt.memory_mb),
      flow(settings),
      management(settings, names, origin_day),
      deadlock_check_ns(round_nanos(settings.locks.deadlock_check_s * kSecond)),
      latency_ns(round_nanos(settings.bynet.latency_us * kMicrosecond)),
      merge_ns_per_row(kSecond / settings.bynet.merge_rows_per_s),
      bucket_bits(settings.hashmap.bucket_bits),
      cluster_size(settings.hashmap.cluster_size),
      site_map(settings.hashmap.site_map),
      faults(checked_faults(settings, origin_day)),
      hot_standby(settings.cliques.hot_standby),
      restart_ns(round_nanos(settings.cliques.restart_s * kSecond)),
      arrival_rate(settings.replay.arrival_rate),
      interval_ns(settings.replay.interval_s * kSecond),
      backlog_limit(settings.replay.backlog_limit),
      workloads(names.workloads.size()) {
  for (const NodeSpec& node : nodes) {
    for (int resource = 0; resource < kResources; ++resource)
      limited[resource] |= node.capacity[resource] != kUnlimited;
  }
  for (const std::string& name : names.tables)
    tables.push_back(table_rules(settings, lower_case(name), amps, false));
  for (std::size_t table = 0; table < names.tables.size(); ++table) {
    const auto found = settings.tables.find(tables[table].name);
    if (found == settings.tables.end() || !found->second.move_at) continue;
    if (tables.size() > limits::kTables)
      throw InputError({.what = "too many tables", .fix = "move fewer of them"});
    tables[table].moves_to = static_cast<std::uint16_t>(tables.size());
    tables.push_back(table_rules(settings, found->first, amps, true));
  }
  for (const StreamJob& job : names.streams) streams.push_back(stream_rules(settings, job));

  check_awts(settings, awt, any_expedited(management));
  if (flow.longest_wait_ns < flow.first_wait_ns) {
    refuse(settings, {"flow_control.retry_max_ms", "flow_control.retry_ms"},
           {.what = "flow_control.retry_max_ms is below flow_control.retry_ms",
            .fix = "make flow_control.retry_max_ms at least as large"});
  }
}

int System::node_of(int amp) const {
  return static_cast<int>(std::ranges::upper_bound(nodes, amp, {}, &NodeSpec::first_amp) - nodes.begin()) - 1;
}

}  // namespace ampflow
