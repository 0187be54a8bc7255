#include "tests/support/random_case.h"

#include <algorithm>

#include "tests/support/dice.h"
#include "tests/support/random_conditions.h"

namespace ampflow::test {
namespace {

Priority random_priority(Dice& dice) {
  using enum Priority;
  return dice.pick({kTactical, kTop, kHigh, kMedium, kLow});
}

Settings random_settings(Dice& dice, Nanos scale_ns) {
  Settings settings;
  const bool wide = dice.one_in(6);
  settings.system = {.nodes = dice.between(1, wide ? 3 : 6),
                     .amps_per_node = wide ? dice.pick({33, 64, 65, 130}) : dice.between(1, 7),
                     .cores_per_node = dice.pick({1, 2, 5, 40, 1000}),
                     .cpu_speed = dice.pick({1.0, 1.0, 0.7, 2.0})};
  const int reserve = dice.pick({0, 0, 1, 2});
  const int unassigned = dice.pick({2, 3, 6, 12, 56, 110});
  const int level2 = dice.between(0, 2);
  settings.awt = {.total = 24 + unassigned + (reserve > 0 ? 2 * reserve + level2 : 0),
                  .new_work_limit = dice.between(1, reserve > 0 ? unassigned + 4 : unassigned - 1),
                  .expedited_reserve = reserve,
                  .expedited_level2 = level2};
  const double retry_ms = static_cast<double>(scale_ns) / kMillisecond * dice.pick({0.125, 0.5, 1.0});
  settings.flow_control = {dice.pick({1, 2, 5, 20, 100'000}), retry_ms, retry_ms * dice.pick({1, 3, 8})};
  // A long latency puts many events in one round, and one on the grid of the demands makes ties.
  settings.bynet.latency_us =
      std::max(1.0, static_cast<double>(scale_ns) / kMicrosecond * dice.pick({1e-5, 0.01, 0.25, 1.0}));
  settings.bynet.merge_rows_per_s = 1e12 / static_cast<double>(scale_ns);
  settings.hashmap = {.bucket_bits = 16, .cluster_size = dice.between(2, 8)};
  settings.replay = {
      .arrival_rate = dice.pick({1.0, 1.0, 3.0}),
      .interval_s = static_cast<int>(std::max<Nanos>(1, scale_ns * dice.pick({2, 50}) / kSecond)),
      .backlog_limit = dice.one_in(12) ? 25 : 1'000'000};
  for (const char* name : {"a", "b", "c"}) {
    settings.workloads[name].priority = random_priority(dice);
    if (dice.one_in(4)) settings.workloads[name].expedite = dice.one_in(2);
  }
  if (dice.one_in(3)) add_node_group(dice, settings);
  settings.locks.deadlock_check_s = to_seconds(scale_ns) * dice.pick({3.0, 20.0});
  const int load_awts = dice.pick({0, 0, 5, 12});
  settings.utilities = {.max_load_tasks = dice.between(0, 4),
                        .max_load_awt = load_awts,
                        .reject_over_limit = dice.one_in(2),
                        .sleep_s = to_seconds(scale_ns),
                        .tenacity_s = to_seconds(scale_ns) * dice.pick({0.0, 3.0, 100.0}),
                        .max_stream_sessions = dice.pick({0, 4})};
  settings.tables["bare"].fallback = false;
  settings.tables["small"].amps = dice.between(1, static_cast<int>(settings.amps()));
  for (int amp = 0; amp < settings.amps(); ++amp) {
    settings.tables["uneven"].amp_rows.push_back(dice.between(1, 1000));
    settings.tables["lumpy"].amp_rows.push_back(amp == 0 ? 1 : dice.between(0, 2));
  }
  return settings;
}

void add_stream(Dice& dice, Case& made, Step step, Nanos scale_ns) {
  const auto keys = dice.pick<std::uint64_t>({0, 3, 40});
  step.kind = StepKind::kStream;
  step.place = static_cast<std::uint32_t>(made.names.streams.size());
  step.by_key = false;
  step.rows = dice.between<std::uint64_t>(1, 70);
  made.requests.back().steps = {step};
  made.names.streams.push_back({.name = "job" + std::to_string(step.place),
                                .sessions = dice.between<std::uint32_t>(1, 5),
                                .pack = dice.pick<std::uint32_t>({1, 4, 25}),
                                .serialize = dice.one_in(2),
                                .keys = keys,
                                .zipf = keys > 0 ? dice.pick({0.0, 1.1}) : 0,
                                .rows_per_min = dice.one_in(3) ? 120 / to_seconds(scale_ns) : 0});
}

// Puts both phases of one utility after the steps that the request has.
void add_load(Dice& dice, std::vector<Step>& steps, Step step) {
  const int first_phase = static_cast<int>(StepKind::kFastloadLoad) + 2 * dice.between(0, 2);
  step.target_tables = dice.between<std::uint8_t>(1, 5);
  for (const int phase : {first_phase, first_phase + 1})
    steps.emplace_back(step).kind = static_cast<StepKind>(phase);
}

}  // namespace

Case random_case(std::uint64_t seed) {
  Dice dice(seed);
  // From where fractions of a nanosecond decide, to where keys have to be rebased.
  const Nanos scale_ns = dice.pick({4 * kMicrosecond, kMillisecond, kSecond, kSecond, 1000 * kSecond});
  Case made{.settings = random_settings(dice, scale_ns),
            .names = {.workloads = {"a", "b", "c"}, .tables = {"", "bare", "uneven", "lumpy", "small"}},
            .requests = {}};
  const bool on_grid = dice.one_in(2);
  const auto some_time = [&](int quarters) {
    return on_grid ? scale_ns / 4 * dice.between(0, quarters)
                   : dice.between<Nanos>(0, scale_ns / 4 * quarters);
  };
  const int amps = static_cast<int>(made.settings.amps());
  const int crowding = dice.pick({1, 4, 30});
  const bool mostly_narrow = dice.one_in(3);
  const bool with_locks = dice.one_in(2);
  const bool with_utilities = dice.one_in(2);

  Nanos at_ns = some_time(400);
  for (int count = dice.between(1, std::clamp(4000 / amps, 25, 150)); count > 0; --count) {
    if (dice.one_in(crowding)) at_ns += some_time(dice.one_in(20) ? 500 : 6);
    TestRequest& made_request = made.requests.emplace_back();
    made_request.request = {.at_ns = at_ns,
                            .think_ns = dice.one_in(3) ? some_time(4) : 0,
                            .parse_ns = dice.one_in(3) ? some_time(2) : 0,
                            .delay_ns = dice.one_in(10) ? some_time(4) : 0,
                            .session = dice.one_in(3) ? dice.between<std::uint32_t>(0, 5) : kNoSession,
                            .workload = dice.between<std::uint32_t>(0, 2)};
    for (int steps = dice.one_in(30) ? 0 : dice.between(1, 4); steps > 0; --steps) {
      const auto any_kind = static_cast<StepKind>(dice.between(0, with_locks ? 7 : 6));
      const StepKind kind =
          mostly_narrow && !dice.one_in(5) ? dice.pick({StepKind::kSingle, StepKind::kDml}) : any_kind;
      made_request.steps.push_back(
          {.each_ns = some_time(8),
           .total_ns = dice.one_in(2) ? some_time(4) * amps : 0,
           .hot_ns = dice.one_in(3) ? some_time(12) : 0,
           .rows = dice.between<std::uint64_t>(0, 2) * 500,
           .cpu_ppm = dice.pick<std::uint32_t>(
               {0, 0, 100'000, 1'000'000, dice.between<std::uint32_t>(1, 1'000'000)}),
           .place = dice.between<std::uint32_t>(0, dice.one_in(2) ? 2 : 1000),
           .amps = static_cast<std::uint16_t>(
               kind == StepKind::kGroup || dice.one_in(2) ? dice.between(1, amps + 1) : 0),
           .table = dice.between<std::uint16_t>(with_locks ? 3 : 0, 4),
           .kind = kind,
           .lock = kind == StepKind::kLock ? static_cast<LockMode>(dice.between(1, 4)) : LockMode::kNone,
           .by_key = dice.one_in(2),
           .joins_previous = !made_request.steps.empty() && dice.one_in(3)});
    }
    if (!with_utilities || made_request.steps.empty()) continue;
    Step model = made_request.steps.front();
    model.lock = LockMode::kNone;
    if (dice.one_in(25)) {
      add_stream(dice, made, model, scale_ns);
    } else if (dice.one_in(6)) {
      add_load(dice, made_request.steps, model);
    }
  }
  add_conditions(dice, made, scale_ns);
  return made;
}

Case long_queue_case(std::uint64_t seed) {
  Dice dice(seed);
  Case made{.settings = {}, .names = {.workloads = {"a", "b"}, .tables = {""}}, .requests = {}};
  Settings& settings = made.settings;
  settings.system = {.nodes = 2, .amps_per_node = 4, .cores_per_node = dice.pick({4, 1000})};
  settings.awt.new_work_limit = dice.between(3, 8);
  settings.flow_control.queue_limit = 100'000;
  settings.hashmap.bucket_bits = 16;
  settings.locks.deadlock_check_s = dice.pick({2, 5});
  settings.workloads["b"].priority = random_priority(dice);
  const auto step_of = [&](StepKind kind, Nanos longest_ns, bool joins_previous) {
    return Step{.each_ns = dice.between<Nanos>(longest_ns / 2, longest_ns),
                .hot_ns = kind == StepKind::kAll ? dice.between<Nanos>(0, longest_ns) : 0,
                .cpu_ppm = dice.pick<std::uint32_t>({0, 500'000}),
                .place = dice.between<std::uint32_t>(0, 7),
                .kind = kind,
                .by_key = kind == StepKind::kDml,
                .joins_previous = joins_previous};
  };

  for (Nanos at_ns = 0; at_ns < 3 * kSecond; at_ns += dice.between<Nanos>(0, 100 * kMillisecond)) {
    TestRequest& request = made.requests.emplace_back();
    request.request = {.at_ns = at_ns, .workload = dice.between<std::uint32_t>(0, 1)};
    if (dice.one_in(3)) {  // a victim's long step ends with it
      request.steps = {step_of(StepKind::kDml, kSecond, false), step_of(StepKind::kDml, kSecond, false),
                       step_of(StepKind::kAll, 8 * kSecond, true)};
    } else {
      for (int count = 0; count < 3; ++count) {
        request.steps.push_back(step_of(dice.pick({StepKind::kAll, StepKind::kSingle}),
                                        dice.one_in(12) ? kMillisecond : 2 * kSecond, false));
      }
    }
  }
  return made;
}

}  // namespace ampflow::test
