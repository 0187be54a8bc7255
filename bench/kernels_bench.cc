#include <benchmark/benchmark.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "bynet_merge/span_merge.h"
#include "hashmap/row_hash.h"
#include "numa/mailbox.h"

namespace ampflow::bench {
namespace {

void row_hash(benchmark::State& state) {
  std::vector<std::uint32_t> keys(1024);
  std::vector<std::uint32_t> hashes(keys.size());
  std::iota(keys.begin(), keys.end(), 1);
  while (state.KeepRunningBatch(std::ssize(keys))) {
    hashmap::hash_rows(keys, hashes);
    benchmark::ClobberMemory();
  }
}
BENCHMARK(row_hash);

void bynet_merge_ways(benchmark::State& state) {
  constexpr int kItems = 1 << 16;
  std::mt19937_64 random(1);
  std::vector<std::vector<std::uint64_t>> runs(state.range(0));
  for (int item = 0; item < kItems; ++item) runs[random() % runs.size()].push_back(item);
  bynet_merge::LoserTree tree;
  while (state.KeepRunningBatch(kItems)) {
    std::vector<std::span<const std::uint64_t>> spans(runs.begin(), runs.end());
    bynet_merge::merge_spans(tree, std::span(spans), std::identity(),
                             [](std::uint64_t item) { benchmark::DoNotOptimize(item); });
  }
}
BENCHMARK(bynet_merge_ways)->Arg(2)->Arg(64)->Arg(1024);

// What a round pays for being handed to a worker.
void mailbox_round_trip(benchmark::State& state) {
  numa::Mailbox<int> there;
  numa::Mailbox<int> back;
  const std::jthread echo([&] {
    for (int last = 1; last != 0; back.send({&last, 1}))
      there.receive([&](std::span<const int> items) { last = items.back(); });
  });
  const auto exchange = [&](int item) {
    there.send({&item, 1});
    back.receive([](std::span<const int> items) { benchmark::DoNotOptimize(items); });
  };
  while (state.KeepRunning()) exchange(1);
  exchange(0);
}
BENCHMARK(mailbox_round_trip)->UseRealTime();

}  // namespace
}  // namespace ampflow::bench
