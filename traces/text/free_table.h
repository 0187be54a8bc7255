#pragma once
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "traces/text/table_reader.h"

namespace ampflow::traces {

// A delimited file whose columns, one or more, have names of the user's choosing. A Row's columns are its
// fields.
class FreeTable {
 public:
  // How well a line's names suit the caller; 0 for not at all.
  using Fit = std::function<std::ptrdiff_t(std::span<const std::string> names)>;

  // The header is the line that fits best, or else the first that is not blank or a remark.
  FreeTable(std::unique_ptr<ByteStream> text, const Fit& fit);
  FreeTable(const FreeTable&) = delete;
  FreeTable& operator=(const FreeTable&) = delete;

  [[nodiscard]] const std::vector<std::string>& names() const { return header_.names; }
  [[noreturn]] void refuse_header(const std::string& what, const std::string& fix) const;

  // `type` is that of every column.
  void read(Column::Type type, const Spelling& spelling, const TakeRow& take);

 private:
  std::unique_ptr<ByteStream> text_;
  Header header_;
  std::vector<Column> columns_;
};

}  // namespace ampflow::traces
