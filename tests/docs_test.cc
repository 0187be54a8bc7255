#include <gtest/gtest.h>

#include <fstream>
#include <set>

#include "tests/support/workspace.h"

namespace ampflow::test {
namespace {

namespace fs = std::filesystem;

// From the project's root.
std::set<std::string> pages() {
  std::set<std::string> found = {"README.md"};
  for (const fs::directory_entry& entry : fs::directory_iterator(AMPFLOW_SOURCE_DIR "/docs")) {
    if (entry.path().extension() == ".md") found.insert("docs" / entry.path().filename());
  }
  return found;
}

std::vector<std::string> between(const std::string& text, const std::string& opening,
                                 const std::string& closing) {
  std::vector<std::string> found;
  for (std::size_t at = 0; (at = text.find(opening, at)) != std::string::npos;) {
    at += opening.size();
    found.push_back(text.substr(at, text.find(closing, at) - at));
  }
  return found;
}

// As GitHub makes them of the headings.
std::set<std::string> anchors_of(const std::string& page) {
  std::set<std::string> anchors;
  for (const std::string& heading : between(page, "# ", "\n")) {
    std::string anchor;
    for (const unsigned char c : heading) {
      if (std::isalnum(c) != 0 || c == '_') anchor += static_cast<char>(std::tolower(c));
      if (c == ' ' || c == '-') anchor += '-';
    }
    anchors.insert(anchor);
  }
  return anchors;
}

// The page's shell blocks that run a command. Options with none are about the shell and the manual, which
// help_test.sh tries.
std::string script_of(const std::string& page) {
  std::string script;
  for (const std::string& block : between(page, "```sh\n", "```")) {
    if (replaced(block, "build/ampflow --", "").find("build/ampflow ") != std::string::npos) script += block;
  }
  return script;
}

std::set<std::string> pages_with_commands() {
  std::set<std::string> found = pages();
  std::erase_if(found, [](const std::string& page) {
    std::ifstream file(fs::path(AMPFLOW_SOURCE_DIR) / page);
    return script_of({std::istreambuf_iterator<char>(file), {}}).empty();
  });
  return found;
}

// A page is run as a reader would run it, from the project's root.
class Manual : public testing::TestWithParam<std::string> {
 protected:
  Manual() {
    fs::create_directory_symlink(AMPFLOW_SOURCE_DIR "/docs", work_.path("docs"));
    fs::create_directory_symlink(AMPFLOW_BUILD_DIR, work_.path("build"));
  }

  Workspace work_;
  const fs::path path_ = fs::path(AMPFLOW_SOURCE_DIR) / GetParam();
  const std::string page_ = work_.read(path_);
};

using Examples = Manual;

TEST_P(Examples, PrintWhatThePageShows) {
#ifdef __SANITIZE_ADDRESS__
  if (page_.find("build/ampflow demo") != std::string::npos)
    GTEST_SKIP() << "the demo is too long for a sanitizer";
#endif
  const Exit exit = work_.shell("set -e\n" + script_of(page_));
  EXPECT_EQ(exit.status, 0) << exit.err;
  for (const std::string& block : between(page_, "```text\n", "```"))
    EXPECT_NE(exit.out.find(block), std::string::npos) << block << "is not in\n" << exit.out;
}

TEST_P(Manual, HasLinksThatResolve) {
  if (GetParam() != "README.md") {
    EXPECT_NE(work_.read(AMPFLOW_SOURCE_DIR "/README.md").find("](" + GetParam()), std::string::npos);
  }
  for (const std::string& link : between(page_, "](", ")")) {
    if (link.starts_with("http")) continue;
    const std::size_t mark = link.find('#');
    const fs::path target = mark == 0 ? path_ : path_.parent_path() / link.substr(0, mark);
    EXPECT_TRUE(fs::exists(target)) << link;
    EXPECT_TRUE(mark == std::string::npos || anchors_of(work_.read(target)).contains(link.substr(mark + 1)))
        << link;
  }
}

std::string page_name(const testing::TestParamInfo<std::string>& page) { return fs::path(page.param).stem(); }

INSTANTIATE_TEST_SUITE_P(Docs, Manual, testing::ValuesIn(pages()), page_name);
INSTANTIATE_TEST_SUITE_P(Docs, Examples, testing::ValuesIn(pages_with_commands()), page_name);

}  // namespace
}  // namespace ampflow::test
