#include "replay/report/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "core/input_error.h"
#include "core/text.h"

namespace ampflow::report {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOwnDescriptors = "/proc/self/fd";

// Puts off Ctrl-C and the like while it lives. A signal mask would leave them to the other threads.
class Uninterrupted {
 public:
  Uninterrupted() {
    struct sigaction note{};
    note.sa_handler = [](int signal) { pending = signal; };
    note.sa_flags = SA_RESTART;
    for (std::size_t index = 0; index < kSignals.size(); ++index)
      sigaction(kSignals[index], &note, &before_[index]);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() {
    for (std::size_t index = 0; index < kSignals.size(); ++index)
      sigaction(kSignals[index], &before_[index], nullptr);
    if (const int signal = pending.exchange(0); signal != 0) static_cast<void>(std::raise(signal));
  }

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};
  static inline std::atomic<int> pending = 0;
  std::array<struct sigaction, kSignals.size()> before_{};
};

// Null where a file cannot be given its name later, as on NFS.
std::FILE* open_nameless(const fs::path& folder) {
  if (access(kOwnDescriptors, F_OK) != 0) return nullptr;
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY, 0666);
  return descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
}

// A run keeps a lock on its partial file, so one that has none is of a run that was killed.
void remove_abandoned(const fs::path& path) {
  const std::string start = "." + path.filename().string() + ".";
  std::error_code none;
  for (const fs::directory_entry& entry : fs::directory_iterator(path.parent_path() / ".", none)) {
    const fs::path name = entry.path().filename();
    if (!name.string().starts_with(start) || name.extension() != ".partial" || !entry.is_regular_file(none))
      continue;
    const traces::File file(std::fopen(entry.path().c_str(), "r+b"));
    if (file && flock(fileno(file.get()), LOCK_EX | LOCK_NB) == 0) fs::remove(entry, none);
  }
}

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  std::error_code missing;
  if (path_ == "-") {
    path_ = "standard output";
    file_.reset(fdopen(dup(STDOUT_FILENO), "wb"));
  } else if (fs::is_other(path_, missing)) {
    file_.reset(std::fopen(path_.c_str(), "wb"));
  } else {
    open_partial();
  }
  if (!file_) fail();
}

void OutputFile::open_partial() {
  std::error_code missing;
  if (fs::is_symlink(path_, missing) && fs::exists(path_, missing)) path_ = fs::canonical(path_);
  remove_abandoned(path_);
  partial_path_ = path_.parent_path() / fmt::format(".{}.{}.partial", path_.filename().string(), getpid());
  file_.reset(open_nameless(path_.parent_path() / "."));
  nameless_ = file_ != nullptr;
  if (!nameless_) file_.reset(std::fopen(partial_path_.c_str(), "wbx"));
  if (!file_) fail();
  const int descriptor = fileno(file_.get());
  flock(descriptor, LOCK_EX);
  lock_.reset(fdopen(dup(descriptor), "wb"));
  // A result that was kept from other users stays so.
  if (struct stat earlier{}; stat(path_.c_str(), &earlier) == 0)
    fchmod(descriptor, earlier.st_mode & ACCESSPERMS);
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

void OutputFile::commit_together(std::span<OutputFile* const> files) {
  for (OutputFile* file : files) {
    if (std::fflush(file->file_.get()) != 0) file->fail();
  }
  const Uninterrupted uninterrupted;
  for (OutputFile* file : files) file->close();
  for (std::size_t index = files.size() - 1; index > 0; --index) files[index]->remove_earlier();
  for (OutputFile* file : files) file->publish();
}

void OutputFile::close() {
  const std::string own_path = fmt::format("{}/{}", kOwnDescriptors, fileno(file_.get()));
  if (nameless_ &&
      linkat(AT_FDCWD, own_path.c_str(), AT_FDCWD, partial_path_.c_str(), AT_SYMLINK_FOLLOW) != 0)
    fail();
  if (std::fclose(file_.release()) != 0) fail();
  // Freeing a large file takes long. While it is open, it loses its name at once.
  if (nameless_) earlier_.reset(std::fopen(path_.c_str(), "rb"));
}

void OutputFile::remove_earlier() {
  if (!partial_path_.empty() && unlink(path_.c_str()) != 0 && errno != ENOENT) fail();
}

void OutputFile::publish() {
  if (!partial_path_.empty() && std::rename(partial_path_.c_str(), path_.c_str()) != 0) fail();
}

std::set<std::string> files_in(const std::string& path) {
  std::error_code none;
  if (path == "-") return {};
  if (fs::is_regular_file(path, none)) return {path};
  std::set<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, none)) {
    if (entry.is_regular_file(none)) files.insert(entry.path());
  }
  return files;
}

void refuse_to_replace(const fs::path& path, std::span<const std::string> inputs, const std::string& fix) {
  std::error_code missing;
  const auto is_it = [&](const fs::path& file) { return fs::equivalent(file, path, missing); };
  // A binary trace in a folder is passed over.
  const auto is_read_from_folder = [&](const fs::path& file) {
    return file.extension() != ".aft" && is_it(file);
  };
  const auto holds_it = [&](const std::string& input) {
    return is_it(input == "-" ? "/dev/stdin" : input) ||
           std::ranges::any_of(files_in(input), is_read_from_folder);
  };
  if (path == "-" || !(fs::is_directory(path, missing) || std::ranges::any_of(inputs, holds_it))) return;
  throw InputError(
      {.where = printable(path.string()), .what = "a result would replace this input or folder", .fix = fix});
}

}  // namespace ampflow::report
