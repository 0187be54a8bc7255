#include "hashmap/stream_keys.h"

#include <algorithm>
#include <cmath>

#include "core/limits.h"
#include "hashmap/row_hash.h"

namespace ampflow::hashmap {
namespace {

// The SplitMix64 finaliser: a random number for each counter value.
std::uint64_t mixed(std::uint64_t value) {
  value *= 0x9E37'79B9'7F4A'7C15;
  value = (value ^ value >> 30) * 0xBF58'476D'1CE4'E5B9;
  value = (value ^ value >> 27) * 0x94D0'49BB'1331'11EB;
  return value ^ value >> 31;
}

// By products and square roots, which unlike std::pow are the same on every machine.
double power(double base, double exponent) {
  double result = 1;
  for (double part = 1; exponent > 1e-9;
       part /= 2, base = std::sqrt(base)) {  // NOLINT(cert-flp30-c): exact halves
    while (exponent >= part) {
      result *= base;
      exponent -= part;
    }
  }
  return result;
}

}  // namespace

StreamKeys::StreamKeys(const StreamRules& stream) : stream_(stream), seed_(mixed(key_word(stream.job.name))) {
  constexpr std::uint64_t kTranchesPerDoubling = 128;
  const StreamJob& job = stream.job;
  double weight = 0;
  for (std::uint64_t key = 1; key <= job.keys; key += tranches_.back().keys) {
    const std::uint64_t left = job.keys + 1 - key;
    const std::uint64_t keys = job.zipf == 0 ? left : std::min(left, 1 + key / kTranchesPerDoubling);
    tranches_.push_back({key, keys});
    weight += static_cast<double>(keys) /
              power(static_cast<double>(key) + static_cast<double>(keys - 1) / 2, job.zipf);
    weight_through_.push_back(weight);
  }
}

std::uint32_t StreamKeys::key_word_of(std::uint64_t row) const {
  if (!stream_.file_keys.empty()) return stream_.file_keys[row % stream_.file_keys.size()];
  // Counting up from a start of the job's own, so that two jobs seldom meet.
  if (tranches_.empty()) return static_cast<std::uint32_t>(1 + (seed_ / 2 + row) % limits::kKeys);
  const std::uint64_t bits = mixed(seed_ + row);
  const double drawn = static_cast<double>(bits >> 11) * 0x1p-53 * weight_through_.back();
  const Tranche& tranche =
      tranches_[std::ranges::lower_bound(weight_through_, drawn) - weight_through_.begin()];
  return static_cast<std::uint32_t>(tranche.first_key + ((mixed(bits) >> 32) * tranche.keys >> 32));
}

void StreamKeys::next(std::span<std::uint32_t> row_hashes) {
  for (std::uint32_t& word : row_hashes) word = key_word_of(row_++);
  hash_rows(row_hashes, row_hashes);
}

}  // namespace ampflow::hashmap
