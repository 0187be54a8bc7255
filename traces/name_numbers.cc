#include "traces/name_numbers.h"

#include <fmt/format.h>

#include "traces/text/decoder.h"

namespace ampflow::traces {

std::uint32_t NameNumbers::number(const Row& row, int column, std::string_view name, Numbers& numbers,
                                  std::vector<std::string>& names, std::size_t limit) {
  if (const auto known = numbers.find(name); known != numbers.end()) return known->second;
  static_cast<void>(row.name(column));  // checked once, when it is new
  const auto [folded, is_new] = numbers.try_emplace(name_key(name), names.size());
  const std::uint32_t number = folded->second;
  if (is_new) names.emplace_back(name);
  if (names.size() > limit) {
    row.fail(column, fmt::format("more than {} different names in this column", limit),
             "group them under fewer names");
  }
  numbers.try_emplace(std::string(name), number);
  return number;
}

std::uint32_t NameNumbers::workload(const Row& row, int column) {
  const std::string_view name = row.has(column) ? row.raw(column) : "default";
  return number(row, column, name, workloads_, names_.workloads, limits::kWorkloads);
}

std::uint16_t NameNumbers::table(const Row& row, int column) {
  if (!row.has(column)) return 0;
  return static_cast<std::uint16_t>(
      number(row, column, row.raw(column), tables_, names_.tables, limits::kTables));
}

std::uint32_t NameNumbers::session(std::string_view name) {
  if (name.empty()) return kNoSession;
  if (const auto known = sessions_.find(name); known != sessions_.end()) return known->second;
  return sessions_.emplace(name, sessions_.size()).first->second;
}

}  // namespace ampflow::traces
