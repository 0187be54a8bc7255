#include "traces/name_numbers.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "core/input_error.h"
#include "traces/text/decoder.h"

namespace ampflow::traces {

std::uint32_t NameNumbers::number(const Row& row, int column, std::string_view name, Numbers& numbers,
                                  std::vector<std::string>& names, std::size_t limit) {
  if (const auto known = numbers.find(name); known != numbers.end()) return known->second;
  static_cast<void>(row.name(column));  // checked once, when it is new
  count_bytes(row, column, name);
  const auto [folded, is_new] = numbers.try_emplace(name_key(name), names.size());
  const std::uint32_t number = folded->second;
  if (is_new) names.emplace_back(name);
  // The first table stands for none.
  if (names.size() - (names.front().empty() ? 1 : 0) > limit) {
    row.fail(column, fmt::format("more than {} different names in this column", limit),
             "group them under fewer names");
  }
  numbers.try_emplace(std::string(name), number);
  return number;
}

void NameNumbers::count_bytes(const Row& row, int column, std::string_view name) {
  name_bytes_ += name.size() + 1;
  if (name_bytes_ <= limits::kAllNamesBytes) return;
  row.fail(column,
           fmt::format("the names of workloads, tables and streams come to more than {} MB",
                       limits::kAllNamesBytes >> 20),
           "shorten them");
}

std::uint32_t NameNumbers::workload(const Row& row, int column) {
  const std::string_view name = row.has(column) ? row.raw(column) : "default";
  return number(row, column, name, workloads_, names_.workloads, limits::kWorkloads);
}

std::uint16_t NameNumbers::table(const Row& row, int column) {
  if (!row.has(column)) return 0;
  return static_cast<std::uint16_t>(
      number(row, column, row.raw(column), tables_, names_.tables, limits::kTables - 1));
}

std::uint32_t NameNumbers::session(std::string_view name) {
  if (name.empty()) return kNoSession;
  const XXH128_hash_t hash = XXH3_128bits(name.data(), name.size());
  const std::uint32_t number =
      sessions_.try_emplace({hash.low64, hash.high64}, sessions_.size()).first->second;
  if (number < limits::kSessions) return number;
  throw InputError({.what = fmt::format("the input has more than {} sessions", limits::kSessions),
                    .fix = "replay a shorter period, or name no session for requests that stand alone"});
}

std::uint32_t NameNumbers::add_stream(const Row& row, int column, StreamJob job) {
  if (names_.streams.size() == limits::kStreams)
    row.fail(column, fmt::format("more than {} streams", limits::kStreams), "replay a shorter period");
  count_bytes(row, column, job.name);
  names_.streams.push_back(std::move(job));
  return static_cast<std::uint32_t>(names_.streams.size() - 1);
}

}  // namespace ampflow::traces
