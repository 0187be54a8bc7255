#pragma once
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "traces/text/header.h"

namespace ampflow::traces {

// Valid only during the call that passes it. Fields may have blanks around them.
struct TextRow {
  std::span<const std::string_view> fields;
  std::size_t line = 0;  // on which it begins
  // False for a line of a report that does not keep to the columns. Its fields are then only its phrases.
  bool lined_up = true;
};
using TakeTextRow = std::function<void(const TextRow&)>;

// Cuts the text below a header into rows of fields.
class RowCutter {
 public:
  virtual ~RowCutter() = default;
  // In pieces of any size.
  virtual void feed(std::string_view text) = 0;
  // Passes on a last row that has no line end.
  virtual void finish() = 0;
};

std::unique_ptr<RowCutter> cut_at_separators(const Header& header, TakeTextRow take);
std::unique_ptr<RowCutter> cut_at_widths(const Header& header, TakeTextRow take);

}  // namespace ampflow::traces
