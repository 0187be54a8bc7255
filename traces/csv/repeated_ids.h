#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <xxhash.h>

namespace ampflow::traces {

// Finds a request whose rows are not adjacent, as after sorting a trace by another column: each piece would
// pass for a request of its own. To bound its memory it looks at the first few million requests only.
class RepeatedIds {
 public:
  static constexpr std::size_t kCheckedMax = 4'000'000;

  void add(std::string_view id, std::size_t line) {
    if (seen_.size() == kCheckedMax) return;
    seen_.emplace_back(XXH3_64bits(id.data(), id.size()), line);
    rising_ = rising_ && std::pair(last_.size(), std::string_view(last_)) < std::pair(id.size(), id);
    if (rising_) last_ = id;
  }

  struct Repeat {
    std::size_t first_line;
    std::size_t line;
  };
  // The earliest one.
  std::optional<Repeat> find() {
    std::optional<Repeat> earliest;
    if (rising_) return earliest;
    std::ranges::sort(seen_);
    for (std::size_t i = 1; i < seen_.size(); ++i) {
      if (seen_[i].first != seen_[i - 1].first || (earliest && earliest->line < seen_[i].second)) continue;
      earliest = {seen_[i - 1].second, seen_[i].second};
    }
    return earliest;
  }

 private:
  std::vector<std::pair<std::uint64_t, std::size_t>> seen_;  // hash and line
  std::string last_;
  bool rising_ = true;  // ids that count upward cannot repeat
};

}  // namespace ampflow::traces
