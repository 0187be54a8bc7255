#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "core/system.h"

namespace ampflow::hashmap {

// The row hashes of a TPump job's rows, in order. They depend on the job's name and keys alone, so a what-if
// on its sessions or pack loads the same rows.
class StreamKeys {
 public:
  explicit StreamKeys(const StreamRules& stream);

  // Fills `row_hashes` with those of the next rows.
  void next(std::span<std::uint32_t> row_hashes);

 private:
  // Keys of nearly the same probability.
  struct Tranche {
    std::uint64_t first_key;
    std::uint64_t keys;
  };

  [[nodiscard]] std::uint32_t key_word_of(std::uint64_t row) const;

  const StreamRules& stream_;
  std::uint64_t seed_;
  std::uint64_t row_ = 0;
  std::vector<Tranche> tranches_;
  std::vector<double> weight_through_;  // by tranche, a running sum
};

}  // namespace ampflow::hashmap
