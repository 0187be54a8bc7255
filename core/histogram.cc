#include "core/histogram.h"

namespace ampflow {

void Histogram::add(const Histogram& more) {
  counts_.resize(std::max(counts_.size(), more.counts_.size()));
  for (std::size_t bucket = 0; bucket < more.counts_.size(); ++bucket)
    counts_[bucket] += more.counts_[bucket];
  count_ += more.count_;
  sum_ns_ += more.sum_ns_;
  min_ns_ = std::min(min_ns_, more.min_ns_);
  max_ns_ = std::max(max_ns_, more.max_ns_);
}

double Histogram::percentile_s(int percent) const {
  const std::uint64_t rank = (count_ * percent + 99) / 100;
  if (rank == count_) return max_s();
  Nanos bucket = 0;
  for (std::uint64_t seen = counts_[0]; seen < rank;) seen += counts_[++bucket];
  const Nanos dropped_bits = std::max<Nanos>(0, (bucket >> kPrecisionBits) - 1);
  const Nanos lowest_ns = (bucket - (dropped_bits << kPrecisionBits)) << dropped_bits;
  return to_seconds(std::clamp(lowest_ns + (Nanos{1} << dropped_bits) / 2, min_ns_, max_ns_));
}

}  // namespace ampflow
