#pragma once
#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/slot_pool.h"

namespace ampflow::engine {

// The locked rows of one table in one block. Every row write adds one and removes it again, so this is a flat
// table with linear probing, which allocates nothing and leaves no tombstones.
class RowLocks {
 public:
  using Key = std::uint64_t;
  struct Row {
    Key key = 0;
    Slot request = kNoSlot;  // which marks a free place
    std::uint8_t lane = 0;
  };

  [[nodiscard]] bool empty() const { return count_ == 0; }
  // kNoSlot if nobody holds it.
  [[nodiscard]] Slot holder_of(Key key) const { return rows_[place_of(key)].request; }

  template <class Test>
  [[nodiscard]] bool any_of(Test test) const {
    return !empty() &&
           std::ranges::any_of(rows_, [&](const Row& row) { return row.request != kNoSlot && test(row); });
  }

  // Returns false if it was there already.
  bool add(const Row& row) {
    Row& place = rows_[place_of(row.key)];
    if (place.request != kNoSlot) return false;
    place = row;
    if (++count_ * kSparseness > rows_.size()) grow();
    return true;
  }

  void remove(Key key) {
    std::size_t gap = place_of(key);
    for (std::size_t next = (gap + 1) & mask_; rows_[next].request != kNoSlot; next = (next + 1) & mask_) {
      const bool may_move_up = ((next - home_of(rows_[next].key)) & mask_) >= ((next - gap) & mask_);
      if (may_move_up) rows_[std::exchange(gap, next)] = rows_[next];
    }
    rows_[gap].request = kNoSlot;
    if (--count_ == 0 && rows_.size() > kPlacesKeptMax) *this = RowLocks();
  }

 private:
  // Mostly empty, so that a probe seldom goes on and its branch is foreseen.
  static constexpr std::size_t kSparseness = 6;
  // Table locks look at every place, so one great transaction must not leave many behind.
  static constexpr std::size_t kPlacesKeptMax = 4096;

  [[nodiscard]] std::size_t home_of(Key key) const { return key * 0x9E37'79B9'7F4A'7C15 >> 32 & mask_; }

  [[nodiscard]] std::size_t place_of(Key key) const {
    std::size_t place = home_of(key);
    while (rows_[place].request != kNoSlot && rows_[place].key != key) place = (place + 1) & mask_;
    return place;
  }

  void grow() {
    const std::vector<Row> old = std::exchange(rows_, std::vector<Row>(2 * rows_.size()));
    mask_ = rows_.size() - 1;
    for (const Row& row : old) {
      if (row.request != kNoSlot) rows_[place_of(row.key)] = row;
    }
  }

  std::vector<Row> rows_ = std::vector<Row>(16);
  std::size_t mask_ = 15;
  std::size_t count_ = 0;
};

}  // namespace ampflow::engine
