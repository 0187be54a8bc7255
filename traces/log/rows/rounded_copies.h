#pragma once
#include <deque>
#include <set>

#include "traces/log/rows/query_rows.h"

namespace ampflow::traces {

// Finds the rows that repeat a request of another file with fewer digits in its times, as a spreadsheet's
// copy of an export does.
class RoundedCopies {
 public:
  explicit RoundedCopies(const QueryRows& rows);

  // In order of start.
  bool is_copy(const LogEntry& entry);

 private:
  struct Original {
    std::uint32_t session;
    Nanos cpu_ns;
    Nanos start_ns;
    Nanos end_ns = 0;
    Nanos grain_ns = 0;
    std::uint64_t exact_id = 0;  // 0 for none

    auto operator<=>(const Original&) const = default;
  };

  [[nodiscard]] Original figures_of(const LogEntry& entry) const;
  void move_to(Nanos at_ns);

  const QueryRows& rows_;
  Nanos finest_ns_ = kSecond;
  RecordSorter::Reader ahead_;
  LogEntry next_;
  // The requests that start within a second of the last that was asked about.
  std::multiset<Original> near_;
  std::deque<std::multiset<Original>::iterator> by_start_;
};

}  // namespace ampflow::traces
