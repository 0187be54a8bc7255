#include "traces/text/table_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/text/backslash_quotes.h"
#include "traces/text/csv_splitter.h"

namespace ampflow::traces {
namespace {

class TableReader {
 public:
  TableReader(const Header& header, const TableOptions& options, const TakeRow& take)
      : header_(header),
        short_rows_allowed_(options.short_rows_allowed),
        ends_with_sql_(options.ends_with_sql),
        spelling_(options.spelling),
        learner_(header, spelling_, take),
        column_of_field_(header.names.size(), kAbsent),
        row_(header, spelling_),
        line_(header.line + 1),
        splitter_(header.separator, *this) {
    for (int column = 0; column < std::ssize(header.field_of); ++column) {
      if (header.has(column)) column_of_field_[header.field_of[column]] = column;
    }
    row_.reset(line_);
  }

  // A line at a time, which is how the line is known: a quoted field may span several.
  void feed(std::string_view text) {
    while (!text.empty()) {
      const std::size_t end = text.find(header_.line_end);
      const std::string_view piece = text.substr(0, end == std::string_view::npos ? end : end + 1);
      text.remove_prefix(piece.size());
      row_bytes_ += piece.size();
      if (row_bytes_ > limits::kRowBytes) {
        fail(fields_, fmt::format("this row is longer than {} MB", limits::kRowBytes >> 20),
             "look for a quote that is never closed");
      }
      if (end != std::string_view::npos) ++line_;
      splitter_.feed(quotes_.plain(piece));
    }
  }

  void finish() {
    short_rows_allowed_ = false;  // with no line end after it, the file may have been cut short
    row_bytes_ = 1;
    splitter_.feed("\n");
    if (row_bytes_ > 0)
      fail(fields_, "a quote opens here and is never closed", "close it, or export the file again");
    learner_.finish();
    if (rows_ == 0) {
      throw InputError({.where = fmt::format("{}, line {}", header_.file, header_.line),
                        .what = "the file has a header and no rows",
                        .fix = "export it again, and check that the query finds some"});
    }
  }

  void field(std::string_view text) {
    const std::size_t field = fields_++;
    text = trimmed(text);
    if (text.empty()) return;
    // The apostrophe that keeps a spreadsheet from running a name as a formula is not part of the name.
    if (text.size() > 1 && text[0] == '\'' &&
        std::string_view("=+-@").find(text[1]) != std::string_view::npos)
      text.remove_prefix(1);
    if (filled_fields_++ == 0)
      remark_ = text.starts_with('#') || text.starts_with("***") || text.starts_with("```");
    only_dashes_ = only_dashes_ && text.find_first_not_of("-=+ ") == std::string_view::npos;
    // Had an earlier value held the separator, this one would be a number or a name, and not several words.
    if (ends_with_sql_ && field + 1 == column_of_field_.size())
      in_sql_ = text.find(' ') != std::string_view::npos;
    if (field >= column_of_field_.size()) {
      overflows_ = !in_sql_;
    } else if (column_of_field_[field] != kAbsent) {
      row_.set(column_of_field_[field], text);
    }
  }

  void row_end() {
    // A request may be called #1, so a remark is one only if it is not as wide as a row.
    const bool remark =
        remark_ && (filled_fields_ == 1 || (fields_ < header_.names.size() && !short_rows_allowed_));
    if (!only_dashes_ && !remark && !repeats_header()) take_row();
    row_.reset(line_);
    row_bytes_ = fields_ = filled_fields_ = 0;
    only_dashes_ = true;
    remark_ = overflows_ = in_sql_ = false;
  }

 private:
  [[noreturn]] void fail(std::size_t field, const std::string& what, const std::string& fix) const {
    throw InputError({.where = header_.place(row_.line(), field), .what = what, .fix = fix});
  }

  [[nodiscard]] bool repeats_header() const {
    for (int column = 0; column < std::ssize(header_.schema); ++column) {
      if (!header_.schema[column].required) continue;
      std::string_view cell = row_.raw(column);
      if (cell.starts_with("\uFEFF"))
        cell.remove_prefix(3);  // a file joined on brings its byte-order mark along
      if (cell != header_.names[header_.field_of[column]]) return false;
    }
    return true;
  }

  void take_row() {
    const std::size_t width = header_.names.size();
    if (overflows_ || (fields_ < width && !short_rows_allowed_)) {
      fail(std::min(fields_, width),
           fmt::format("this row has {} fields and the header has {}", fields_, width),
           overflows_ ? "put quotes around any value that contains the separator"
                      : "complete the row; if the file was cut short, export it again");
    }
    ++rows_;
    learner_.pass(row_);
  }

  const Header& header_;
  bool short_rows_allowed_;
  bool ends_with_sql_;
  Spelling spelling_;
  SpellingLearner learner_;
  std::vector<int> column_of_field_;
  Row row_;
  std::size_t line_;
  std::size_t rows_ = 0;
  std::size_t row_bytes_ = 0;
  std::size_t fields_ = 0;
  std::size_t filled_fields_ = 0;
  bool only_dashes_ = true;
  bool remark_ = false;
  bool overflows_ = false;
  bool in_sql_ = false;
  BackslashQuotes quotes_;
  CsvSplitter<TableReader> splitter_;
};

}  // namespace

void read_rows(ByteStream& text, const Header& header, const TableOptions& options, const TakeRow& take) {
  TableReader reader(header, options, take);
  reader.feed(text.next().substr(header.end_offset));
  for (std::string_view chunk = text.next(); !chunk.empty(); chunk = text.next()) reader.feed(chunk);
  reader.finish();
}

}  // namespace ampflow::traces
