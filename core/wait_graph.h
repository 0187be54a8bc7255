#pragma once
#include <cstddef>
#include <vector>

namespace ampflow {

// Who waits for whom, among things numbered from 0.
class WaitGraph {
 public:
  void add_wait(std::size_t waiter, std::size_t awaited);

  // The groups of two or more in which each waits, directly or not, for each other.
  [[nodiscard]] std::vector<std::vector<std::size_t>> knots() const;

 private:
  std::vector<std::vector<std::size_t>> awaited_;
};

}  // namespace ampflow
