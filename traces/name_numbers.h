#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "core/request.h"
#include "traces/text/row.h"

namespace ampflow::traces {

// Numbers the workloads, tables and sessions of a trace as they first appear. Workloads and tables ignore
// letter case, as they do in Teradata, and keep their first spelling.
class NameNumbers {
 public:
  // These take the name from the row's cell, which may be empty.
  std::uint32_t workload(const Row& row, int column);
  std::uint16_t table(const Row& row, int column);
  std::uint32_t session(std::string_view name);
  // `column` holds its name.
  std::uint32_t add_stream(const Row& row, int column, StreamJob job);

  [[nodiscard]] const TraceNames& names() const { return names_; }

 private:
  struct TextHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
  };
  using Numbers = std::unordered_map<std::string, std::uint32_t, TextHash, std::equal_to<>>;

  // Sessions are many, and their names are not needed again.
  using Digest = std::pair<std::uint64_t, std::uint64_t>;
  struct DigestHash {
    std::size_t operator()(const Digest& digest) const noexcept { return digest.first; }
  };

  std::uint32_t number(const Row& row, int column, std::string_view name, Numbers& numbers,
                       std::vector<std::string>& names, std::size_t limit);
  void count_bytes(const Row& row, int column, std::string_view name);

  TraceNames names_;
  Numbers workloads_;
  Numbers tables_;
  std::unordered_map<Digest, std::uint32_t, DigestHash> sessions_;
  std::size_t name_bytes_ = 0;
};

}  // namespace ampflow::traces
