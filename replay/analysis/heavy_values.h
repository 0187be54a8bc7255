#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace ampflow::analysis {

struct HeavyValue {
  std::string text;  // as first seen, and cut short if long
  std::uint32_t row_hash = 0;
  std::uint64_t rows = 0;
  std::uint64_t uncounted_rows_max = 0;  // it may have had this many more before it was tracked
};

// The most frequent values of a stream, in bounded memory (Misra and Gries). Counts are exact until more than
// `capacity` different values have come. Letter case is ignored.
class HeavyValues {
 public:
  explicit HeavyValues(std::size_t capacity) : capacity_(capacity) {}

  void add(std::string_view text, std::uint32_t row_hash);

  // No value that is not tracked has more rows. 0 while all are.
  [[nodiscard]] std::uint64_t untracked_rows_max() const { return sweeps_; }
  // Heaviest first; only those that repeat, and surely outweigh every untracked one.
  [[nodiscard]] std::vector<HeavyValue> heaviest(std::size_t count) const;

 private:
  std::size_t capacity_;
  std::uint64_t sweeps_ = 0;
  std::unordered_map<std::uint64_t, HeavyValue> tracked_;  // by a hash of the text
};

}  // namespace ampflow::analysis
