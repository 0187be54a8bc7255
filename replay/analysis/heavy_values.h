#pragma once
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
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
  explicit HeavyValues(std::size_t capacity) : capacity_(capacity), slots_(std::bit_ceil(4 * capacity + 2)) {}

  void add(std::string_view text, std::uint32_t row_hash);

  // No value that is not tracked has more rows. 0 while all are.
  [[nodiscard]] std::uint64_t untracked_rows_max() const { return sweeps_; }
  // Heaviest first; only those that repeat, and surely outweigh every untracked one.
  [[nodiscard]] std::vector<HeavyValue> heaviest(std::size_t count) const;

 private:
  struct Tracked {
    std::uint64_t hash;  // of the text
    HeavyValue value;
  };

  std::uint32_t& slot_of(std::uint64_t hash);
  void sweep();

  std::size_t capacity_;
  std::uint64_t sweeps_ = 0;
  std::vector<Tracked> tracked_;
  // Places in tracked_, from 1, by open addressing. Most values come once, and a map would allocate for each.
  std::vector<std::uint32_t> slots_;
};

}  // namespace ampflow::analysis
