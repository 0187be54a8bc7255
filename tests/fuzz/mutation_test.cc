#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "tests/fuzz/mutation.h"
#include "tests/fuzz/targets.h"

namespace ampflow::fuzz {
namespace {

std::vector<std::string> seeds_of(const Target& target) {
  namespace fs = std::filesystem;
  const std::set<fs::path> paths(
      fs::directory_iterator(fs::path(AMPFLOW_SOURCE_DIR) / "tests/fuzz/seeds" / target.name), {});
  std::vector<std::string> seeds(paths.size());
  std::ranges::transform(paths, seeds.begin(), bytes_of_file);
  return seeds;
}

// A byte becomes one that means something, or a stretch is lost.
void damage(std::string& bytes, test::Dice& dice) {
  const auto at = dice.between<std::size_t>(0, bytes.size() - 1);
  const char mark = dice.pick({'\0', '\n', '\r', '"', ',', '.', '\\', '[', '\x1b', '\xff'});
  bytes.replace(at, dice.pick({0, 1, 1, 30}), 1, mark);
}

class Mutation : public testing::TestWithParam<std::size_t> {};

TEST_P(Mutation, IsSoundOrRefused) {
  constexpr int kMutants = 300;
  const Target& target = kTargets[GetParam()];
  const std::vector<std::string> seeds = seeds_of(target);
  ASSERT_FALSE(seeds.empty());
  for (const std::string& seed : seeds) EXPECT_TRUE(target.accepts(seed)) << excerpt(seed);

  test::Dice dice(GTEST_FLAG_GET(random_seed));
  int accepted = 0;
  for (int mutant = 0; mutant < kMutants; ++mutant) {
    std::string bytes = seeds[mutant % seeds.size()];
    change_value(bytes, dice);
    if (dice.one_in(2)) damage(bytes, dice);
    ASSERT_NO_THROW(accepted += target.accepts(bytes) ? 1 : 0) << printable(bytes);
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, kMutants);
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Mutation, testing::Range(std::size_t{0}, kTargets.size()),
                         [](const auto& one) { return std::string(kTargets[one.param].name); });

}  // namespace
}  // namespace ampflow::fuzz
