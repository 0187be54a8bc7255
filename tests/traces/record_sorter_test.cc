#include "traces/record_sorter.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/dice.h"

namespace ampflow::test {
namespace {

TEST(RecordSorter, EqualsAStableSortHoweverOftenItSpills) {
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    traces::RecordSorter sorter(dice.pick<std::size_t>({64, 4'000, 300'000, 10'000'000}));
    const auto latest = dice.pick<std::uint64_t>({0, 20, 1ULL << 62});
    std::vector<std::pair<std::uint64_t, std::string>> records(dice.between(0, 800));
    int serial = 0;
    for (auto& [time, text] : records) {
      time = dice.between<std::uint64_t>(0, latest);
      // A few are longer than a run, and than what is read back at a time.
      text = std::to_string(serial++) + std::string(dice.between(0, dice.one_in(100) ? 150'000 : 40), 'x');
      const auto bytes = std::as_bytes(std::span(text));
      sorter.add(time, {bytes.first(1), bytes.subspan(1)});
    }
    sorter.finish();
    std::ranges::stable_sort(records, {}, [](const auto& record) { return record.first; });

    for (int pass = 0; pass < 2; ++pass) {
      traces::RecordSorter::Reader reader(sorter);
      for (const auto& record : records) ASSERT_EQ(traces::as_text(reader.next()), record.second);
      EXPECT_TRUE(reader.next().empty());
    }
  }
}

}  // namespace
}  // namespace ampflow::test
