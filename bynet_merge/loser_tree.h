#pragma once
#include <algorithm>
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
  // The key of a source that has run dry. All others are lower.
  static constexpr Key kExhausted = ~Key{0} - 1;

  // Starts a merge of `sources` sorted runs; first_key(source) gives the key at the head of each.
  template <class FirstKey>
  void start(std::size_t sources, FirstKey first_key) {
    leaves_ = static_cast<std::uint32_t>(std::bit_ceil(sources));
    keys_.resize(std::size_t{2} * leaves_);
    sources_.resize(keys_.size());
    for (std::uint32_t source = 0; source < leaves_; ++source) {
      keys_[leaves_ + source] = source < sources ? first_key(source) : kExhausted;
      sources_[leaves_ + source] = source;
    }
    // Play upward, leaving winners in the nodes; then downward, replacing each by the entry that it beat.
    for (std::size_t node = leaves_ - 1; node > 0; --node) copy(winning_child(node), node);
    copy(1, 0);
    for (std::size_t node = 1; node < leaves_; ++node) copy(winning_child(node) ^ 1, node);
  }

  [[nodiscard]] bool done() const { return keys_[0] == kExhausted; }
  [[nodiscard]] std::size_t winner() const { return sources_[0]; }

  // The winner's source has moved on to `key`.
  void advance(Key key) {
    std::uint32_t source = sources_[0];
    for (std::size_t child = leaves_ + source; child > 1; child /= 2) {
      const std::size_t node = child / 2;
      // The waiting entry is from the other child, and wins a tie if that is the left one. There is no
      // branch, since who wins is as good as random.
      const Key waiting = keys_[node];
      const std::uint32_t swap =
          (source ^ sources_[node]) & -static_cast<std::uint32_t>(waiting < key + child % 2);
      sources_[node] ^= swap;
      source ^= swap;
      keys_[node] = waiting < key ? key : waiting;
      key = waiting < key ? waiting : key;
    }
    keys_[0] = key;
    sources_[0] = source;
  }

 private:
  [[nodiscard]] std::size_t winning_child(std::size_t node) const {
    return 2 * node + (keys_[2 * node + 1] < keys_[2 * node] ? 1 : 0);
  }
  void copy(std::size_t from, std::size_t to) {
    keys_[to] = keys_[from];
    sources_[to] = sources_[from];
  }

  // By node, and node 0 has the winner. Were they pairs, the compiler would move them through vector
  // registers, which takes three times as long.
  std::vector<Key> keys_;
  std::vector<std::uint32_t> sources_;
  std::uint32_t leaves_ = 0;
};

}  // namespace ampflow::bynet_merge
