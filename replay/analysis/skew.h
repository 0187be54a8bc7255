#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "replay/analysis/heavy_values.h"
#include "traces/byte_stream.h"
#include "traces/text/row.h"

namespace ampflow::analysis {

// Where a table's rows go.
struct TableMap {
  [[nodiscard]] int amp_of(std::uint32_t row_hash) const;

  int amps;
  int bucket_bits;
  std::vector<std::uint16_t> owners;
};

// What one candidate primary index would do.
struct KeySkew {
  // 100 * (1 - average / maximum)
  [[nodiscard]] double skew() const;

  std::vector<std::string> columns;
  std::uint64_t rows = 0;
  std::vector<std::uint64_t> amp_rows{};
  std::uint64_t rows_moved = 0;
  std::vector<HeavyValue> heaviest{};
  std::uint64_t untracked_rows_max = 0;  // 0 if the counts of values are exact
};

struct SkewQuestion {
  std::string path;
  std::string encoding;
  traces::Spelling spelling;
  traces::ReadProgress progress;
  std::vector<std::string> keys;  // each COLUMN[,COLUMN]...
  TableMap map;
  std::optional<TableMap> earlier_map;  // from which rows move
};

// Reads the file once, for all the keys. Throws InputError.
std::vector<KeySkew> measure_skew(const SkewQuestion& question);

}  // namespace ampflow::analysis
