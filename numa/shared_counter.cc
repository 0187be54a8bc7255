#include "numa/shared_counter.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace ampflow::numa {

std::uint32_t SharedCounter::await_change(std::uint32_t seen) {
  constexpr int kSpins = 1'000;
  constexpr int kYields = 200;
  for (int tries = 0;; ++tries) {
    const std::uint32_t now = value_.load(std::memory_order_acquire);
    if (now != seen) return now;
    if (tries < kSpins) {
      hwy::Pause();
    } else if (tries < kSpins + kYields) {
      std::this_thread::yield();
    } else {
      sleep_while(seen);
    }
  }
}

void SharedCounter::wake() {
  // A sleeper holds the mutex from its last look until it waits.
  mutex_.lock();
  asleep_ = false;
  mutex_.unlock();
  changed_.notify_one();
}

// With no fence in publish(), the two sides can miss each other at the instant of falling asleep. So the
// sleeper also looks again by itself, soon at first.
void SharedCounter::sleep_while(std::uint32_t seen) {
  using namespace std::chrono_literals;
  std::unique_lock lock(mutex_);
  for (auto nap = 200us;; nap = std::min<decltype(nap)>(8 * nap, 1s)) {
    asleep_ = true;
    if (value_ != seen) break;
    changed_.wait_for(lock, nap);
  }
  asleep_ = false;
}

}  // namespace ampflow::numa
