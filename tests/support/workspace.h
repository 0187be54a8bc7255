#pragma once
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace ampflow::test {

struct Exit {
  int status = 0;
  std::string out;
  std::string err;
};

using CsvRow = std::map<std::string, std::string>;

// A temporary folder in which to run the program as a user would.
class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, const std::string& bytes) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] std::vector<CsvRow> read_csv(const std::string& name) const;

  // A shell command, in which `ampflow` is the program under test.
  [[nodiscard]] Exit shell(const std::string& command) const;
  // What `ampflow ARGUMENTS --json` prints. It must succeed.
  [[nodiscard]] nlohmann::json json(const std::string& arguments) const;
  // The message of `ampflow ARGUMENTS`, which must exit with 2 and print no result.
  [[nodiscard]] std::string refusal(const std::string& arguments) const;

 private:
  std::filesystem::path folder_;
};

// `text` with every `from` replaced.
std::string replaced(std::string text, const std::string& from, const std::string& to);

}  // namespace ampflow::test
