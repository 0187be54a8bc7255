#pragma once
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "replay/engine/shard/lane_mask.h"

namespace ampflow::engine {

// One block's AMPs in order of a table's rows. Tasks that start together on an uneven table finish in this
// order, so they need one place in the finish queue between them, not one each.
class Ladder {
 public:
  struct Rung {
    LaneMask lanes;
    double rows;
  };

  Ladder() = default;
  // `lane_rows` must outlive it.
  explicit Ladder(std::span<const double> lane_rows) : rows_of_lane_(lane_rows) {
    std::vector<int> lanes(lane_rows.size());
    std::iota(lanes.begin(), lanes.end(), 0);
    std::ranges::sort(lanes, {}, [&](int lane) { return lane_rows[lane]; });
    for (const int lane : lanes) {
      if (rungs_.empty() || rungs_.back().rows != lane_rows[lane]) rungs_.push_back({0, lane_rows[lane]});
      rungs_.back().lanes |= LaneMask{1} << lane;
    }
  }

  const Rung& operator[](int rung) const { return rungs_[rung]; }

  [[nodiscard]] double rows_of(LaneMask one_lane) const { return rows_of_lane_[std::countr_zero(one_lane)]; }

  // The lowest rung with any of `lanes`, which are all on `from` or above.
  [[nodiscard]] std::uint8_t lowest(LaneMask lanes, std::uint8_t from) const {
    while ((rungs_[from].lanes & lanes) == 0) ++from;
    return from;
  }

  [[nodiscard]] std::uint8_t highest(LaneMask lanes) const {
    auto rung = static_cast<std::uint8_t>(rungs_.size() - 1);
    while ((rungs_[rung].lanes & lanes) == 0) --rung;
    return rung;
  }

 private:
  std::vector<Rung> rungs_;
  std::span<const double> rows_of_lane_;
};

}  // namespace ampflow::engine
