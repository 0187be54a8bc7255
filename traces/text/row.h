#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/limits.h"
#include "traces/text/header.h"
#include "traces/text/numbers.h"
#include "traces/text/timestamps.h"

namespace ampflow::traces {

// How a file spells its numbers and dates. What is not given is learnt from its rows.
struct Spelling {
  DecimalMark decimal_mark = DecimalMark::kUnknown;
  DateOrder date_order = DateOrder::kUnknown;
};

// One row's cells, by schema column. A cell that cannot be read throws an InputError that names its place.
// An empty or NULL cell gives the fallback.
class Row {
 public:
  Row(const Header& header, const Spelling& spelling)
      : header_(&header), spelling_(&spelling), cells_(header.schema.size()), filled_(header.schema.size()) {}

  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] std::string_view raw(int column) const { return cells_[column]; }
  [[nodiscard]] bool has(int column) const { return filled_[column] != 0; }

  // Checked text, fit to be kept and shown.
  [[nodiscard]] std::string_view name(int column) const;
  [[nodiscard]] Nanos seconds(int column, Nanos max_ns = limits::kDurationNs) const {
    return has(column) ? read_seconds(column, max_ns) : 0;
  }
  [[nodiscard]] double number(int column, double max) const {
    return has(column) ? read_number(column, max) : 0;
  }
  [[nodiscard]] std::int64_t integer(int column, std::int64_t min, std::int64_t max,
                                     std::int64_t fallback = 0) const {
    return has(column) ? read_integer(column, min, max) : fallback;
  }
  [[nodiscard]] std::optional<std::int64_t> if_integer(int column) const;
  // These are empty for a year before 1970 or after 2099. What else does not read still throws.
  [[nodiscard]] std::optional<Timestamp> if_timestamp(int column) const;
  [[nodiscard]] std::optional<Nanos> if_date(int column) const;  // its midnight, since 1970
  // Since midnight, from 10:15:00 or from ResUsage's number 101500.
  [[nodiscard]] Nanos time_of_day(int column) const;

  [[noreturn]] void fail(int column, const std::string& what, const std::string& fix) const;

  // For the reader.
  void start(std::size_t line) { line_ = line; }
  void set(int column, std::string_view text) {
    cells_[column] = text;
    filled_[column] = static_cast<std::uint16_t>(!text.empty() && !is_null(column, text));
  }
  // The cells are views of the reader's text. This copy has its own.
  [[nodiscard]] Row kept() const;
  [[nodiscard]] std::size_t kept_bytes() const {
    return sizeof(Row) + text_->size() + std::span(cells_).size_bytes() + std::span(filled_).size_bytes();
  }

 private:
  [[nodiscard]] bool is_null(int column, std::string_view text) const {
    if (text.size() > 6 || is_digit(text[0])) return false;
    // NA is R's empty number, and may also be a name.
    if (text == "NA") return header_->schema[column].type != Column::Type::kText;
    return text == "?" || text == "NULL" || text == "null" || text == "<null>" || text == "(null)" ||
           text == "[NULL]" || text == "\\N" || text == "NaN" || text == "nan" || text == "NaT" ||
           text == "None" || text == "<NA>";
  }
  [[nodiscard]] Nanos read_seconds(int column, Nanos max_ns) const;
  [[nodiscard]] double read_number(int column, double max) const;
  [[nodiscard]] std::int64_t read_integer(int column, std::int64_t min, std::int64_t max) const;
  [[nodiscard]] std::string_view mark_hint() const;

  const Header* header_;
  const Spelling* spelling_;
  std::size_t line_ = 0;
  std::vector<std::string_view> cells_;
  std::vector<std::uint16_t> filled_;        // not bytes, whose stores might change anything
  std::shared_ptr<const std::string> text_;  // of a kept row
};

}  // namespace ampflow::traces
