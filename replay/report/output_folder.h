#pragma once
#include <filesystem>
#include <list>
#include <span>
#include <string>
#include <string_view>

#include "traces/file.h"

namespace ampflow::report {

// A result file, which keeps a temporary name until it is whole. Standard output ("-"), a pipe or a device
// cannot be renamed, and is written as it comes.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  // Everything has reached the file system; only the name is missing.
  void close();
  void publish();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path partial_path_;
  traces::File file_;
};

// Throws InputError if `path` is a folder or one of `inputs`.
void refuse_to_replace(const std::filesystem::path& path, std::span<const std::string> inputs,
                       const std::string& fix);

// The files of one result. Unless commit() is reached, an earlier result in the folder stays as it was.
class OutputFolder {
 public:
  // No file among `inputs` will be replaced.
  OutputFolder(std::filesystem::path folder, std::span<const std::string> inputs);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  OutputFile& add(const std::string& name);
  void commit();

 private:
  std::filesystem::path folder_;
  std::span<const std::string> inputs_;
  bool created_ = false;
  std::list<OutputFile> files_;
};

}  // namespace ampflow::report
