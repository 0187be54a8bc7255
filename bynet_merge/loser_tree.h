#pragma once
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace ampflow::bynet_merge {

// The k-way merge, as the BYNET does it: a tournament whose inner nodes remember who lost there, so that the
// next winner costs one comparison a level. Of equal keys, the one from the lowest source comes first.
class LoserTree {
 public:
  using Key = std::uint64_t;
  // The key of a source that has run dry.
  static constexpr Key kExhausted = ~Key{0};

  // Starts a merge of `sources` sorted runs; first_key(source) gives the key at the head of each.
  template <class FirstKey>
  void start(std::size_t sources, FirstKey first_key) {
    leaves_ = std::bit_ceil(sources);
    nodes_.resize(2 * leaves_);
    for (std::size_t source = 0; source < leaves_; ++source) {
      nodes_[leaves_ + source] = entry(source < sources ? first_key(source) : kExhausted, source);
    }
    // Play upward, leaving winners in the nodes; then downward, replacing each by the entry that it beat.
    for (std::size_t node = leaves_ - 1; node > 0; --node) {
      nodes_[node] = std::min(nodes_[2 * node], nodes_[2 * node + 1]);
    }
    winner_ = nodes_[1];
    for (std::size_t node = 1; node < leaves_; ++node) {
      nodes_[node] = std::max(nodes_[2 * node], nodes_[2 * node + 1]);
    }
  }

  [[nodiscard]] bool done() const { return winner_ >> 64 == kExhausted; }
  [[nodiscard]] std::size_t winner() const { return static_cast<std::size_t>(winner_); }

  // The winner's source has moved on to `next_key`.
  void advance(Key next_key) {
    Entry rising = entry(next_key, winner());
    for (std::size_t node = (leaves_ + winner()) / 2; node > 0; node /= 2) {
      // No branch: who wins is as good as random.
      const Entry swap = (rising ^ nodes_[node]) & -static_cast<Entry>(nodes_[node] < rising);
      nodes_[node] ^= swap;
      rising ^= swap;
    }
    winner_ = rising;
  }

 private:
  using Entry = unsigned __int128;
  static Entry entry(Key key, std::size_t source) { return Entry{key} << 64 | source; }

  std::vector<Entry> nodes_;
  std::size_t leaves_ = 0;
  Entry winner_ = entry(kExhausted, 0);
};

}  // namespace ampflow::bynet_merge
