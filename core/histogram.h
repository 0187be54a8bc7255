#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/time.h"

namespace ampflow {

// Durations in bounded memory. The mean and the maximum are exact, and percentiles are within 0.4%.
class Histogram {
 public:
  void add(Nanos value_ns) {
    const std::size_t bucket = bucket_of(value_ns);
    if (bucket >= counts_.size()) counts_.resize(bucket + 1);
    ++counts_[bucket];
    ++count_;
    sum_ns_ += value_ns;
    min_ns_ = std::min(min_ns_, value_ns);
    max_ns_ = std::max(max_ns_, value_ns);
  }
  void add(const Histogram& more);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] double mean_s() const {
    return count_ == 0 ? 0 : to_seconds(sum_ns_) / static_cast<double>(count_);
  }
  [[nodiscard]] double max_s() const { return to_seconds(max_ns_); }
  // By nearest rank.
  [[nodiscard]] double percentile_s(int percent) const;

 private:
  static constexpr int kPrecisionBits = 7;

  // As in a floating-point number: the exponent, and then the leading bits.
  static std::size_t bucket_of(Nanos value_ns) {
    const auto value = static_cast<std::uint64_t>(value_ns);
    const int dropped_bits = std::max(0, 63 - kPrecisionBits - std::countl_zero(value));
    return (static_cast<std::size_t>(dropped_bits) << kPrecisionBits) + (value >> dropped_bits);
  }

  std::vector<std::uint64_t> counts_;
  std::uint64_t count_ = 0;
  WideNanos sum_ns_ = 0;
  Nanos min_ns_ = kNever;
  Nanos max_ns_ = 0;
};

}  // namespace ampflow
