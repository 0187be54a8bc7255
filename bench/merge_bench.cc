#include <benchmark/benchmark.h>

#include <algorithm>
#include <numeric>
#include <parallel/algorithm>
#include <queue>
#include <random>

#include "bynet_merge/span_merge.h"

// Sorted runs of 64-bit keys into one array, on one thread. Times are for one key.
namespace ampflow::bench {
namespace {

using Key = std::uint64_t;
using Runs = std::vector<std::vector<Key>>;

void loser_tree(Runs& runs, std::span<Key> merged) {
  bynet_merge::LoserTree tree;
  std::vector<std::span<const Key>> spans(runs.begin(), runs.end());
  bynet_merge::merge_spans(tree, std::span(spans), std::identity(),
                           [next = merged.data()](Key key) mutable { *next++ = key; });
}

// The unstable one, which has less to do.
void multiway_merge(Runs& runs, std::span<Key> merged) {
  std::vector<std::pair<Key*, Key*>> ranges;
  ranges.reserve(runs.size());
  for (std::vector<Key>& run : runs) ranges.emplace_back(run.data(), run.data() + run.size());
  __gnu_parallel::multiway_merge(ranges.begin(), ranges.end(), merged.data(), std::ssize(merged),
                                 std::less<>(), __gnu_parallel::sequential_tag());
}

void heap(Runs& runs, std::span<Key> merged) {
  using Head = std::pair<Key, std::size_t>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  std::vector<std::size_t> taken(runs.size());
  for (std::size_t run = 0; run < runs.size(); ++run) heads.emplace(runs[run].front(), run);
  for (Key& key : merged) {
    const std::size_t run = heads.top().second;
    key = heads.top().first;
    heads.pop();
    if (++taken[run] < runs[run].size()) heads.emplace(runs[run][taken[run]], run);
  }
}

void merge(benchmark::State& state, decltype(heap) merge_runs) {
  std::vector<Key> sorted(1 << 19);  // too many for a branch predictor to learn
  std::mt19937_64 random(1);
  Runs runs(state.range(0));
  for (Key at_ns = 0; Key & key : sorted)
    runs[random() % runs.size()].push_back(key = at_ns += random() % 1'000'000);
  std::vector<Key> merged(sorted.size());
  while (state.KeepRunningBatch(std::ssize(merged))) merge_runs(runs, merged);
  if (merged != sorted) state.SkipWithError("the result is not in order");
}

void by_ways(benchmark::internal::Benchmark* merge) {
  merge->ArgName("k")->ArgsProduct({{2, 4, 16, 64, 256, 1024, 4096}});
}
BENCHMARK_CAPTURE(merge, ampflow, loser_tree)->Apply(by_ways);
BENCHMARK_CAPTURE(merge, multiway_merge, multiway_merge)->Apply(by_ways);
BENCHMARK_CAPTURE(merge, heap, heap)->Apply(by_ways);

}  // namespace
}  // namespace ampflow::bench
