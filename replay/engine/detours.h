#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "hashmap/outages.h"
#include "replay/engine/message.h"

namespace ampflow::engine {

// A message on its way to the AMPs that really take it.
struct Delivery {
  [[nodiscard]] std::span<const Message> pieces() const {
    return cut.empty() ? std::span(&message, 1) : std::span(cut);
  }
  [[nodiscard]] bool reaches(int amp) const {
    return std::ranges::any_of(pieces(), [amp](const Message& piece) { return piece.contains(amp); });
  }

  Message message;
  std::vector<Message> cut;  // empty if the message goes whole
};

// Fits messages to a system whose nodes differ in speed, or whose AMPs are down or on other nodes. A message
// is cut into pieces that each have one demand, so that the shards need to know of none of this.
class Detours {
 public:
  Detours(const System& system, const hashmap::Clusters& clusters, const hashmap::Health& health)
      : system_(system), clusters_(clusters) {
    follow(health);
  }

  // Messages may be fitted only while no cluster is down.
  void follow(const hashmap::Health& health);

  [[nodiscard]] bool needed() const { return needed_; }
  [[nodiscard]] std::span<const int> down_amps() const { return down_amps_; }
  [[nodiscard]] bool is_down(int amp) const { return amp_down_[amp]; }

  // `row` chooses which of the rest of a cluster stands in for a single AMP.
  void fit(Delivery& delivery, std::uint32_t row) const;

 private:
  static constexpr Nanos kNoExtra = -1;

  // Whole nodes of one speed, which no fault touches.
  struct Stretch {
    std::uint16_t from_amp;
    std::uint16_t to_amp;
    double cpu_speed;
  };

  [[nodiscard]] double cpu_speed_of(int amp) const { return system_.nodes[node_of_amp_[amp]].cpu_speed; }
  void cut_on_touched_nodes(const Message& message, std::vector<Message>& pieces) const;

  const System& system_;
  const hashmap::Clusters& clusters_;
  bool needed_ = false;
  std::vector<std::uint16_t> node_of_amp_;
  std::vector<bool> amp_down_;
  std::vector<int> down_amps_;
  std::vector<Stretch> stretches_;
  std::vector<int> touched_amps_;        // those on the other nodes, node by node
  mutable std::vector<Nanos> extra_ns_;  // by AMP; kNoExtra between messages
};

}  // namespace ampflow::engine
