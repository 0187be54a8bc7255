#pragma once
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace ampflow::numa {

// Two lines, since processors fetch them in pairs.
inline constexpr std::size_t kApartBytes = 128;

// A counter that one thread moves and one other waits on.
class SharedCounter {
 public:
  // No fence: it would stall the caller until all that it has written had reached the other core.
  void publish(std::uint32_t value) {
    value_.store(value, std::memory_order_release);
    if (asleep_.load(std::memory_order_relaxed)) wake();
  }

  // Returns the counter once it is no longer `seen`. Spins briefly, then yields, then sleeps: spinning alone
  // would starve the other side on a shared machine.
  std::uint32_t await_change(std::uint32_t seen);

 private:
  void wake();
  void sleep_while(std::uint32_t seen);

  alignas(kApartBytes) std::atomic<std::uint32_t> value_{0};
  alignas(kApartBytes) std::atomic<bool> asleep_{false};
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace ampflow::numa
