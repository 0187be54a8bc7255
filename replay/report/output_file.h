#pragma once
#include <array>
#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "traces/file.h"

namespace ampflow::report {

// A result file, which has no name until it is whole, so that even a kill leaves nothing. Standard output
// ("-"), a pipe or a device is written as it comes. Everything here throws InputError.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void write(std::string_view text);
  void commit() { commit_together(std::array{this}); }

  // At every instant, the files that have these names are all of the earlier result or all of the new one,
  // and the last is there only if the others are.
  static void commit_together(std::span<OutputFile* const> files);

 private:
  void open_partial();
  // Everything has reached the file system, under a hidden name.
  void close();
  void remove_earlier();
  void publish();
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path partial_path_;  // empty if it is written as it comes
  bool nameless_ = false;
  traces::File file_;
  traces::File lock_;  // on the same file, which it keeps beyond close()
  traces::File earlier_;
};

// The file itself, or those at the top of a folder.
std::set<std::string> files_in(const std::string& path);

// Throws InputError if `path` is a folder, one of `inputs`, or a file that is read from a folder among them.
void refuse_to_replace(const std::filesystem::path& path, std::span<const std::string> inputs,
                       const std::string& fix);

}  // namespace ampflow::report
