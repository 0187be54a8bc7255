#include "traces/text/table_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "traces/text/row_cutter.h"

namespace ampflow::traces {
namespace {

using Fields = std::span<const std::string_view>;

bool is_filled(std::string_view field) { return !trimmed(field).empty(); }
bool is_dashes(std::string_view field) {
  return std::ranges::all_of(field,
                             [](char c) { return c == '-' || c == '=' || c == '+' || (c <= ' ' && c > 0); });
}
bool starts_with_letter_or_digit(std::string_view field) {
  return !field.empty() && (is_letter(field[0]) || is_digit(field[0]));
}

std::string_view cell_of(std::string_view field) {
  if (field.empty() || (field.front() > '\'' && field.front() != '=' && field.back() > ' ')) return field;
  std::string_view text = trimmed(field);
  if (text.size() < 2) return text;
  // What keeps a spreadsheet from running a name as a formula, or from rounding an id, is not part of it.
  if (text[0] == '\'' && std::string_view("=+-@").find(text[1]) != std::string_view::npos)
    text.remove_prefix(1);
  else if (text.size() > 2 && text.starts_with("=\"") && text.find('"', 2) == text.size() - 1)
    text = text.substr(2, text.size() - 3);
  return text;
}

class TableReader {
 public:
  TableReader(const Header& header, const TableOptions& options, const TakeRow& take)
      : header_(header),
        options_(options),
        width_(header.names.size()),
        // BTEQ and SQL Assistant do not quote, and SQL is full of ||, tabs and line ends.
        ends_with_sql_(header.separator != ',' && header.separator != ';' && header.holds_sql(width_ - 1)),
        learner_(header, options_.spelling, take),
        row_(header, options_.spelling) {
    for (int column = 0; column < std::ssize(header.field_of); ++column) {
      if (header.has(column)) columns_.push_back(column);
    }
  }

  void read(ByteStream& text) {
    const auto cut = header_.layout ? cut_at_widths : cut_at_separators;
    const std::unique_ptr<RowCutter> cutter = cut(header_, [this](const TextRow& row) { take(row); });
    const std::string_view head = text.next();
    const bool header_ended = head.substr(0, header_.end_offset).ends_with(header_.line_end);
    cutter->feed(head.substr(header_.end_offset));
    if (!header_ended && !text.peek().empty()) {
      header_.refuse(header_.line,
                     fmt::format("the header does not end in the first {} KB", ByteStream::kChunkBytes >> 10),
                     "remove the titles above it, and the columns that are not needed");
    }
    for (std::string_view chunk = text.next(); !chunk.empty(); chunk = text.next()) cutter->feed(chunk);
    may_be_cut_ = true;
    cutter->finish();
    learner_.finish();
    if (rows_ == 0) {
      throw NoRows({.where = fmt::format("{}, line {}", header_.file, header_.line),
                    .what = "the file has a header and no rows",
                    .fix = "export it again, and check that the query finds some"});
    }
  }

 private:
  void take(const TextRow& text) {
    const Fields fields = text.fields;
    const bool whole = fields.size() == width_ && text.lined_up;
    const bool plain = whole && starts_with_letter_or_digit(fields.front());
    if (!plain && (std::ranges::all_of(fields, is_dashes) || is_remark(text) || is_prose(text)))
      return pass_over(text);
    row_.start(text.line);
    for (const int column : columns_) {
      const auto field = static_cast<std::size_t>(header_.field_of[column]);
      row_.set(column, field < fields.size() ? cell_of(fields[field]) : "");
    }
    if (repeats_header()) return pass_over(text);
    if (!whole) check_shape(text);
    ++rows_;
    idle_lines_ = 0;
    learner_.pass(row_);
  }

  void pass_over(const TextRow& text) {
    if (++idle_lines_ <= limits::kIdleLines) return;
    header_.refuse(text.line, fmt::format("more than {} lines with no data end here", limits::kIdleLines),
                   "remove them, or check that this is the right file");
  }

  // A request may be called #1, so a remark is one only if it is not as wide as a row.
  [[nodiscard]] bool is_remark(const TextRow& text) const {
    const std::string_view first = trimmed(*std::ranges::find_if(text.fields, is_filled));
    if (!first.starts_with('#') && !first.starts_with("***") && !first.starts_with("```")) return false;
    return !text.lined_up || std::ranges::count_if(text.fields, is_filled) == 1 ||
           (text.fields.size() < width_ && !options_.short_rows_allowed);
  }

