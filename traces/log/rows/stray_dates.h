#pragma once
#include <cstdint>
#include <map>

#include "traces/text/table_reader.h"

// Tools write 1970, 1900 or 9999 where there is no date, and clocks go wrong. One such row must not stretch a
// replay over years.
namespace ampflow::traces {

// Nothing in a log lasts longer.
inline constexpr Nanos kLoggedLengthMaxNs = 30 * kDay;

// Thrown for a cell that shows by itself, or by the rest of its row, that its date is wrong.
struct StrayDate {
  int column;
};

// As read_rows(), but goes on past a row for which `take` throws StrayDate. Returns the number of those.
// Refuses a file with more than a few, since its other rows would be no fair picture of the work.
std::uint64_t read_dated_rows(ByteStream& text, const Header& header, const Spelling& spelling,
                              const TakeRow& take);

// The days on which a log's requests start. It tells a few rows with a wrong date from a second period.
class LoggedDays {
 public:
  void add(const Timestamp& start);
  // Forgets the stray days. The functions below need this first.
  void finish();

  [[nodiscard]] bool is_stray(Nanos at_ns) const;
  // These need a request.
  [[nodiscard]] Timestamp first_start() const { return days_.begin()->second.first_start; }
  [[nodiscard]] Nanos span_ns() const { return (days_.rbegin()->first - days_.begin()->first) * kDay; }

 private:
  struct Day {
    Timestamp first_start;
    std::uint64_t requests = 0;
  };

  std::map<std::int64_t, Day> days_;
};

}  // namespace ampflow::traces
