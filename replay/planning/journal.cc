#include "replay/planning/journal.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <charconv>
#include <fstream>

#include "core/input_error.h"
#include "core/text.h"

namespace ampflow::planning {

Journal::Journal(std::filesystem::path path, std::uint64_t study) : path_(std::move(path)), study_(study) {
  const std::size_t text_at = line_of(0, "").size();
  std::ifstream lines(path_, std::ios::binary);
  for (std::string line; std::getline(lines, line);) {
    if (line.size() < text_at) continue;
    std::uint64_t trial = 0;
    std::from_chars(line.data(), line.data() + line.size(), trial, 16);
    if (line == line_of(trial, line.substr(text_at))) earlier_[trial] = line.substr(text_at);
  }
}

// The checksum fails both for a line that was cut short and for one of another study.
std::string Journal::line_of(std::uint64_t trial, std::string_view text) const {
  return fmt::format("{:016x} {:016x} {}", trial,
                     XXH3_64bits_withSeed(text.data(), text.size(), study_ ^ trial), text);
}

std::optional<std::string> Journal::find(std::uint64_t trial) const {
  const auto found = earlier_.find(trial);
  return found == earlier_.end() ? std::nullopt : std::optional(found->second);
}

void Journal::add(std::uint64_t trial, std::string_view text) {
  if (!file_) file_.reset(std::fopen(path_.c_str(), earlier_.empty() ? "wb" : "ab"));
  if (!file_) fail();
  // The line before may have been cut short.
  const std::string line = "\n" + line_of(trial, text);
  if (std::fwrite(line.data(), 1, line.size(), file_.get()) != line.size() || std::fflush(file_.get()) != 0)
    fail();
}

void Journal::fail() const {
  throw InputError({.where = printable(path_.string()),
                    .what = "cannot write it: " + traces::last_os_error(),
                    .fix = "give --out a folder that you may write to and that has free space"});
}

}  // namespace ampflow::planning
