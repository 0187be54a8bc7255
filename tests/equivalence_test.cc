#include <gtest/gtest.h>

#include <algorithm>

#include "replay/engine/engine.h"
#include "replay/engine/simd_target.h"
#include "tests/support/plain_simulator.h"
#include "tests/support/random_case.h"

namespace ampflow::test {
namespace {

constexpr int kSeedsPerBatch = 50;

Recording replay(const Case& given, const std::string& topology, const engine::HostOptions& options) {
  Recording recording;
  MemorySource source(given.requests);
  const std::array<Observer*, 1> observers = {&recording};
  recording.outcome = engine::replay(System(given.settings, given.names), source, observers,
                                     numa::Topology(topology), options)
                          .outcome;
  return recording;
}

template <class Item>
testing::AssertionResult same(const char* what, const std::vector<Item>& got,
                              const std::vector<Item>& wanted) {
  if (got == wanted) return testing::AssertionSuccess();
  return testing::AssertionFailure() << what << " differ from number "
                                     << std::ranges::mismatch(got, wanted).in1 - got.begin() << " of "
                                     << got.size() << " and " << wanted.size();
}

void expect_same(const Recording& got, const Recording& wanted) {
  ASSERT_TRUE(same("requests", got.requests, wanted.requests));
  ASSERT_TRUE(same("uses of AMPs", got.usage, wanted.usage));
  ASSERT_TRUE(same("periods", got.samples, wanted.samples));
  ASSERT_TRUE(same("periods of nodes", got.node_samples, wanted.node_samples));
  ASSERT_TRUE(same("saturated spans", got.saturated, wanted.saturated));
  ASSERT_EQ(got.outcome, wanted.outcome);
}

// GoogleTest's --gtest_random_seed=N tries other cases.
class EngineEqualsPlainSimulator : public testing::TestWithParam<int> {
 protected:
  static std::uint64_t first_seed() {
    return std::uint64_t{1'000'000} * GTEST_FLAG_GET(random_seed) +
           std::uint64_t{kSeedsPerBatch} * GetParam();
  }
  void TearDown() override { engine::choose_simd_target("best"); }
};

TEST_P(EngineEqualsPlainSimulator, OnEverySimdTargetThreadCountAndTopology) {
  int congested = 0;
  int deadlocked = 0;
  for (std::uint64_t seed = first_seed(); seed < first_seed() + kSeedsPerBatch && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Case given = random_case(seed);
    const Recording wanted = simulate_plainly(given);
    congested += wanted.outcome.retries > 0 ? 1 : 0;
    deadlocked += wanted.outcome.deadlocks > 0 ? 1 : 0;
    if (!wanted.outcome.overloaded) {
      EXPECT_EQ(wanted.requests.size(), wanted.outcome.arrived) << "every replay ends";
    }
    int threads = static_cast<int>(seed);
    for (const std::string& target : engine::simd_targets()) {
      SCOPED_TRACE(target);
      engine::choose_simd_target(target);
      expect_same(replay(given, "core:4 pu:1", {.threads = 1 + threads++ % 4}), wanted);
    }
    engine::choose_simd_target("best");
    expect_same(replay(given, "", {.threads = 2, .always_parallel = true}), wanted);
    if (seed % 5 == 0)
      expect_same(replay(given, "numa:3 core:2 pu:1", {.threads = 5, .always_parallel = true}), wanted);
  }
  EXPECT_GT(deadlocked, kSeedsPerBatch / 10) << "the cases have become too easy";
  EXPECT_GT(congested, kSeedsPerBatch / 10) << "the cases have become too easy";
}

// The engine foresees how long a short step will stand in a long queue, which aborts can cut short.
TEST_P(EngineEqualsPlainSimulator, WhenShortStepsQueueBehindLongOnes) {
  for (std::uint64_t seed = first_seed(); seed < first_seed() + kSeedsPerBatch && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Case given = long_queue_case(seed);
    expect_same(replay(given, "core:2 pu:1", {.threads = 2}), simulate_plainly(given));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, EngineEqualsPlainSimulator, testing::Range(0, 8));

}  // namespace
}  // namespace ampflow::test
