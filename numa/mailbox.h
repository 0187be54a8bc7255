#pragma once
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>
#include <thread>
#include <vector>

#include <hwy/cache_control.h>

namespace ampflow::numa {

// Two lines, since processors fetch them in pairs.
inline constexpr std::size_t kApartBytes = 128;

// Returns once `counter` is no longer `seen`. Spins briefly, then yields, then sleeps: spinning alone would
// starve the other side on a shared machine.
inline std::uint32_t await_change(const std::atomic<std::uint32_t>& counter, std::uint32_t seen) {
  constexpr int kSpins = 1'000;
  constexpr int kYields = 200;
  for (int tries = 0;; ++tries) {
    const std::uint32_t now = counter.load(std::memory_order_acquire);
    if (now != seen) return now;
    if (tries < kSpins) {
      hwy::Pause();
    } else if (tries < kSpins + kYields) {
      std::this_thread::yield();
    } else {
      counter.wait(seen);
    }
  }
}

// A bounded, lock-free ring from one thread to one other. Items cross in batches, and each side looks at the
// other's counter only when its own copy of it says that it must wait.
template <class Item, std::uint32_t kCapacity = 1024>
class Mailbox {
  static_assert((kCapacity & (kCapacity - 1)) == 0, "the counters wrap, so the capacity is a power of two");

 public:
  // Waits for room as often as it has to.
  void send(std::span<const Item> items) {
    while (!items.empty()) {
      if (sender_.own - sender_.other == kCapacity) sender_.other = await_change(received_, sender_.other);
      const std::span<Item> room = run_at(sender_.own, kCapacity - (sender_.own - sender_.other));
      const std::size_t count = std::min(room.size(), items.size());
      std::copy_n(items.begin(), count, room.begin());
      items = items.subspan(count);
      publish(sent_, sender_.own += static_cast<std::uint32_t>(count));
    }
  }

  // Waits for at least one item, and lends take() a span of those that have come.
  template <class Take>
  void receive(Take take) {
    if (receiver_.own == receiver_.other) receiver_.other = await_change(sent_, receiver_.other);
    const std::span<const Item> items = run_at(receiver_.own, receiver_.other - receiver_.own);
    take(items);
    receiver_.own += static_cast<std::uint32_t>(items.size());
    // Room is handed back by halves: a sender can only be waiting if more than that is unread.
    if (receiver_.own - received_.load(std::memory_order_relaxed) >= kCapacity / 2) {
      publish(received_, receiver_.own);
    }
  }

 private:
  struct alignas(kApartBytes) Side {
    std::uint32_t own = 0;
    std::uint32_t other = 0;
  };

  static void publish(std::atomic<std::uint32_t>& counter, std::uint32_t value) {
    counter.store(value);
    counter.notify_one();
  }

  // Up to `count` slots from `position`, as far as the end of the ring.
  std::span<Item> run_at(std::uint32_t position, std::uint32_t count) {
    const std::uint32_t index = position % kCapacity;
    return std::span(ring_).subspan(index, std::min(count, kCapacity - index));
  }

  std::vector<Item> ring_ = std::vector<Item>(kCapacity);
  Side sender_;
  Side receiver_;
  alignas(kApartBytes) std::atomic<std::uint32_t> sent_{0};
  alignas(kApartBytes) std::atomic<std::uint32_t> received_{0};
};

}  // namespace ampflow::numa
