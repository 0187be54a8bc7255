#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/fair_share.h"

namespace ampflow::engine {

// Remembers the latest answers of share_node(). A shard's nodes mostly run the same steps, so one after
// another they come to the same load.
class ShareMemo {
 public:
  void set_shares(const Shares& shares) {
    shares_ = shares;
    for (Answer& answer : answers_) answer.bands.clear();
  }

  // As share_node(), for at least one band.
  template <class Band>
  void share(std::span<Band* const> bands, const Rates& capacity, Rates& used) {
    const auto total = static_cast<std::uint64_t>(used[kCpu] + used[kDisk] + used[kBynet]);
    Answer& answer = answers_[total * 0x9E37'79B9'7F4A'7C15 >> (64 - kAnswerBits)];
    if (answer.is_for(bands, capacity)) {
      for (std::size_t index = 0; index < bands.size(); ++index)
        bands[index]->allowed = answer.bands[index].allowed;
      used = answer.used;
      return;
    }
    share_node(bands, capacity, shares_, used);
    answer.capacity = capacity;
    answer.used = used;
    answer.bands.clear();
    for (const BandLoad* band : bands) answer.bands.push_back(*band);
  }

 private:
  static constexpr int kAnswerBits = 5;

  struct Answer {
    // Differences are gathered, so that there is one branch to miss.
    template <class Band>
    [[nodiscard]] bool is_for(std::span<Band* const> asked, const Rates& asked_capacity) const {
      if (asked.size() != bands.size()) return false;
      std::int64_t differing_bits = differing(capacity, asked_capacity);
      for (std::size_t index = 0; index < bands.size(); ++index) {
        differing_bits |= (bands[index].key ^ asked[index]->key) |
                          (bands[index].weight ^ asked[index]->weight) |
                          differing(bands[index].wanted, asked[index]->wanted);
      }
      return differing_bits == 0;
    }

    Rates capacity{};
    Rates used{};
    std::vector<BandLoad> bands;
  };

  static std::int64_t differing(const Rates& a, const Rates& b) {
    return (a[kCpu] ^ b[kCpu]) | (a[kDisk] ^ b[kDisk]) | (a[kBynet] ^ b[kBynet]);
  }

  Shares shares_;
  std::array<Answer, 1 << kAnswerBits> answers_;
};

}  // namespace ampflow::engine
