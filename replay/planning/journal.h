#pragma once
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "traces/file.h"

namespace ampflow::planning {

// Finished replays, a line each, so that an interrupted command need not repeat them.
class Journal {
 public:
  // `study` stands for all that the replays have in common. Those of another study are dropped.
  Journal(std::filesystem::path path, std::uint64_t study);

  // `trial` stands for the rest. `text` is one line.
  [[nodiscard]] std::optional<std::string> find(std::uint64_t trial) const;
  void add(std::uint64_t trial, std::string_view text);

 private:
  [[nodiscard]] std::string line_of(std::uint64_t trial, std::string_view text) const;
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::uint64_t study_;
  std::unordered_map<std::uint64_t, std::string> earlier_;
  traces::File file_;
};

}  // namespace ampflow::planning
