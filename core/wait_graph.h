#pragma once
#include <cstdint>
#include <vector>

namespace ampflow {

// Who waits for whom, among things numbered from 0.
class WaitGraph {
 public:
  using Vertex = std::uint32_t;

  void add_wait(Vertex waiter, Vertex awaited);

  // The groups of two or more in which each waits, directly or not, for each other.
  [[nodiscard]] std::vector<std::vector<Vertex>> knots() const;

 private:
  static constexpr std::uint32_t kNoWait = ~std::uint32_t{0};

  struct Wait {
    Vertex awaited;
    std::uint32_t next;  // of the same waiter
  };

  std::vector<std::uint32_t> first_wait_;  // by vertex
  std::vector<Wait> waits_;
};

}  // namespace ampflow
