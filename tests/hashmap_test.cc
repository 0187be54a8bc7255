#include <gmock/gmock.h>

#include <algorithm>
#include <set>
#include <utility>

#include "hashmap/bucket_map.h"
#include "hashmap/clusters.h"
#include "hashmap/row_hash.h"
#include "replay/engine/simd_target.h"
#include "tests/support/dice.h"

namespace ampflow::test {
namespace {

using hashmap::make_bucket_map;
using Map = std::vector<std::uint16_t>;
using Words = std::vector<std::uint32_t>;

constexpr std::uint64_t kPrime = 4'294'967'291;

std::uint32_t swapped(std::uint64_t value) {
  return static_cast<std::uint32_t>(value % 65'536 * 65'536 + value / 65'536);
}
std::uint64_t unswapped_hash(std::uint64_t word) { return word * 0x9E3779B6 % kPrime; }

std::vector<int> buckets_per_amp(const Map& map, int amps) {
  std::vector<int> counts(amps);
  for (const std::uint16_t amp : map) ++counts.at(amp);
  return counts;
}

int spread(const Map& map, int amps) {
  const auto [least, most] = std::ranges::minmax(buckets_per_amp(map, amps));
  return most - least;
}

// Whether every bucket that the larger map has on one of the smaller's AMPs is on that AMP in both.
bool differ_only_in_added_amps(const Map& smaller, int smaller_amps, const Map& larger) {
  return std::ranges::equal(smaller, larger,
                            [&](int before, int after) { return before == after || after >= smaller_amps; });
}

class EverySimdTarget : public testing::TestWithParam<std::string> {
  void SetUp() override { engine::choose_simd_target(GetParam()); }
  void TearDown() override { engine::choose_simd_target("best"); }
};
INSTANTIATE_TEST_SUITE_P(RowHash, EverySimdTarget, testing::ValuesIn(engine::simd_targets()));

TEST_P(EverySimdTarget, GivesThePublishedHashesAndBuckets) {
  Words hashes = {0, 1, 2, 3, 4, 5, 6};
  hashmap::hash_rows(hashes, hashes);
  EXPECT_EQ(hashes, (Words{0, 0x79B69E37, 0xF3713C6E, 0x6D27DAA6, 0xE6E278DD, 0x609D1715, 0xDA53B54C}));
  for (std::uint32_t& hash : hashes) hash = hashmap::bucket_of(hash, 20);
  EXPECT_EQ(hashes, (Words{0, 498'537, 997'139, 447'101, 945'703, 395'729, 894'267}));
}

TEST_P(EverySimdTarget, MatchesTheFormulaAtAnyLengthAndAlignment) {
  constexpr std::uint32_t kUntouched = 0xDEADBEEF;
  Dice dice(1);
  for (std::size_t length = 0; length < 70; ++length) {
    for (std::size_t offset = 0; offset < 4; ++offset) {
      Words words(offset + length);
      for (std::uint32_t& word : words)
        word = dice.one_in(4) ? ~dice.between<std::uint32_t>(0, 8) : static_cast<std::uint32_t>(dice.bits());
      Words got(length + 2, kUntouched);
      Words wanted = got;
      for (std::size_t i = 0; i < length; ++i) wanted[1 + i] = swapped(unswapped_hash(words[offset + i]));
      hashmap::hash_rows(std::span(words).subspan(offset), std::span(got).subspan(1, length));
      ASSERT_EQ(got, wanted) << length << " words at " << offset;
    }
  }
}

TEST(RowHash, ColumnsCombineBeforeTheSwapInAnyOrder) {
  using hashmap::combine_row_hashes;
  Dice dice(2);
  for (int round = 0; round < 1000; ++round) {
    const auto a = dice.between<std::uint64_t>(0, kPrime - 1);
    const auto b = dice.between<std::uint64_t>(0, kPrime - 1);
    const auto c = swapped(dice.between<std::uint64_t>(0, kPrime - 1));
    const std::uint32_t both = combine_row_hashes(swapped(a), swapped(b));
    ASSERT_EQ(both, swapped(((a + 1) * (b + 1) - 1) % kPrime));
    ASSERT_EQ(combine_row_hashes(both, c), combine_row_hashes(combine_row_hashes(c, swapped(b)), swapped(a)));
    ASSERT_EQ(combine_row_hashes(c, 0), c);
  }
}

TEST(RowHash, TextIgnoresCaseAndTrailingBlanks) {
  using hashmap::key_word;
  EXPECT_EQ(key_word("Smith  "), key_word("SMITH"));
  EXPECT_NE(key_word(" Smith"), key_word("Smith"));
  EXPECT_EQ(key_word("  "), 0U);
  EXPECT_EQ(key_word(4'294'967'295), 4'294'967'295U);
  EXPECT_NE(key_word(-1), key_word(4'294'967'295));
  EXPECT_NE(key_word(4'294'967'297), key_word(1));
}

TEST(BucketMap, HasThePublishedOwnersOnFourAmps) {
  const Map map = make_bucket_map(4, 20);
  const std::vector<std::vector<int>> buckets = {{5, 17}, {22, 34, 40}, {7, 13, 19}, {15, 26, 36, 38}};
  for (int amp = 0; amp < 4; ++amp) {
    for (const int bucket : buckets[amp]) EXPECT_EQ(map[bucket], amp) << bucket;
  }
}

TEST(BucketMap, FollowsThePublishedRuleUpToSixteenAmps) {
  Map wanted(1 << 20);
  for (int amps = 2; amps <= 16; ++amps) {
    std::vector<int> seen(amps);
    for (std::uint16_t& owner : wanted) {
      if (seen[owner]++ % amps == 0) owner = static_cast<std::uint16_t>(amps - 1);
    }
    ASSERT_TRUE(make_bucket_map(amps, 20) == wanted) << amps;
    EXPECT_LE(spread(wanted, amps), 16);
  }
}

TEST(BucketMap, IsEvenAndGrowsByMovingOnlyToNewAmps) {
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const int bits = dice.pick({16, 16, 20});
    const int fewer = dice.between(1, dice.pick({20, 300, 8'000}));
    const int more = std::max(17, fewer + dice.between(1, dice.pick({1, 50, 8'200})));
    const Map grown = make_bucket_map(more, bits);
    EXPECT_LE(spread(grown, more), 1);
    EXPECT_TRUE(differ_only_in_added_amps(make_bucket_map(fewer, bits), fewer, grown));
  }
}

Map lopsided_map(Dice& dice, int amps) {
  Map map(1 << 16);
  for (std::uint16_t& amp : map) amp = static_cast<std::uint16_t>(dice.between(0, dice.between(0, amps - 1)));
  map.back() = static_cast<std::uint16_t>(amps - 1);
  return map;
}

TEST(BucketMap, GrowsFromASiteMapAsEvenlyAsItCan) {
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const int amps = dice.between(1, 400);
    const Map site = lopsided_map(dice, amps);
    EXPECT_TRUE(make_bucket_map(amps, 16, site) == site);

    const int more = amps + dice.between(1, dice.pick({2, 100, 5'000}));
    const Map grown = make_bucket_map(more, 16, site);
    EXPECT_TRUE(differ_only_in_added_amps(site, amps, grown));
    EXPECT_TRUE(differ_only_in_added_amps(grown, more, make_bucket_map(more + 7, 16, site)));
    // An AMP may be more than one bucket below the fullest only if it was so before, and has lost none.
    const std::vector<int> before = buckets_per_amp(site, more);
    const std::vector<int> after = buckets_per_amp(grown, more);
    const int most = std::ranges::max(after);
    for (int amp = 0; amp < more; ++amp)
      ASSERT_TRUE(after[amp] >= most - 1 || (amp < amps && after[amp] == before[amp])) << amp;
  }
}

TEST(BucketMap, DealsTheBucketsOfLostAmpsEvenly) {
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const int amps = dice.between(2, 400);
    const int fewer = dice.between(1, amps - 1);
    Map site(1 << 16);
    for (std::size_t bucket = 0; bucket < site.size(); ++bucket)
      site[bucket] = static_cast<std::uint16_t>(bucket % amps);
    const Map shrunk = make_bucket_map(fewer, 16, site);
    EXPECT_LE(spread(shrunk, fewer), 1);
    EXPECT_TRUE(differ_only_in_added_amps(shrunk, fewer, site));
  }
}

TEST(Clusters, SpanNodesAndHoldEveryFallbackCopy) {
  for (int seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const int size = dice.between(2, 8);
    const int amps_per_node = dice.between(2, 6);
    std::vector<NodeSpec> nodes(dice.between(1, 12));
    int amps = 0;
    for (NodeSpec& node : nodes) node = {std::exchange(amps, amps + amps_per_node), amps_per_node};

    const hashmap::Clusters clusters(nodes, size);
    for (int amp = 0; amp < amps; ++amp) {
      const auto members = clusters.cluster_of(amp);
      ASSERT_THAT(members.size(), testing::AllOf(testing::Ge(2), testing::Le(size + 1)));
      std::set<int> on_nodes;
      std::multiset<int> holders = {amp};
      for (const int member : members) on_nodes.insert(member / amps_per_node);
      for (std::uint32_t bucket = 1; bucket < members.size(); ++bucket)
        holders.insert(clusters.fallback_amp(amp, bucket));
      EXPECT_EQ(on_nodes.size(), std::min(members.size(), nodes.size()));
      EXPECT_EQ(holders, std::multiset<int>(members.begin(), members.end()));
    }
  }
}

}  // namespace
}  // namespace ampflow::test
