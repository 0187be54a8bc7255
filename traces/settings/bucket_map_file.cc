#include "traces/settings/bucket_map_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/text/decoder.h"
#include "traces/text/free_table.h"

namespace ampflow::traces {
namespace {

constexpr int kBuckets16 = 1 << 16;
constexpr int kBuckets20 = 1 << 20;
constexpr std::uint16_t kUnlisted = 0xFFFF;

struct MapColumns {
  // The AMP's may well be called HASHAMP(bucket), and stand beside HASHBAKAMP(bucket).
  explicit MapColumns(std::span<const std::string> names) {
    for (int column = static_cast<int>(names.size()) - 1; column >= 0; --column) {
      const std::string key = column_key(names[column]);
      const auto has = [&](std::string_view part) { return key.find(part) != std::string::npos; };
      if (has("bak") || has("fallback")) continue;
      if (has("amp")) {
        amp = column;
      } else if (has("bucket")) {
        bucket = column;
      }
    }
    if (names.size() == 2 && amp != kAbsent) bucket = 1 - amp;
  }
  [[nodiscard]] bool found() const { return amp != kAbsent && bucket != kAbsent; }

  int bucket = kAbsent;
  int amp = kAbsent;
};

}  // namespace

std::vector<std::uint16_t> read_bucket_map(const std::string& path, const std::string& encoding) {
  FreeTable table(decoded(open_bytes(path), encoding), [](std::span<const std::string> names) {
    // Plain names beat a title that happens to speak of AMPs.
    return MapColumns(names).found()
               ? 1 + std::ranges::count_if(
                         names, [](const std::string& name) { return name.find(' ') == std::string::npos; })
               : 0;
  });
  const MapColumns columns(table.names());
  if (!columns.found())
    table.refuse_header("found no header of a bucket map", "name its columns bucket and amp");

  std::vector<std::uint16_t> owners(kBuckets20, kUnlisted);
  std::int64_t last_bucket = 0;
  table.read(Column::Type::kInteger, {}, [&](const Row& row) {
    for (const int column : {columns.bucket, columns.amp}) {
      if (!row.has(column)) row.fail(column, "this cell has no value", "give every row a bucket and its AMP");
    }
    const std::int64_t bucket = row.integer(columns.bucket, 0, kBuckets20 - 1);
    if (owners[bucket] != kUnlisted)
      row.fail(columns.bucket, "an earlier row has this bucket too", "export one map, with each bucket once");
    owners[bucket] = static_cast<std::uint16_t>(row.integer(columns.amp, 0, limits::kAmps - 1));
    last_bucket = std::max(last_bucket, bucket);
  });
  if (last_bucket < kBuckets16) owners.resize(kBuckets16);
  if (const auto gap = std::ranges::find(owners, kUnlisted); gap != owners.end()) {
    throw InputError(
        {.where = printable(path),
         .what = fmt::format("the map lacks {} of {} buckets, of which the first is {}",
                             std::ranges::count(owners, kUnlisted), owners.size(), gap - owners.begin()),
         .fix = "export every bucket from 0 to HASHBUCKET(), with no limit on the rows"});
  }
  return owners;
}

}  // namespace ampflow::traces
