#include <benchmark/benchmark.h>
#include <hwy/cache_control.h>
#include <tbb/concurrent_queue.h>

#include <thread>

#include "numa/mailbox.h"
#include "replay/engine/message.h"

// The engine's reports, from one thread to another. These need two idle cores.
namespace ampflow::bench {
namespace {

using Item = engine::Report;
using Mailbox = numa::Mailbox<Item>;

// The unbounded queue, which is TBB's faster one. It has no way to push a batch, and its reader never sleeps.
class TbbQueue {
 public:
  void send(std::span<const Item> items) {
    for (const Item& item : items) queue_.push(item);
  }
  void receive(auto take) {
    Item item;
    while (!queue_.try_pop(item)) hwy::Pause();
    take(std::span<const Item>(&item, 1));
  }

 private:
  tbb::concurrent_queue<Item> queue_;
};

// Reads every item.
template <class Queue>
void receive_items(Queue& queue, std::int64_t count) {
  while (count > 0) {
    queue.receive([&](std::span<const Item> items) {
      for (const Item& item : items) count -= item.at_ns;
    });
  }
}

// The time for one item of a stream, sent in batches.
template <class Queue>
void mailbox_stream(benchmark::State& state) {
  constexpr std::int64_t kItems = 1 << 18;
  const std::vector<Item> batch(state.range(0), {.at_ns = 1});
  Queue queue;
  while (state.KeepRunningBatch(kItems)) {
    const std::jthread receiver([&] { receive_items(queue, kItems); });
    for (std::int64_t sent = 0; sent < kItems; sent += std::ssize(batch)) queue.send(batch);
  }
}
BENCHMARK(mailbox_stream<Mailbox>)->ArgName("batch")->Arg(1)->Arg(16)->Arg(256)->UseRealTime();
BENCHMARK(mailbox_stream<TbbQueue>)->ArgName("batch")->Arg(1)->UseRealTime();

// The time for a batch there and one back, which is what a round pays for being handed to a worker.
template <class Queue>
void mailbox_round_trip(benchmark::State& state) {
  constexpr std::int64_t kRounds = 1 << 12;
  const std::vector<Item> batch(state.range(0), {.at_ns = 1});
  Queue there;
  Queue back;
  while (state.KeepRunningBatch(kRounds)) {
    const std::jthread worker([&] {
      for (std::int64_t round = 0; round < kRounds; ++round) {
        receive_items(there, std::ssize(batch));
        back.send(batch);
      }
    });
    for (std::int64_t round = 0; round < kRounds; ++round) {
      there.send(batch);
      receive_items(back, std::ssize(batch));
    }
  }
}
BENCHMARK(mailbox_round_trip<Mailbox>)->ArgName("batch")->Arg(1)->Arg(16)->UseRealTime();
BENCHMARK(mailbox_round_trip<TbbQueue>)->ArgName("batch")->Arg(1)->Arg(16)->UseRealTime();

}  // namespace
}  // namespace ampflow::bench
