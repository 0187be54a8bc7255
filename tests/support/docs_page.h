#pragma once
#include <gtest/gtest.h>

#include "tests/support/workspace.h"

namespace ampflow::test {

// The pages are run as a reader would run them, from the project's root.
class Docs : public testing::Test {
 protected:
  Docs() {
    std::filesystem::create_directory_symlink(AMPFLOW_SOURCE_DIR "/docs", work_.path("docs"));
    std::filesystem::create_directory_symlink(AMPFLOW_BUILD_DIR, work_.path("build"));
    std::filesystem::create_symlink(AMPFLOW_SOURCE_DIR "/README.md", work_.path("README.md"));
  }

  // The page's blocks that are marked as `language`.
  [[nodiscard]] std::vector<std::string> blocks(const std::string& page, const std::string& language) const {
    const std::string text = work_.read(page);
    const std::string opening = "```" + language + "\n";
    std::vector<std::string> found;
    for (std::size_t at = 0; (at = text.find(opening, at)) != std::string::npos;) {
      at += opening.size();
      found.push_back(text.substr(at, text.find("```", at) - at));
    }
    return found;
  }

  // The output of the page's shell blocks that call the program.
  [[nodiscard]] std::string run_blocks(const std::string& page) const {
    std::string script = "set -e\n";
    for (const std::string& block : blocks(page, "sh")) {
      if (block.find("build/ampflow") != std::string::npos) script += block;
    }
    const Exit exit = work_.shell(script);
    EXPECT_EQ(exit.status, 0) << exit.err;
    return exit.out;
  }

  // Each text block of the page is printed by its commands.
  void expect_shown_as_printed(const std::string& page) const {
    const std::string printed = run_blocks(page);
    const std::vector<std::string> shown = blocks(page, "text");
    EXPECT_FALSE(shown.empty());
    for (const std::string& block : shown)
      EXPECT_NE(printed.find(block), std::string::npos) << block << "is not in\n" << printed;
  }

  Workspace work_;
};

}  // namespace ampflow::test
