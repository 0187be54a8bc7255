#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "numa/shared_counter.h"

namespace ampflow::numa {

// A bounded, lock-free ring from one thread to one other. Items cross in batches, and each side looks at the
// other's counter only when its own copy of it says that it must wait.
template <class Item, std::uint32_t kCapacity = 1024>
class Mailbox {
  static_assert((kCapacity & (kCapacity - 1)) == 0, "the counters wrap, so the capacity is a power of two");

 public:
  // Waits for room as often as it has to.
  void send(std::span<const Item> items) {
    while (!items.empty()) {
      if (sender_.own - sender_.other == kCapacity) sender_.other = received_.await_change(sender_.other);
      const std::span<Item> room = run_at(sender_.own, kCapacity - (sender_.own - sender_.other));
      const std::size_t count = std::min(room.size(), items.size());
      std::copy_n(items.begin(), count, room.begin());
      items = items.subspan(count);
      sent_.publish(sender_.own += static_cast<std::uint32_t>(count));
    }
  }

  // Waits for at least one item, and lends take() a span of those that have come.
  template <class Take>
  void receive(Take take) {
    if (receiver_.own == receiver_.other) receiver_.other = sent_.await_change(receiver_.other);
    const std::span<const Item> items = run_at(receiver_.own, receiver_.other - receiver_.own);
    take(items);
    receiver_.own += static_cast<std::uint32_t>(items.size());
    // Room is handed back by halves: a sender can only be waiting if more than that is unread.
    if (receiver_.own - handed_back_ >= kCapacity / 2) {
      received_.publish(handed_back_ = receiver_.own);
    }
  }

 private:
  struct alignas(kApartBytes) Side {
    std::uint32_t own = 0;
    std::uint32_t other = 0;
  };

  // Up to `count` slots from `position`, as far as the end of the ring.
  std::span<Item> run_at(std::uint32_t position, std::uint32_t count) {
    const std::uint32_t index = position % kCapacity;
    return std::span(ring_).subspan(index, std::min(count, kCapacity - index));
  }

  std::vector<Item> ring_ = std::vector<Item>(kCapacity);
  Side sender_;
  Side receiver_;
  std::uint32_t handed_back_ = 0;  // only the receiver reads it
  SharedCounter sent_;
  SharedCounter received_;
};

}  // namespace ampflow::numa
