#include "traces/work/work.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.h"
#include "core/refusal.h"
#include "core/resources.h"
#include "core/text.h"
#include "traces/aft/kept_trace.h"
#include "traces/work/reshaped_source.h"

namespace ampflow::traces {
namespace {

constexpr const char* kMovesWorkload = "table_moves";

void add_name(std::vector<std::string>& names, const std::string& name) {
  if (!name.empty() && number_of(names, name) == names.size()) names.push_back(name);
}

Reshaping reshaping_of(const Settings& settings, const std::string& name) {
  Reshaping how{.requests = settings.growth.requests, .data = settings.growth.data};
  if (const auto own = settings.workload_growth.find(name); own != settings.workload_growth.end()) {
    how.requests *= own->second.requests;
    how.data *= own->second.data;
  }
  if (const auto own = settings.workloads.find(name); own != settings.workloads.end()) {
    const double shift_s = own->second.shift_s;
    how.drop = own->second.drop;
    how.shift_ns = shift_s < 0 ? -round_nanos(-shift_s * kSecond) : round_nanos(shift_s * kSecond);
    how.skew = own->second.skew;
  }
  return how;
}

// ALTER TABLE to another map copies every row under a READ lock, and then swaps the tables under an EXCLUSIVE
// one.
WholeRequest move_of(const Settings& settings, const TraceNames& names, const std::string& name,
                     Nanos at_ns) {
  constexpr std::uint32_t kCopyCpuPpm = 100'000;
  const TableSettings& table = settings.tables.at(name);
  const std::string key = "table." + name;
  if (table.size_gb == 0 || table.amps == 0 || at_ns < 0) {
    refuse(settings, {key + ".move_at"},
           {.what = fmt::format("{} cannot move like this", printable(key)),
            .fix = fmt::format(
                "give {0}.size_gb, {0}.amps for its old map, and a move_at on or after the trace's first day",
                printable(key))});
  }
  const auto number = static_cast<std::uint16_t>(number_of(names.tables, name));
  const double size_mb = table.size_gb * kKbPerMb;
  WholeRequest move{
      .request = {.at_ns = at_ns, .workload = number_of(names.workloads, kMovesWorkload), .step_count = 4},
      .steps = {{.table = number, .kind = StepKind::kLock, .lock = LockMode::kRead},
                {.total_ns = std::min(round_nanos(size_mb / settings.hashmap.move_mb_per_s * kSecond),
                                      limits::kDurationNs),
                 .io_mb = static_cast<float>(2 * size_mb),
                 .bynet_mb = static_cast<float>(size_mb),
                 .cpu_ppm = kCopyCpuPpm,
                 .table = number,
                 .kind = StepKind::kRedistribute},
                {.table = number, .kind = StepKind::kLock, .lock = LockMode::kExclusive},
                {.table = number, .kind = StepKind::kEnd, .moves_table = true}},
      .labels = {}};
  append_label(move.labels, "move " + names.tables[number]);
  return move;
}

}  // namespace

TraceNames names_of_work(const TraceNames& of_trace, const Settings& settings) {
  TraceNames names = of_trace;
  for (const RuleSettings& rule : settings.rules) add_name(names.workloads, rule.workload);
  std::size_t moves = 0;
  for (const auto& [name, table] : settings.tables) {
    if (!table.move_at) continue;
    if (++moves > limits::kListEntries) {
      refuse(settings, {"table." + name + ".move_at"},
             {.what = fmt::format("more than {} tables move", limits::kListEntries),
              .fix = "move fewer of them"});
    }
    add_name(names.tables, name);
    add_name(names.workloads, kMovesWorkload);
  }
  return names;
}

Work::Work(Trace& trace, const Settings& settings)
    : trace_(trace), names_(names_of_work(trace.names(), settings)) {
  ReshapingPlan plan{Classifier(settings, names_), {}, round_nanos(settings.growth_spread_s * kSecond), {}};
  for (const std::string& name : names_.workloads)
    plan.workloads.push_back(reshaping_of(settings, lower_case(name)));
  for (const auto& [name, table] : settings.tables) {
    if (table.move_at)
      plan.added.push_back(move_of(settings, names_, name, table.move_at->at_ns(trace.facts().origin_day)));
  }
  if (trace.passes_once() && plan.shifts_ns().size() > 1) copy_ = aft::keep(trace);
  const bool as_it_stands = settings.rules.empty() && plan.added.empty() &&
                            std::ranges::count(plan.workloads, Reshaping{}) == std::ssize(plan.workloads);
  if (!as_it_stands) plan_ = std::make_shared<const ReshapingPlan>(std::move(plan));
}

std::unique_ptr<RequestSource> Work::requests(bool with_labels) const {
  return plan_ ? reshaped(copy_ ? *copy_ : trace_, plan_, with_labels) : trace_.requests(with_labels);
}

}  // namespace ampflow::traces
