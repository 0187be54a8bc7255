#pragma once
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ampflow::fuzz {

// Files and options, from one string of bytes in which a line of @@ stands between the parts. A part that
// begins with -- is an option and its value, such as "--set awt.total=120". Any other is a file.
class Case {
 public:
  explicit Case(std::string_view bytes);
  Case(const Case&) = delete;
  Case& operator=(const Case&) = delete;
  ~Case();

  [[nodiscard]] std::span<const std::string> files() const { return files_; }
  [[nodiscard]] std::vector<std::string> values(std::string_view option) const;
  // Writes it to a temporary folder, and returns its path.
  std::string save(std::string_view bytes);
  // The paths of all of files(), of which there is at least one.
  std::vector<std::string> save_files();

 private:
  std::vector<std::string> files_;
  std::vector<std::pair<std::string, std::string>> options_;
  std::filesystem::path folder_;
  int saved_ = 0;
};

std::string bytes_of_file(const std::filesystem::path& path);

}  // namespace ampflow::fuzz
