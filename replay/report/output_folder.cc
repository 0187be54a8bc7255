#include "replay/report/output_folder.h"

#include <sys/file.h>

#include <algorithm>

#include "core/input_error.h"
#include "core/text.h"

namespace ampflow::report {
namespace {

namespace fs = std::filesystem;

// Until it is closed, other runs wait for their turn.
traces::File locked(const fs::path& folder) {
  traces::File lock(std::fopen(folder.c_str(), "r"));
  if (lock) flock(fileno(lock.get()), LOCK_EX);
  return lock;
}

bool is_meant_as_file(const fs::path& path) {
  std::error_code missing;
  if (fs::exists(path, missing)) return !fs::is_directory(path, missing);
  const std::string ending = lower_case(path.extension().string());
  return path == "-" || ending == ".html" || ending == ".json" || ending == ".csv";
}

}  // namespace

OutputFolder::OutputFolder(fs::path folder, std::vector<std::string> inputs)
    : folder_(std::move(folder)), inputs_(std::move(inputs)) {
  if (is_meant_as_file(folder_)) {
    throw InputError({.where = printable(folder_.string()),
                      .what = "a result is several files, so --out takes a folder",
                      .fix = "write it like --out results; --json prints the figures alone"});
  }
  std::error_code missing;
  if (std::ranges::any_of(
          inputs_, [&](const std::string& input) { return fs::equivalent(input, folder_, missing); })) {
    throw InputError({.where = printable(folder_.string()),
                      .what = "this is also an input, so the results would be read as part of it next time",
                      .fix = "give --out another folder, which may be inside this one"});
  }
  make();
}

OutputFolder::~OutputFolder() {
  files_.clear();
  std::error_code not_empty;
  if (created_) fs::remove(folder_, not_empty);
}

void OutputFolder::make() {
  std::error_code error;
  if (fs::create_directories(folder_, error)) created_ = true;
  if (!error) return;
  throw InputError({.where = printable(folder_.string()),
                    .what = "cannot make this folder: " + error.message(),
                    .fix = "give --out a folder that you may write to"});
}

fs::path OutputFolder::path(const std::string& name) const {
  refuse_to_replace(folder_ / name, inputs_, "give --out another folder");
  return folder_ / name;
}

OutputFile& OutputFolder::add(const std::string& name) { return files_.emplace_back(path(name)); }

void OutputFolder::refuse_files_of_others() const {
  const traces::File lock = locked(folder_);
  std::error_code missing;
  const auto exists = [&](const OutputFile& file) { return fs::exists(file.path(), missing); };
  // The last may have been moved away, as a baseline.
  if (exists(files_.back()) || std::all_of(files_.begin(), std::prev(files_.end()), exists)) return;
  for (const OutputFile& file : files_) {
    if (!fs::is_regular_file(file.path(), missing) || fs::is_empty(file.path(), missing)) continue;
    throw InputError({.where = printable(file.path().string()),
                      .what = "a result would replace this file, and with no " +
                              files_.back().path().filename().string() +
                              " beside it, it may not be an earlier one",
                      .fix = "give --out another folder, or remove the file"});
  }
}

void OutputFolder::commit() {
  make();  // again, as another run that made it and failed has removed it
  std::vector<OutputFile*> files;
  files.reserve(files_.size());
  for (OutputFile& file : files_) files.push_back(&file);
  const traces::File lock = locked(folder_);
  OutputFile::commit_together(files);
}

}  // namespace ampflow::report
