#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "core/system.h"

namespace ampflow::hashmap {

// Fallback clusters. The members of one are on different nodes where there are enough nodes.
class Clusters {
 public:
  Clusters(std::span<const NodeSpec> nodes, int cluster_size);

  [[nodiscard]] std::span<const std::uint16_t> cluster_of(int amp) const {
    return std::span(members_).subspan(seats_[amp].first_member, seats_[amp].size);
  }

  // Buckets take turns among the other members. The AMP itself, if it is the system's only one.
  [[nodiscard]] int fallback_amp(int amp, std::uint32_t bucket) const {
    const Seat seat = seats_[amp];
    const std::uint32_t index = seat.index + 1 + (seat.size > 2 ? bucket % (seat.size - 1U) : 0);
    return members_[seat.first_member + (index < seat.size ? index : index - seat.size)];
  }

 private:
  struct Seat {
    std::uint16_t first_member;
    std::uint8_t size;
    std::uint8_t index;
  };
  std::vector<std::uint16_t> members_;  // cluster after cluster
  std::vector<Seat> seats_;             // by AMP
};

}  // namespace ampflow::hashmap
