#include "tests/support/workspace.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "traces/text/csv_splitter.h"

namespace ampflow::test {

Workspace::Workspace() {
  std::string folder = std::filesystem::temp_directory_path() / "ampflow-test-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("no temporary folder");
  folder_ = folder;
}

Workspace::~Workspace() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void Workspace::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(path(name), std::ios::binary) << bytes;
}

std::string Workspace::read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<CsvRow> Workspace::read_csv(const std::string& name) const {
  struct Rows {
    std::vector<std::vector<std::string>> rows{1};
    void field(std::string_view text) { rows.back().emplace_back(text); }
    void row_end() { rows.emplace_back(); }
  } split;
  traces::CsvSplitter(',', split).feed(read(name));
  std::vector<CsvRow> rows;
  for (std::size_t index = 1; index + 1 < split.rows.size(); ++index) {
    EXPECT_EQ(split.rows[index].size(), split.rows[0].size());
    CsvRow& row = rows.emplace_back();
    for (std::size_t field = 0; field < split.rows[index].size(); ++field)
      row[split.rows[0].at(field)] = split.rows[index][field];
  }
  return rows;
}

Exit Workspace::shell(const std::string& command) const {
  const std::string script = fmt::format("cd '{}' && PATH='{}':$PATH && ( {}\n) >.out 2>.err </dev/null",
                                         folder_.string(), AMPFLOW_BUILD_DIR, command);
  const int status =
      std::system(script.c_str());  // NOLINT(cert-env33-c,concurrency-mt-unsafe): as a user would
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

nlohmann::json Workspace::json(const std::string& arguments) const {
  const Exit exit = shell("ampflow " + arguments + " --json");
  if (exit.status != 0) throw std::runtime_error(exit.err);
  return nlohmann::json::parse(exit.out);
}

std::string Workspace::refusal(const std::string& arguments) const {
  const Exit exit = shell("ampflow " + arguments);
  EXPECT_EQ(exit.status, 2) << arguments;
  EXPECT_EQ(exit.out, "");
  return exit.err;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace ampflow::test
