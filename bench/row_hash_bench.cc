#include <benchmark/benchmark.h>

#include <algorithm>
#include <random>

#include "hashmap/bucket_map.h"
#include "hashmap/row_hash.h"
#include "traces/trace.h"

// Times are for one key, in the batches that a replay hashes.
namespace ampflow::bench {
namespace {

void scalar_loop(std::span<const std::uint32_t> keys, std::span<std::uint32_t> hashes) {
  std::ranges::transform(keys, hashes.begin(), [](std::uint64_t key) {
    return std::rotl(static_cast<std::uint32_t>(key * hashmap::kHashFactor % hashmap::kHashModulus), 16);
  });
}

void row_hash(benchmark::State& state, decltype(scalar_loop) hash) {
  std::vector<std::uint32_t> keys(traces::kBatchRows);
  std::ranges::generate(keys, std::mt19937(1));
  std::vector<std::uint32_t> hashes(keys.size());
  while (state.KeepRunningBatch(std::ssize(keys))) {
    hash(keys, hashes);
    benchmark::ClobberMemory();
  }
  scalar_loop(keys, keys);
  if (hashes != keys) state.SkipWithError("the hashes differ");
}
BENCHMARK_CAPTURE(row_hash, ampflow, hashmap::hash_rows);
BENCHMARK_CAPTURE(row_hash, scalar_loop, scalar_loop);

void bucket_map(benchmark::State& state) {
  // The last map is kept, so two sizes take turns.
  for (int turn = 0; state.KeepRunning(); turn ^= 1)
    benchmark::DoNotOptimize(hashmap::make_bucket_map(static_cast<int>(state.range(0)) - turn, 20));
}
BENCHMARK(bucket_map)->ArgName("amps")->Arg(96)->Arg(1'000)->Arg(16'200)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace ampflow::bench
