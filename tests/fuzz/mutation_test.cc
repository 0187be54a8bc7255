#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "tests/fuzz/targets.h"
#include "tests/support/dice.h"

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

// A number becomes an extreme one, a byte changes, or a stretch is lost or repeated.
void mutate(std::string& bytes, test::Dice& dice) {
  constexpr const char* kDigits = "0123456789";
  const auto at = dice.between<std::size_t>(0, bytes.size() - 1);
  const std::size_t number = bytes.find_first_of(kDigits, at);
  const int way = dice.between(0, 4);
  if (way < 2 && number != std::string::npos) {
    bytes.replace(number, bytes.find_first_not_of(kDigits, number) - number,
                  dice.pick({"0", "1", "-1", "1e-9", "65536", "99999999", "4294967296", "1e300", "nan"}));
  } else if (way < 3) {
    bytes[at] = dice.pick({'\0', '\n', '\r', '"', ',', '.', '\\', '[', '\x1b', '\xff'});
  } else if (way == 3) {
    bytes.erase(at + 1, dice.between(1, 40));
  } else {
    bytes.insert(at, bytes.substr(dice.between<std::size_t>(0, at), dice.between(1, 200)));
  }
}

class Mutation : public testing::TestWithParam<std::size_t> {};

TEST_P(Mutation, IsSoundOrRefused) {
  constexpr int kMutants = 150;
  const Target& target = kTargets[GetParam()];
  const std::vector<std::string> seeds = seeds_of(target);
  ASSERT_FALSE(seeds.empty());
  for (const std::string& seed : seeds) EXPECT_TRUE(target.accepts(seed)) << excerpt(seed);

  test::Dice dice(GTEST_FLAG_GET(random_seed));
  int accepted = 0;
  for (int mutant = 0; mutant < kMutants; ++mutant) {
    std::string bytes = seeds[mutant % seeds.size()];
    for (int count = dice.between(1, 2); count > 0; --count) mutate(bytes, dice);
    ASSERT_NO_THROW(accepted += target.accepts(bytes) ? 1 : 0) << printable(bytes);
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, kMutants);
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Mutation, testing::Range(std::size_t{0}, kTargets.size()),
                         [](const auto& one) { return std::string(kTargets[one.param].name); });

}  // namespace
}  // namespace ampflow::fuzz
