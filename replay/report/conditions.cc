#include "replay/report/conditions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/memory_rules.h"
#include "core/text.h"
#include "replay/report/wording.h"

namespace ampflow::report {
namespace {

constexpr std::size_t kLinesShown = 5;

std::string span_text(const Summary& summary, Nanos from_ns, Nanos until_ns) {
  return until_ns == kNever ? fmt::format("from {} on", summary.stamp(from_ns))
                            : fmt::format("for {} from {}", duration(to_seconds(until_ns - from_ns)),
                                          summary.stamp(from_ns));
}

// A sentence for each of the first few.
void list(const auto& items, std::vector<std::string>& remarks, const auto& sentence) {
  std::ranges::transform(first_few(items, kLinesShown), std::back_inserter(remarks), sentence);
  if (items.size() > kLinesShown)
    remarks.push_back(fmt::format("And {} more like these.", items.size() - kLinesShown));
}

std::string stop_sentence(const Summary& summary, const Stop& stop) {
  const std::string span = span_text(summary, stop.from_ns, stop.until_ns);
  if (stop.until_ns == kNever && summary.score.failed > 0) {
    return fmt::format(
        "THE SYSTEM STOPPED {}: a cluster had no copy left of some rows. {} failed, which response times do "
        "not show.",
        span, counted(summary.score.failed, "request"));
  }
  return fmt::format(
      fmt::runtime(
          stop.cause == Stop::Cause::kRestart
              ? "The system restarted, and ran nothing {}. {} had to start again."
              : "THE SYSTEM STOPPED {}, as two AMPs of one cluster were down. {} had to start again."),
      span, counted(stop.interrupted, "request"));
}

std::string memory_sentence(const Summary& summary, const NodePeaks::Memory& memory) {
  const std::string where = fmt::format("on node {}, in the period from {}", memory.node,
                                        summary.stamp(summary.score.nodes[memory.node].awts_max_period_ns));
  if (memory.nodes_low == 0)
    return fmt::format("Free memory was least {}: {:.0f} MB.", where, memory.free_mb);
  return fmt::format(
      "LOW MEMORY: under {} MB free on {}, and under {} MB on {}. The worst was {:.0f} MB {} {}. The replay "
      "does not slow down for it, as the system would.",
      kMemoryLowMb, counted(memory.nodes_low, "node"), kMemoryCriticalMb, memory.nodes_critical,
      std::abs(memory.free_mb), memory.free_mb < 0 ? "short" : "free", where);
}

void note_faults(const Summary& summary, std::vector<std::string>& notes) {
  const System& system = summary.system;
  const Outcome& outcome = summary.score.outcome;
  const auto missed = std::ranges::count_if(system.faults, [&](const Fault& fault) {
    return fault.from_ns > outcome.end_ns ||
           fault.until_ns + (fault.part == Fault::Part::kNode ? system.restart_ns : 0) <=
               outcome.first_arrival_ns;
  });
  if (missed > 0) {
    notes.push_back(fmt::format(
        "{} fell outside the replay, which ran from {} to {}. Seconds count from the midnight before it.",
        counted(missed, "fault"), summary.stamp(outcome.first_arrival_ns), summary.stamp(outcome.end_ns)));
  }
  const auto has = [&](Fault::Part part) {
    return std::ranges::count(system.faults, part, &Fault::part) > 0;
  };
  if (has(Fault::Part::kBynet) && !system.limited[kBynet])
    notes.emplace_back("A BYNET down halves system.bynet_mb_per_s, which is not set, so it changed nothing.");
  if (has(Fault::Part::kAmp) && !std::ranges::all_of(system.tables, &TableRules::fallback))
    notes.emplace_back(
        "With an AMP down, requests on tables with no fallback ran as if they had it. Teradata would fail "
        "them.");
}

}  // namespace

NodePeaks::NodePeaks(const System& system, const analysis::Score& of_replay) {
  for (int index = 0; index < std::ssize(system.nodes); ++index) {
    const NodeSpec& node = system.nodes[index];
    const analysis::NodeScore& score = of_replay.nodes[index];
    for (int resource = 0; resource < kResources; ++resource) {
      const double rate =
          static_cast<double>(score.used_max[resource]) / static_cast<double>(system.interval_ns);
      busy[resource] = std::max(busy[resource], rate / static_cast<double>(node.capacity[resource]));
      mb_per_s[resource] = std::max(mb_per_s[resource], rate / kKbPerMb);
    }
    if (node.memory_mb == 0) continue;
    const double free_mb = free_memory_mb(system, node, score.awts_max);
    Memory least = memory.value_or(Memory{free_mb, index});
    if (free_mb < least.free_mb) least = {free_mb, index, least.nodes_low, least.nodes_critical};
    least.nodes_low += free_mb < kMemoryLowMb ? 1 : 0;
    least.nodes_critical += free_mb < kMemoryCriticalMb ? 1 : 0;
    memory = least;
  }
}

std::string part_name(const Fault& fault) {
  if (fault.part == Fault::Part::kBynet) return "One BYNET";
  return fmt::format("{} {}", fault.part == Fault::Part::kAmp ? "AMP" : "Node", fault.number);
}

Nanos stopped_ns(const Outcome& outcome) {
  Nanos sum_ns = 0;
  for (const Stop& stop : outcome.stops)
    sum_ns += std::max<Nanos>(0, std::min(stop.until_ns, outcome.end_ns) - stop.from_ns);
  return sum_ns;
}

void remark_on_outages(const Summary& summary, std::vector<std::string>& remarks) {
  const Outcome& outcome = summary.score.outcome;
  list(summary.system.faults, remarks, [&](const Fault& fault) {
    return fmt::format("{} was down {}.", part_name(fault),
                       span_text(summary, fault.from_ns, fault.until_ns));
  });
  list(outcome.stops, remarks, [&](const Stop& stop) { return stop_sentence(summary, stop); });
  list(outcome.catch_ups, remarks, [&](const CatchUp& one) {
    return fmt::format("AMP {} caught up on the writes that it had missed {}.", one.amp,
                       span_text(summary, one.from_ns, one.until_ns));
  });
}

void remark_on_nodes_and_moves(const Summary& summary, std::vector<std::string>& remarks) {
  const NodePeaks peaks(summary.system, summary.score);
  for (const Resource resource : {kDisk, kBynet}) {
    if (!summary.system.limited[resource]) continue;
    remarks.push_back(fmt::format("The busiest node used {:.0f}% of its {} bandwidth over one period.",
                                  100 * peaks.busy[resource], resource == kDisk ? "disk" : "BYNET"));
  }
  if (peaks.memory) remarks.push_back(memory_sentence(summary, *peaks.memory));
  list(summary.score.table_moves, remarks, [&](const RequestResult& move) {
    return fmt::format("The table {} was moving to the new map {}.",
                       excerpt(summary.names.tables[move.moved_table]),
                       span_text(summary, move.start_ns, move.end_ns));
  });
}

std::vector<std::string> condition_notes(const Summary& summary) {
  std::vector<std::string> notes;
  note_faults(summary, notes);
  const NodePeaks peaks(summary.system, summary.score);
  for (const Resource resource : {kDisk, kBynet}) {
    if (!summary.system.limited[resource] || peaks.mb_per_s[resource] > 0) continue;
    notes.push_back(fmt::format("The input has no {}, so the limit on it changed nothing.",
                                resource == kDisk ? "disk I/O (io_mb)" : "BYNET traffic (bynet_mb)"));
  }
  const Regime& regime = summary.system.management.regimes.front();
  std::size_t ungrouped = 0;
  for (std::size_t index = 0; index < regime.workloads.size(); ++index) {
    const std::string& name = summary.names.workloads[index];
    const bool ran = summary.score.workloads[index].response.count() > 0;
    ungrouped += ran && regime.workloads[index].share_class == kTimeshareClass ? 1 : 0;
    const auto leads_here = [&](const RuleSettings& rule) {
      return equal_ignoring_case(rule.workload, name);
    };
    const auto own = summary.settings.workloads.find(lower_case(name));
    if (!ran && std::ranges::any_of(summary.settings.rules, leads_here) &&
        (own == summary.settings.workloads.end() || !own->second.drop))
      notes.push_back(fmt::format("No rule put a request in the workload {}.", excerpt(name)));
  }
  if (regime.shares.has_groups() && ungrouped > 0) {
    notes.push_back(fmt::format("{} with no allocation group ran in the group and partition called default.",
                                counted(ungrouped, "workload")));
  }
  return notes;
}

}  // namespace ampflow::report
