#include <benchmark/benchmark.h>

#include <random>

#include "bench/event_heap.h"
#include "replay/analysis/scorecard.h"
#include "replay/engine/engine.h"
#include "tests/support/memory_trace.h"

// The engine alone on 1,000 AMPs, on shapes of work that stress different parts of it.
namespace ampflow::bench {
namespace {

struct Shape {
  double pool_load;     // the share of the AWTs for new work that the requests ask for
  bool uneven = false;  // every AMP has a demand of its own
  bool shared = false;  // CPU is short, workloads have priorities, and a step in four redistributes
};

test::Case empty_case() {
  test::Case made{
      .settings = {}, .names = {.workloads = {"high", "medium", "low"}, .tables = {"", "t"}}, .requests = {}};
  made.settings.system = {.nodes = 25, .amps_per_node = 40, .cores_per_node = 55};
  return made;
}

test::Case queries(const Shape& shape) {
  constexpr int kSteps = 4;
  std::mt19937_64 random(1);
  std::exponential_distribution<double> exponential;
  test::Case made = empty_case();
  if (shape.shared) {
    made.settings.workloads = {{"high", {Priority::kHigh, {}}}, {"low", {Priority::kLow, {}}}};
  } else {
    made.settings.flow_control.queue_limit = 1'000'000;
  }
  for (int amp = 0; shape.uneven && amp < made.settings.amps(); ++amp) {
    made.settings.tables["t"].amp_rows.push_back(static_cast<double>(800 + random() % 400));
  }
  Nanos at_ns = 0;
  for (std::uint32_t number = 0; number < 5'000; ++number) {
    at_ns += round_nanos(exponential(random) * kSteps * kSecond / (50 * shape.pool_load));
    test::TestRequest& request =
        made.requests.emplace_back(test::TestRequest{{.at_ns = at_ns, .workload = number % 3}, {}});
    for (int step = 0; step < kSteps; ++step) {
      const Nanos demand_ns = kMillisecond + round_nanos(exponential(random) * kSecond);
      request.steps.push_back(
          {.total_ns = demand_ns * made.settings.amps(),
           .hot_ns =
               shape.uneven ? 0 : round_nanos(0.3 * exponential(random) * static_cast<double>(demand_ns)),
           .cpu_ppm = shape.shared ? kWholeCorePpm / 10 : 0,
           .place = static_cast<std::uint32_t>(random()),
           .table = 1,
           .kind = shape.shared && step == 1 ? StepKind::kRedistribute : StepKind::kAll});
    }
  }
  return made;
}

// One-row writes with fallback, 500 a second on each AMP.
test::Case rows() {
  std::mt19937_64 random(1);
  test::Case made = empty_case();
  for (std::uint32_t key = 0; key < 500'000; ++key) {
    const Step write{.each_ns = static_cast<Nanos>(200'000 + random() % 1'600'000),
                     .cpu_ppm = kWholeCorePpm / 10,
                     .place = key,
                     .table = 1,
                     .kind = StepKind::kDml,
                     .by_key = true};
    made.requests.push_back({{.at_ns = 2 * kMicrosecond * key}, {write}});
  }
  return made;
}

void replay(benchmark::State& state, const test::Case& given) {
  const System system(given.settings, given.names);
  const numa::Topology topology;
  double amp_tasks = 0;
  while (state.KeepRunning()) {
    if (state.range(0) == 0) {
      amp_tasks += static_cast<double>(EventHeap(system, given.requests).run());
      continue;
    }
    test::MemorySource source(given.requests);
    analysis::Scorecard scorecard(system, given.names);
    const std::array<Observer*, 1> observers = {&scorecard};
    const engine::Run run =
        engine::replay(system, source, observers, topology, {.threads = static_cast<int>(state.range(0))});
    amp_tasks += static_cast<double>(std::move(scorecard).finish(run.outcome).amp_tasks);
  }
  state.counters["amp_tasks"] = {amp_tasks, benchmark::Counter::kIsRate};
}

// Threads 0 stands for the event heap.
void on_threads(benchmark::internal::Benchmark* shape) {
  shape->ArgName("threads")->DenseRange(0, 2)->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(replay, light, queries({0.6}))->Apply(on_threads);
BENCHMARK_CAPTURE(replay, busy, queries({0.95}))->Apply(on_threads);
BENCHMARK_CAPTURE(replay, overload, queries({1.05}))->Apply(on_threads);
BENCHMARK_CAPTURE(replay, uneven, queries({.pool_load = 0.8, .uneven = true}))->Apply(on_threads);
BENCHMARK_CAPTURE(replay, contended, queries({.pool_load = 0.25, .shared = true}))->Apply(on_threads);
BENCHMARK_CAPTURE(replay, rows, rows())->Apply(on_threads);

}  // namespace
}  // namespace ampflow::bench
