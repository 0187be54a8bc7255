#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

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
  std::uint32_t add_stream(StreamJob job) {
    names_.streams.push_back(std::move(job));
    return static_cast<std::uint32_t>(names_.streams.size() - 1);
  }

  [[nodiscard]] const TraceNames& names() const { return names_; }

 private:
  struct TextHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
  };
  using Numbers = std::unordered_map<std::string, std::uint32_t, TextHash, std::equal_to<>>;

  static std::uint32_t number(const Row& row, int column, std::string_view name, Numbers& numbers,
                              std::vector<std::string>& names, std::size_t limit);

  TraceNames names_;
  Numbers workloads_;
  Numbers tables_;
  Numbers sessions_;
};

}  // namespace ampflow::traces
