#pragma once
#include "core/input_error.h"
#include "traces/byte_stream.h"
#include "traces/text/spelling_learner.h"

namespace ampflow::traces {

struct TableOptions {
  Spelling spelling;
  // Files written by hand leave out empty cells at the end of a row. In an export, a short row is damage.
  bool short_rows_allowed = false;
  // A short line of words is a heading or a footer. Not so where any text may be a value.
  bool prose_allowed = true;
};

class NoRows : public InputError {
 public:
  using InputError::InputError;
};

// Calls `take` for each row of data below `header`, which was found in the first chunk of `text`. Blank rows,
// rules, comments and repeats of the header are passed over. Throws NoRows if there is no row of data.
void read_rows(ByteStream& text, const Header& header, const TableOptions& options, const TakeRow& take);

// Whether they hold a timestamp or several numbers, as a row of a log does and a heading does not.
bool looks_like_data(std::span<const std::string_view> fields);

}  // namespace ampflow::traces
