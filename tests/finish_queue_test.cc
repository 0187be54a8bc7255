#include <gtest/gtest.h>

#include <set>

#include "replay/engine/simd_target.h"
#include "tests/support/dice.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tests/finish_queue_test.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "replay/engine/shard/finish_queue-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// Grows to thousands and drains again, with keys that are spread, tied, rising or falling.
void compare_with_a_set(std::uint64_t seed) {
  test::Dice dice(seed);
  FinishQueue queue;
  std::set<std::pair<std::int64_t, Slot>> wanted;
  SlotNumbers slots;
  const auto spread = dice.pick<std::int64_t>({0, 3, 1'000, 1'000'000'000});
  const auto drift = dice.pick<std::int64_t>({0, 7, -7});
  constexpr int kTurns = 12'000;
  for (int turn = 0; turn < kTurns || !wanted.empty(); ++turn) {
    if (turn < kTurns && (wanted.empty() || dice.between(0, 99) < (turn / 3'000 % 2 == 0 ? 80 : 40))) {
      const std::int64_t key = 1'000'000 + drift * turn + dice.between<std::int64_t>(0, spread);
      queue.push(wanted.emplace(key, slots.take()).first->second, key);
      continue;
    }
    ASSERT_EQ(std::pair(queue.least_key(), queue.least_slot()), *wanted.begin()) << "seed " << seed;
    slots.give_back(queue.least_slot());
    queue.pop();
    wanted.erase(wanted.begin());
    ASSERT_EQ(queue.empty(), wanted.empty());
  }
}

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ampflow::engine {

HWY_EXPORT(compare_with_a_set);

TEST(FinishQueue, GivesKeysInOrderOnEverySimdTarget) {
  for (const std::string& target : simd_targets()) {
    SCOPED_TRACE(choose_simd_target(target));
    for (std::uint64_t seed = 0; seed < 30; ++seed) HWY_DYNAMIC_DISPATCH(compare_with_a_set)(seed);
  }
  choose_simd_target("best");
}

}  // namespace ampflow::engine
#endif
