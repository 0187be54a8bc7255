#include "replay/analysis/heavy_values.h"

#include <xxhash.h>

#include <algorithm>
#include <tuple>

#include "core/text.h"

namespace ampflow::analysis {

void HeavyValues::add(std::string_view text, std::uint32_t row_hash) {
  constexpr std::size_t kKeptBytes = 200;
  const std::string folded = lower_case(text);
  const std::uint64_t hash = XXH3_64bits(folded.data(), folded.size());
  std::uint32_t& slot = slot_of(hash);
  if (slot == 0) {
    tracked_.push_back({hash, {std::string(text.substr(0, kKeptBytes)), row_hash, 0, sweeps_}});
    slot = static_cast<std::uint32_t>(tracked_.size());
  }
  ++tracked_[slot - 1].value.rows;
  if (tracked_.size() > capacity_) sweep();
}

std::uint32_t& HeavyValues::slot_of(std::uint64_t hash) {
  for (std::uint64_t probe = hash;; ++probe) {
    std::uint32_t& slot = slots_[probe & (slots_.size() - 1)];
    if (slot == 0 || tracked_[slot - 1].hash == hash) return slot;
  }
}

// Each sweep writes off one row of every value, so there are at most rows / capacity of them.
void HeavyValues::sweep() {
  ++sweeps_;
  std::erase_if(tracked_, [&](const Tracked& entry) {
    return entry.value.rows + entry.value.uncounted_rows_max <= sweeps_;
  });
  std::ranges::fill(slots_, 0);
  for (std::uint32_t place = 0; const Tracked& entry : tracked_) slot_of(entry.hash) = ++place;
}

std::vector<HeavyValue> HeavyValues::heaviest(std::size_t count) const {
  std::vector<HeavyValue> values;
  for (const auto& [hash, value] : tracked_) {
    if (value.rows > std::max<std::uint64_t>(sweeps_, 1)) values.push_back(value);
  }
  std::ranges::sort(values, [](const HeavyValue& a, const HeavyValue& b) {
    return std::tie(b.rows, a.text) < std::tie(a.rows, b.text);
  });
  values.resize(std::min(count, values.size()));
  return values;
}

}  // namespace ampflow::analysis
