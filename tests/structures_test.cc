#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "bynet_merge/span_merge.h"
#include "core/histogram.h"
#include "core/wait_graph.h"
#include "replay/engine/amp_ledger.h"
#include "tests/support/dice.h"

namespace ampflow::test {
namespace {

using testing::UnorderedElementsAre;

TEST(BynetMerge, EqualsAStableSortOfTheRunsJoined) {
  using Item = std::pair<std::uint64_t, std::size_t>;  // a key, and its run
  Dice dice(1);
  bynet_merge::LoserTree tree;
  for (const std::size_t ways : {0, 1, 2, 3, 7, 64, 1000}) {
    std::vector<std::vector<Item>> runs(ways);
    std::vector<Item> wanted;
    for (std::size_t run = 0; run < ways; ++run) {
      for (int count = dice.between(0, 20); count > 0; --count)
        runs[run].emplace_back(dice.between(0, 50), run);
      std::ranges::sort(runs[run]);
      wanted.insert(wanted.end(), runs[run].begin(), runs[run].end());
    }
    std::ranges::stable_sort(wanted, {}, &Item::first);
    std::vector<std::span<const Item>> spans(runs.begin(), runs.end());
    std::vector<Item> merged;
    bynet_merge::merge_spans(
        tree, std::span(spans), [](const Item& item) { return item.first; },
        [&](const Item& item) { merged.push_back(item); });
    EXPECT_EQ(merged, wanted) << ways << " ways";
  }
}

TEST(Histogram, HasAnExactMeanAndMaximumAndPercentilesWithinOnePercent) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Dice dice(seed);
    std::vector<Nanos> values(dice.between(1, 500));
    std::array<Histogram, 2> halves;
    WideNanos sum_ns = 0;
    for (Nanos& value : values) {
      value = dice.between<Nanos>(0, Nanos{1} << dice.between(0, 55));
      halves[dice.between(0, 1)].add(value);
      sum_ns += value;
    }
    halves[0].add(halves[1]);
    std::ranges::sort(values);
    EXPECT_EQ(halves[0].max_s(), to_seconds(values.back()));
    EXPECT_EQ(halves[0].mean_s(), to_seconds(sum_ns) / static_cast<double>(values.size()));
    for (const int percent : {50, 95, 99}) {
      const double exact = to_seconds(values[(values.size() * percent + 99) / 100 - 1]);
      EXPECT_NEAR(halves[0].percentile_s(percent), exact, exact / 100) << "seed " << seed;
    }
  }
}

TEST(WaitGraph, FindsTheGroupsThatWaitForEachOtherAndNotThoseWaitingOnThem) {
  WaitGraph graph;
  for (const auto& [waiter, awaited] :
       {std::pair(0, 1), {1, 2}, {2, 1}, {2, 3}, {3, 4}, {4, 5}, {5, 3}, {6, 6}, {6, 5}}) {
    graph.add_wait(waiter, awaited);
  }
  EXPECT_THAT(graph.knots(), UnorderedElementsAre(UnorderedElementsAre(1, 2), UnorderedElementsAre(3, 4, 5)));
}

TEST(WaitGraph, FollowsAChainOfAMillion) {
  constexpr std::size_t kLength = 1'000'000;
  WaitGraph graph;
  for (std::size_t waiter = 0; waiter < kLength; ++waiter) graph.add_wait(waiter, (waiter + 1) % kLength);
  EXPECT_THAT(graph.knots(), UnorderedElementsAre(testing::SizeIs(kLength)));
}

TEST(AmpLedger, AddsUpHoldsOfMoreThan292Years) {
  engine::AmpLedger ledger(2);
  ledger.open(0, "");
  const Nanos long_ns = 100 * limits::kYear;
  std::vector<engine::HoldRun> runs(3, {0, 1, 1, long_ns, long_ns});
  runs.push_back({0, 0, 1, 1, 1});
  ledger.record(runs);
  const AmpUsage usage = ledger.close(0).usage;
  EXPECT_EQ(usage.longest_held_amp, 1);
  EXPECT_EQ(to_seconds(usage.busiest_cpu_ns), 300.0 * 365 * 86'400);
}

TEST(AmpLedger, AddsUpHoldsAlikeInMemoryAndOnDisk) {
  for (const std::size_t runs_in_memory : {1, 1000}) {
    engine::AmpLedger ledger(200, runs_in_memory);
    ledger.open(0, "first");
    ledger.open(1, "second");
    const std::vector<engine::HoldRun> runs = {
        {0, 0, 100, 10, 1}, {1, 199, 1, 7, 7}, {0, 90, 20, 5, 2}, {0, 150, 1, 14, 0}};
    for (const engine::HoldRun& run : runs) ledger.record({&run, 1});
    const RequestDetail first = ledger.close(0);
    EXPECT_EQ(first.labels, "first");
    EXPECT_EQ(first.usage, (AmpUsage{.cpu_ns = 140,
                                     .busiest_cpu_ns = 3,
                                     .active_amps = 111,
                                     .longest_held_amp = 90,
                                     .busiest_amp = 90}));
    EXPECT_EQ(ledger.close(1).usage, (AmpUsage{.cpu_ns = 7,
                                               .busiest_cpu_ns = 7,
                                               .active_amps = 1,
                                               .longest_held_amp = 199,
                                               .busiest_amp = 199}));
  }
}

}  // namespace
}  // namespace ampflow::test
