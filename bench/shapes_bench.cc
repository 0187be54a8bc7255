#include <benchmark/benchmark.h>

#include "bench/event_heap.h"
#include "bench/shape_cases.h"
#include "replay/suite/timing.h"

// The engine on the shapes of `ampflow bench`, beside an event heap.
namespace ampflow::bench {
namespace {

void count_tasks(benchmark::State& state, const std::function<std::uint64_t()>& run) {
  double amp_tasks = 0;
  while (state.KeepRunning()) amp_tasks += static_cast<double>(run());
  state.counters["amp_tasks"] = {amp_tasks, benchmark::Counter::kIsRate};
}

void shape_engine(benchmark::State& state) {
  const suite::Case given = shape_case(state);
  const numa::Topology topology;
  const auto threads = static_cast<int>(state.range(1));
  count_tasks(state, [&] { return suite::time_replay(given, topology, threads).amp_tasks; });
}
BENCHMARK(shape_engine)
    ->ArgNames({"shape", "threads"})
    ->ArgsProduct({shape_numbers(), {1, 2}})
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

void shape_event_heap(benchmark::State& state) {
  const suite::Case given = shape_case(state);
  const System system(given.settings, given.names);
  count_tasks(state, [&] { return EventHeap(system, given.trace).run(); });
}
BENCHMARK(shape_event_heap)
    ->ArgName("shape")
    ->ArgsProduct({shape_numbers()})
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace ampflow::bench
