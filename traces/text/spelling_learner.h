#pragma once
#include <functional>
#include <optional>
#include <vector>

#include "traces/text/row.h"

namespace ampflow::traces {

using TakeRow = std::function<void(const Row&)>;

// Learns from a file's own rows whether 1,234 is about one or about a thousand, and whether 03/04 is in
// March. From the first such cell on, rows are held back until a later one settles it. It never guesses.
class SpellingLearner {
 public:
  SpellingLearner(const Header& header, Spelling& spelling, const TakeRow& take);

  void pass(const Row& row) {
    if (settled_) return take_(row);
    study(row);
  }
  // Throws InputError if the file never settled it.
  void finish();

 private:
  struct Doubt {
    std::size_t held_row;
    int column;
  };

  void study(const Row& row);
  void study_number(const Row& row, int column);
  void study_date(const Row& row, int column);
  void release_rows();

  const Header& header_;
  Spelling& spelling_;
  const TakeRow& take_;
  bool settled_ = false;
  bool dates_matter_;
  std::optional<Doubt> mark_doubt_;
  std::optional<Doubt> date_doubt_;
  bool doubtful_comma_ = false;
  std::vector<Row> held_;
  std::size_t held_bytes_ = 0;
};

}  // namespace ampflow::traces
