#include "tests/fuzz/case.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "core/text.h"

namespace ampflow::fuzz {

Case::Case(std::string_view bytes) {
  constexpr std::string_view kDivider = "\n@@\n";
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, bytes.find(kDivider));
    bytes.remove_prefix(std::min(bytes.size(), part.size() + kDivider.size()));
    if (part.starts_with("--")) {
      // No argument of a program can hold a NUL.
      const std::string_view words = part.substr(0, part.find('\0'));
      const std::string_view option = words.substr(0, words.find(' '));
      options_.emplace_back(option, trimmed(words.substr(option.size())));
    } else {
      files_.emplace_back(part);
    }
  }
  if (files_.empty()) files_.emplace_back();

  std::string folder = std::filesystem::temp_directory_path() / "ampflow-fuzz-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("no temporary folder");
  folder_ = folder;
}

Case::~Case() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::vector<std::string> Case::values(std::string_view option) const {
  std::vector<std::string> found;
  for (const auto& [name, value] : options_) {
    if (name == option) found.push_back(value);
  }
  return found;
}

std::string Case::save(std::string_view bytes) {
  const std::filesystem::path path = folder_ / std::to_string(saved_++);
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

std::vector<std::string> Case::save_files() {
  std::vector<std::string> paths(files_.size());
  std::ranges::transform(files_, paths.begin(), [&](const std::string& bytes) { return save(bytes); });
  return paths;
}

std::string bytes_of_file(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace ampflow::fuzz
