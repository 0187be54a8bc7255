#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "traces/text/report_layout.h"

namespace ampflow::traces {

struct Column {
  enum class Type : std::uint8_t { kText, kNumber, kInteger, kTimestamp, kDate };
  std::string_view name;
  Type type = Type::kText;
  bool required = false;
};
// The columns that one kind of table may have. Others are ignored.
using Schema = std::span<const Column>;

inline constexpr int kAbsent = -1;
inline constexpr std::string_view kSeparators = ",;\t|";
// A header is looked for in so many lines.
inline constexpr std::size_t kTitleLinesMax = 200;

struct Header {
  std::string file;
  Schema schema;
  std::size_t line = 0;
  std::size_t end_offset = 0;  // of its line, in the text
  char separator = ',';
  std::optional<ReportLayout> layout;
  char line_end = '\n';
  std::vector<std::string> names;  // as written
  std::vector<int> field_of;       // by schema column; kAbsent if the file lacks it

  [[nodiscard]] bool has(int column) const { return field_of[column] != kAbsent; }
  [[nodiscard]] std::string place(std::size_t at_line, std::size_t field) const;
  // Of a schema column, or just the line if the file lacks it.
  [[nodiscard]] std::string place_of(std::size_t at_line, int column) const;
  [[nodiscard]] bool holds_sql(std::size_t field) const;
  [[nodiscard]] std::vector<std::string_view> missing_columns() const;  // of the required ones
  // These throw InputError: if one is missing; if there are too many; in any case.
  void require_columns() const;
  void check_width() const;
  [[noreturn]] void refuse(std::size_t at_line, const std::string& what, const std::string& fix) const;
};

// Letters and digits only, in lower case: "At (s)" names the column at_s.
std::string column_key(std::string_view name);

// Finds the header below any titles in the start of a file, and with it the separator and which of `schemas`
// the table is. Throws InputError if a column is repeated. A required one may be missing.
std::optional<Header> find_header(const std::string& file, std::string_view text,
                                  std::span<const Schema> schemas);

}  // namespace ampflow::traces
