#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

#include "replay/engine/message.h"

namespace ampflow::engine {

// Puts a round's reports in order of time. The nodes run one after another, so they come shuffled; but they
// are spread over the round, so dealing them into slices of time all but sorts them, with few branches to
// miss.
class ReportOrder {
 public:
  void sort(std::vector<Report>& reports) {
    constexpr std::size_t kWorthDealing = 8;
    if (reports.size() >= kWorthDealing && !deal(reports)) {
      std::ranges::sort(reports, earlier);
      return;
    }
    for (auto next = reports.begin() + 1; next != reports.end(); ++next) {
      for (auto place = next; place != reports.begin() && earlier(place[0], place[-1]); --place)
        std::swap(place[0], place[-1]);
    }
  }

 private:
  static bool earlier(const Report& a, const Report& b) {
    return a.at_ns != b.at_ns ? a.at_ns < b.at_ns : a.kind < b.kind;
  }

  // Returns false, and does nothing, if they are too bunched for it to help.
  bool deal(std::vector<Report>& reports) {
    constexpr std::uint32_t kSliceMax = 32;
    Nanos first_ns = kNever;
    Nanos last_ns = 0;
    for (const Report& report : reports) {
      first_ns = std::min(first_ns, report.at_ns);
      last_ns = std::max(last_ns, report.at_ns);
    }
    const int shift = std::bit_width(static_cast<std::uint64_t>(last_ns - first_ns) / (4 * reports.size()));
    starts_.assign(((last_ns - first_ns) >> shift) + 1, 0);
    std::uint32_t fullest = 0;
    for (const Report& report : reports)
      fullest = std::max(fullest, ++starts_[(report.at_ns - first_ns) >> shift]);
    if (fullest > kSliceMax) return false;
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0U);
    dealt_.resize(reports.size());
    for (const Report& report : reports) dealt_[starts_[(report.at_ns - first_ns) >> shift]++] = report;
    reports.swap(dealt_);
    return true;
  }

  std::vector<std::uint32_t> starts_;
  std::vector<Report> dealt_;
};

}  // namespace ampflow::engine
