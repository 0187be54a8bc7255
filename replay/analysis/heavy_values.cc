#include "replay/analysis/heavy_values.h"

#include <xxhash.h>

#include <algorithm>
#include <tuple>

#include "core/text.h"

namespace ampflow::analysis {

void HeavyValues::add(std::string_view text, std::uint32_t row_hash) {
  constexpr std::size_t kKeptBytes = 200;
  const std::string folded = lower_case(text);
  HeavyValue& value = tracked_[XXH3_64bits(folded.data(), folded.size())];
  if (value.rows == 0) value = {std::string(text.substr(0, kKeptBytes)), row_hash, 0, sweeps_};
  ++value.rows;
  if (tracked_.size() <= capacity_) return;
  // Each sweep writes off one row of every value, so there are at most rows / capacity of them.
  ++sweeps_;
  std::erase_if(tracked_, [&](const auto& entry) {
    return entry.second.rows + entry.second.uncounted_rows_max <= sweeps_;
  });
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
