#pragma once
#include <cstddef>
#include <cstdint>
#include <map>

#include "core/sighting.h"

namespace ampflow::analysis {

// Weights by number.
class Votes {
 public:
  void add(std::int64_t number, double weight) { weights_[number] += weight; }
  void add(const Votes& more);

  [[nodiscard]] const std::map<std::int64_t, double>& weights() const { return weights_; }
  [[nodiscard]] double total() const;
  // The lowest, if several tie; none, if there are no votes.
  [[nodiscard]] std::optional<std::int64_t> winner() const;

 private:
  std::map<std::int64_t, double> weights_;
};

// AWT time, by the requests that are to answer for it.
class Suspects {
 public:
  struct Entry {
    SeenRequest request;
    double own = 0;
    double stands_for = 0;  // its own, and that of the requests that were dropped in its favour
  };

  void add(const SeenRequest& request, double weight);
  void add(const Suspects& more);
  // Keeps the heaviest half of `count` requests, and an even sample of the others to stand for them all.
  // Shares by user or application then stay right on average, however many small requests make them up.
  void shrink_to(std::size_t count);

  [[nodiscard]] const Votes& workloads() const { return workloads_; }
  [[nodiscard]] const std::map<std::uint64_t, Entry>& requests() const { return by_position_; }

 private:
  Entry& entry_of(const SeenRequest& request);

  Votes workloads_;
  std::map<std::uint64_t, Entry> by_position_;
};

}  // namespace ampflow::analysis
