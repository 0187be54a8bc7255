#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/workspace.h"

namespace ampflow::test {
namespace {

// The pages are run as a reader would run them, from the project's root.
class Docs : public testing::Test {
 protected:
  Docs() {
    std::filesystem::create_directory_symlink(AMPFLOW_SOURCE_DIR "/docs", work_.path("docs"));
    std::filesystem::create_directory_symlink(AMPFLOW_BUILD_DIR, work_.path("build"));
    std::filesystem::create_symlink(AMPFLOW_SOURCE_DIR "/README.md", work_.path("README.md"));
  }

  // The output of the page's shell blocks that call the program.
  [[nodiscard]] std::string run_blocks(const std::string& page) const {
    const std::string text = work_.read(page);
    std::string script = "set -e\n";
    for (std::size_t at = 0; (at = text.find("```sh\n", at)) != std::string::npos;) {
      at += 6;
      const std::string block = text.substr(at, text.find("```", at) - at);
      if (block.find("build/ampflow") != std::string::npos) script += block;
    }
    const Exit exit = work_.shell(script);
    EXPECT_EQ(exit.status, 0) << exit.err;
    return exit.out;
  }

  Workspace work_;
};

TEST_F(Docs, TheReadmeShowsWhatItsCommandsPrint) {
  const std::string printed = run_blocks("README.md");
  const std::string page = work_.read("README.md");
  const std::size_t shown_at = page.find("```text\n") + 8;
  EXPECT_THAT(printed, testing::HasSubstr(page.substr(shown_at, page.find("```", shown_at) - shown_at)));
}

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
