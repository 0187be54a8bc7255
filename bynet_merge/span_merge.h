#pragma once
#include <algorithm>
#include <span>
#include <utility>

#include "bynet_merge/loser_tree.h"

namespace ampflow::bynet_merge {

// Calls take(item) for the items of all `runs` in order of key_of(item), and leaves the runs empty.
// `tree` is passed in so that frequent small merges allocate nothing.
template <class Item, class KeyOf, class Take>
void merge_spans(LoserTree& tree, std::span<std::span<const Item>> runs, KeyOf key_of, Take take) {
  if (runs.size() <= 1) {
    for (std::span<const Item>& run : runs) std::ranges::for_each(std::exchange(run, {}), take);
    return;
  }
  const auto head_key = [&](std::size_t run) -> LoserTree::Key {
    return runs[run].empty() ? LoserTree::kExhausted : key_of(runs[run].front());
  };
  for (tree.start(runs.size(), head_key); !tree.done();) {
    const std::size_t run = tree.winner();
    take(runs[run].front());
    runs[run] = runs[run].subspan(1);
    // Among many runs, the processor no longer sees that each is read in order.
    constexpr std::size_t kAhead = 64 / sizeof(Item) + 1;
    if (runs[run].size() > kAhead) __builtin_prefetch(&runs[run][kAhead]);
    tree.advance(head_key(run));
  }
}

}  // namespace ampflow::bynet_merge