  // Page headings, counts of rows, a tool's prompts, and the further lines of unquoted SQL.
  [[nodiscard]] bool is_prose(const TextRow& text) const {
    const Fields fields = text.fields;
    if ((fields.size() >= width_ && text.lined_up) || !options_.prose_allowed) return false;
    if (fields.front().starts_with('\f')) return true;
    if (may_be_cut_ && std::ranges::none_of(fields, has_words)) return false;
    if (options_.short_rows_allowed && text.lined_up) return false;
    const bool wordy = header_.separator == ' ' || (fields.size() == 1 && has_words(fields.front()));
    return (wordy || (ends_with_sql_ && rows_ > 0)) && !looks_like_data(fields);
  }

  static bool has_words(std::string_view field) {
    return std::ranges::count_if(field, is_letter) > 2 && trimmed(field).find(' ') != std::string_view::npos;
  }

  [[nodiscard]] bool repeats_header() const {
    return std::ranges::all_of(columns_, [&](int column) {
      if (!header_.schema[column].required) return true;
      std::string_view cell = row_.raw(column);
      // A file joined on brings its byte-order mark along, and a new page its form feed.
      for (const std::string_view mark : {"\uFEFF", "\f"})
        if (cell.starts_with(mark)) cell = trimmed(cell.substr(mark.size()));
      return cell == header_.names[header_.field_of[column]];
    });
  }

  void check_shape(const TextRow& text) {
    const Fields fields = text.fields;
    if (!text.lined_up) {
      header_.refuse(text.line, "this row does not line up with the dashes under the header",
                     "export the report again, and do not edit it");
    }
    // A report's lines lose their last blanks, and with them any empty fields.
    if (fields.size() < width_ && (options_.short_rows_allowed || header_.separator == ' ')) {
      // Files written by hand often lack a last line end, which is suspect only after rows that were all
      // whole.
      const bool habitual = options_.short_rows_allowed && (rows_ == 0 || short_rows_ > 0);
      ++short_rows_;
      if (!may_be_cut_ || habitual) return;
    }
    if (fields.size() > width_) {
      // Had an earlier value held the separator, the last would be a number or a name, and not several words.
      const bool in_sql = ends_with_sql_ && trimmed(fields[width_ - 1]).find(' ') != std::string_view::npos;
      if (in_sql || std::ranges::none_of(fields.subspan(width_), is_filled)) return;
    }
    throw InputError(
        {.where = header_.place(text.line, std::min(fields.size(), width_)),
         .what = fmt::format("this row has {} fields and the header has {}", fields.size(), width_),
         .fix =
             fields.size() > width_ ? "put quotes around any value that contains the separator"
             : header_.holds_sql(fields.size() - 1)
                 ? "export it without the SQL text, or with quotes around it; it may also have been cut short"
                 : "complete the row; if the file was cut short, export it again"});
  }

  const Header& header_;
  TableOptions options_;
  std::size_t width_;
  bool ends_with_sql_;
  bool may_be_cut_ = false;   // a last row has no line end after it
  std::vector<int> columns_;  // those of the schema that the file has
  SpellingLearner learner_;
  Row row_;
  std::size_t rows_ = 0;
  std::size_t short_rows_ = 0;
  std::size_t idle_lines_ = 0;  // since the last row
};

}  // namespace

bool looks_like_data(Fields fields) {
  constexpr std::ptrdiff_t kNumbersMin = 3;
  const auto is_timestamp = [](std::string_view field) {
    return parse_timestamp(trimmed(field), DateOrder::kDayFirst) ||
           parse_timestamp(trimmed(field), DateOrder::kMonthFirst);
  };
  const auto is_number = [](std::string_view field) {
    return parse_number(trimmed(field), DecimalMark::kPoint) ||
           parse_number(trimmed(field), DecimalMark::kComma);
  };
  return std::ranges::any_of(fields, is_timestamp) || std::ranges::count_if(fields, is_number) >= kNumbersMin;
}

void read_rows(ByteStream& text, const Header& header, const TableOptions& options, const TakeRow& take) {
  TableReader(header, options, take).read(text);
}

}  // namespace ampflow::traces
