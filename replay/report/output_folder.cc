#include "replay/report/output_folder.h"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "core/input_error.h"
#include "core/text.h"

namespace ampflow::report {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  std::error_code missing;
  if (path_ == "-") {
    path_ = "standard output";
    file_.reset(fdopen(dup(STDOUT_FILENO), "wb"));
  } else if (fs::is_other(path_, missing)) {
    file_.reset(std::fopen(path_.c_str(), "wb"));
  } else {
    if (fs::is_symlink(path_, missing) && fs::exists(path_, missing)) path_ = fs::canonical(path_);
    partial_path_ = path_.parent_path() / fmt::format(".{}.{}.partial", path_.filename().string(), getpid());
    file_.reset(std::fopen(partial_path_.c_str(), "wb"));
  }
  if (!file_) fail();
}

OutputFile::~OutputFile() {
  std::error_code already_published;
  fs::remove(partial_path_, already_published);
}

void OutputFile::fail() const {
  throw InputError({.where = printable(path_.string()),
                    .what = "cannot write it: " + traces::last_os_error(),
                    .fix = "choose a place that you may write to and that has free space"});
}

void OutputFile::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) fail();
}

void OutputFile::close() {
  if (std::fclose(file_.release()) != 0) fail();
}

void OutputFile::publish() {
  if (!partial_path_.empty() && std::rename(partial_path_.c_str(), path_.c_str()) != 0) fail();
}

void refuse_to_replace(const fs::path& path, std::span<const std::string> inputs, const std::string& fix) {
  std::error_code missing;
  const auto is_it = [&](const std::string& input) {
    return fs::equivalent(input == "-" ? "/dev/stdin" : input, path, missing);
  };
  if (path == "-" || !(fs::is_directory(path, missing) || std::ranges::any_of(inputs, is_it))) return;
  throw InputError(
      {.where = printable(path.string()), .what = "a result would replace this input or folder", .fix = fix});
}

OutputFolder::OutputFolder(fs::path folder, std::span<const std::string> inputs)
    : folder_(std::move(folder)), inputs_(inputs) {
  std::error_code error;
  if (std::ranges::any_of(inputs,
                          [&](const std::string& input) { return fs::equivalent(input, folder_, error); })) {
    throw InputError({.where = printable(folder_.string()),
                      .what = "this is also an input, so the results would be read as part of it next time",
                      .fix = "give --out another folder, which may be inside this one"});
  }
  created_ = fs::create_directories(folder_, error);
  if (!error) return;
  throw InputError({.where = printable(folder_.string()),
                    .what = "cannot make this folder: " + error.message(),
                    .fix = "give --out a folder that you may write to"});
}

OutputFolder::~OutputFolder() {
  files_.clear();
  std::error_code not_empty;
  if (created_) fs::remove(folder_, not_empty);
}

OutputFile& OutputFolder::add(const std::string& name) {
  const fs::path path = folder_ / name;
  refuse_to_replace(path, inputs_, "give --out another folder");
  return files_.emplace_back(path);
}

void OutputFolder::commit() {
  for (OutputFile& file : files_) file.close();
  for (OutputFile& file : files_) file.publish();
}

}  // namespace ampflow::report
