#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/docs_page.h"

namespace ampflow::test {
namespace {

TEST_F(Docs, TheReadmeShowsWhatItsCommandsPrint) { expect_shown_as_printed("README.md"); }

TEST_F(Docs, TheRecipesShowWhatTheirCommandsPrint) { expect_shown_as_printed("docs/recipes.md"); }

TEST_F(Docs, TheTpumpTableIsWhatItsCommandsPrint) {
  std::map<int, std::vector<double>> figures;  // by sessions: time and deadlocks, then both with serialize
  std::istringstream lines(run_blocks("docs/tpump.md"));
  int sessions = 0;
  for (std::string line; std::getline(lines, line);) {
    const double figure = std::stod(line.substr(line.find_last_of("=:") + 1));
    if (line.starts_with("serialize")) {
      sessions = static_cast<int>(figure);
    } else {
      figures[sessions].push_back(figure);
    }
  }
  ASSERT_EQ(figures.size(), 6);
  for (const auto& [count, row] : figures) {
    EXPECT_THAT(work_.read("docs/tpump.md"),
                testing::HasSubstr(
                    fmt::format("| {} | {:.1f} | {} | {:.1f} |", count, row.at(0), row.at(1), row.at(2))));
    EXPECT_EQ(row.at(3), 0);
  }
}

}  // namespace
}  // namespace ampflow::test
