#include "tests/support/random_conditions.h"

#include <algorithm>

namespace ampflow::test {
namespace {

ThrottleSettings random_throttle(Dice& dice) {
  ThrottleSettings throttle{.limit = dice.pick({0, 1, 2, 6}), .all_amp_only = dice.one_in(3)};
  if (dice.one_in(3)) throttle.exempt = {"b"};
  return throttle;
}

void add_throttles(Dice& dice, Settings& settings) {
  settings.throttle = random_throttle(dice);
  settings.throttle.limit *= 3;
  for (const char* name : {"a", "c"}) settings.workloads[name].throttle = random_throttle(dice);
  for (const char* name : {"lumpy", "small"}) settings.tables[name].throttle = random_throttle(dice);
}

void add_scheduler(Dice& dice, Settings& settings) {
  const bool with_groups = dice.one_in(2);
  settings.partition_weights = {{"p", 60}, {"q", dice.pick({5.0, 40.0})}};
  for (auto& [name, workload] : settings.workloads) {
    if (dice.one_in(4)) continue;
    if (with_groups) {
      workload.group = dice.pick<std::string>({name, name, "a"});
      settings.groups[workload.group] = {dice.pick<std::string>({"p", "q", ""}),
                                         dice.pick({1.0, 10.0, 25.0})};
    } else {
      workload.priority = Priority::kSlg;
      workload.share = dice.pick({1.0, 12.5, 30.0});
      workload.tier = dice.between(1, 3);
    }
  }
}

void add_data(Dice& dice, Case& made, Nanos scale_ns) {
  const double mb = to_seconds(scale_ns) * 100;
  made.settings.system.disk_mb_per_s = dice.pick({0, 150, 2000});
  made.settings.system.bynet_mb_per_s = dice.pick({0, 150, 2000});
  for (TestRequest& request : made.requests) {
    for (Step& step : request.steps) {
      for (float* moved : {&step.io_mb, &step.bynet_mb})
        *moved = static_cast<float>(mb * dice.pick({0.0, 0.0, 0.3, 1.0, 5.0}));
      step.lock_wait = step.kind == StepKind::kSingle && dice.one_in(4);
    }
  }
}

void add_window(Dice& dice, Settings& settings, Nanos from_ns, Nanos until_ns) {
  WindowSettings& window = settings.windows.emplace_back();
  window.from_ns = from_ns % kDay;
  window.until_ns = until_ns % kDay;
  window.changes = {
      [limit = dice.between(0, 4), loads = dice.between(0, 4), low = dice.one_in(2)](Settings& changed) {
        changed.workloads["a"].throttle.limit = limit;
        changed.partition_weights["p"] = 1 + limit;
        changed.workloads["c"].priority = low ? Priority::kLow : Priority::kTactical;
        // A load that had to wait a day for its turn would make a test of short steps last for hours.
        changed.utilities.max_load_tasks = changed.utilities.max_load_tasks > 0 ? 1 + loads : 0;
      }};
}

void add_fault(Dice& dice, Settings& settings, Nanos from_ns, Nanos until_ns) {
  FaultSettings fault{.name = "", .from = {from_ns}};
  if (!dice.one_in(6)) fault.until = {until_ns};
  const int part = dice.between(0, 4);
  if (part < 2) fault.amp = dice.between(0, static_cast<int>(settings.amps()) - 1);
  if (part == 2 || part == 3) fault.node = dice.between(0, static_cast<int>(settings.nodes()) - 1);
  fault.bynet = part == 4;
  settings.faults.push_back(fault);
}

void add_move(Dice& dice, Case& made) {
  made.settings.tables["small"].move_at = Moment{};
  std::vector<Step>& steps = made.requests[dice.between<std::size_t>(0, made.requests.size() / 2)].steps;
  if (!steps.empty() && steps[0].kind == StepKind::kStream) return;
  steps.push_back({.table = static_cast<std::uint16_t>(made.names.tables.size() - 1),
                   .kind = StepKind::kEnd,
                   .moves_table = true});
}

}  // namespace

void add_node_group(Dice& dice, Settings& settings) {
  const NodeKind other{dice.between(1, 3), dice.between(1, 6), dice.pick({1, 8}), dice.pick({0.5, 1.0, 1.4})};
  settings.node_groups.push_back({"", {[other](NodeKind& kind) {
                                    kind = {other.nodes, other.amps_per_node, other.cores_per_node,
                                            other.cpu_speed, kind.disk_mb_per_s};
                                  }}});
}

void add_conditions(Dice& dice, Case& made, Nanos scale_ns) {
  if (dice.one_in(4)) return;
  Settings& settings = made.settings;
  const auto some_span = [&] {
    const Nanos from_ns =
        made.requests[dice.between<std::size_t>(0, made.requests.size() - 1)].request.at_ns +
        scale_ns / 4 * dice.between(0, 12);
    return std::pair(from_ns, from_ns + scale_ns / 4 * dice.between(1, 80));
  };
  if (dice.one_in(3)) add_throttles(dice, settings);
  if (dice.one_in(2)) add_scheduler(dice, settings);
  if (dice.one_in(2)) add_data(dice, made, scale_ns);
  if (dice.one_in(4)) add_move(dice, made);
  for (int windows = dice.pick({0, 0, 1, 2}); windows > 0; --windows) {
    const auto [from_ns, until_ns] = some_span();
    add_window(dice, settings, from_ns, until_ns);
  }
  settings.cliques = {dice.between(1, 4), dice.pick({0, 0, 1}),
                      to_seconds(scale_ns) * dice.pick({0.0, 0.5, 3.0})};
  for (int faults = dice.pick({0, 1, 2, 4}); faults > 0; --faults) {
    const auto [from_ns, until_ns] = some_span();
    add_fault(dice, settings, from_ns, until_ns);
  }
}

}  // namespace ampflow::test
