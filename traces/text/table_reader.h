#pragma once
#include "traces/byte_stream.h"
#include "traces/text/spelling_learner.h"

namespace ampflow::traces {

struct TableOptions {
  Spelling spelling;
  // Files written by hand leave out empty cells at the end of a row. In an export, a short row is damage.
  bool short_rows_allowed = false;
  // The last column is SQL, which tools that do not quote leave with separators in it.
  bool ends_with_sql = false;
};

// Calls `take` for each row of data below `header`, which was found in the first chunk of `text`. Blank rows,
// rules, comments and repeats of the header are passed over. Throws InputError if there is no row of data.
void read_rows(ByteStream& text, const Header& header, const TableOptions& options, const TakeRow& take);

}  // namespace ampflow::traces
