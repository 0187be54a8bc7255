#include "traces/scratch_file.h"

#include <unistd.h>

#include <filesystem>

#include "core/input_error.h"

namespace ampflow::traces {
namespace {

[[noreturn]] void fail() {
  throw InputError({.what = "cannot use a temporary file: " + last_os_error(),
                    .fix = "set TMPDIR to a folder with free space"});
}

}  // namespace

ScratchFile::ScratchFile() {
  std::error_code no_folder;
  std::string path = std::filesystem::temp_directory_path(no_folder) / "ampflow-XXXXXX";
  const int descriptor = no_folder ? -1 : mkstemp(path.data());
  if (descriptor < 0) fail();
  unlink(path.c_str());
  file_.reset(fdopen(descriptor, "w+b"));
  if (!file_ || std::setvbuf(file_.get(), buffer_.data(), _IOFBF, buffer_.size()) != 0) fail();
}

std::uint64_t ScratchFile::append(std::span<const std::byte> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
  size_ += bytes.size();
  return size_ - bytes.size();
}

void ScratchFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  if (std::fflush(file_.get()) != 0) fail();
  if (pread(fileno(file_.get()), bytes.data(), bytes.size(), static_cast<off_t>(offset)) != std::ssize(bytes))
    fail();
}

}  // namespace ampflow::traces
