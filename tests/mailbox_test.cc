#include "numa/mailbox.h"

#include <gtest/gtest.h>

#include <chrono>
#include <numeric>
#include <thread>

#include "tests/support/dice.h"

namespace ampflow::test {
namespace {

TEST(Mailbox, CarriesEveryItemInOrderThroughARingSmallerThanItsBatches) {
  std::vector<int> sent(200'000);
  std::iota(sent.begin(), sent.end(), 0);
  numa::Mailbox<int, 16> mailbox;
  const std::jthread sender([&] {
    Dice dice(1);
    for (std::span<const int> rest = sent; !rest.empty();) {
      const std::size_t count = std::min(rest.size(), dice.between<std::size_t>(0, 50));
      mailbox.send(rest.first(count));
      rest = rest.subspan(count);
    }
  });
  std::vector<int> received;
  while (received.size() < sent.size()) {
    mailbox.receive(
        [&](std::span<const int> items) { received.insert(received.end(), items.begin(), items.end()); });
  }
  EXPECT_EQ(received, sent);
}

TEST(Mailbox, WakesEitherSideFromSleep) {
  const std::vector<int> sent = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  const auto doze = [] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
  numa::Mailbox<int, 4> mailbox;
  const std::jthread sender([&] {
    doze();
    mailbox.send(sent);
  });
  std::vector<int> received;
  while (received.size() < sent.size()) {
    mailbox.receive([&](std::span<const int> items) {
      doze();
      received.insert(received.end(), items.begin(), items.end());
    });
  }
  EXPECT_EQ(received, sent);
}

}  // namespace
}  // namespace ampflow::test
