#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/input_error.h"
#include "core/limits.h"
#include "core/text.h"
#include "traces/text/backslash_quotes.h"
#include "traces/text/csv_splitter.h"
#include "traces/text/marks.h"
#include "traces/text/row_cutter.h"

namespace ampflow::traces {
namespace {

// libcsv decides what a row means. But it looks at every byte and copies it, so rows that are plainly
// well-formed are cut where they lie, from one mark to the next.
class DelimitedRows final : public RowCutter {
 public:
  DelimitedRows(const Header& header, TakeTextRow take)
      : header_(header),
        take_(std::move(take)),
        line_(header.line + 1),
        row_line_(line_),
        splitter_(header.separator, *this) {}

  void feed(std::string_view text) override {
    text_ = text;
    at_ = 0;
    marks_ = header_.line_end == '\n' ? find_marks(text, header_.separator, mark_room_) : Marks();
    unquoted_.reserve(text.size());
    while (at_ < text.size()) {
      if (!between_rows_ || !cut_plain_row()) split_line();
    }
  }

  void finish() override {
    split_last_byte("\n");
    if (!between_rows_) fail("a quote opens here and is never closed", "close it, or export the file again");
  }

  // For the splitter.
  void field(std::string_view text) {
    split_text_ += text;
    split_ends_.push_back(split_text_.size());
  }
  void row_end() {
    fields_.clear();
    for (std::size_t start = 0; const std::size_t end : split_ends_) {
      fields_.push_back(std::string_view(split_text_).substr(start, end - start));
      start = end;
    }
    pass_row();
    split_text_.clear();
    split_ends_.clear();
    row_bytes_ = 0;
    between_rows_ = true;
  }

 private:
  using Marks = std::span<const std::uint32_t>;
  using Mark = Marks::iterator;

  [[noreturn]] void fail(const std::string& what, const std::string& fix) const {
    throw InputError({.where = header_.place(row_line_, split_ends_.size()), .what = what, .fix = fix});
  }

  void pass_row() {
    take_({fields_, row_line_});
    row_line_ = line_;
  }

  [[nodiscard]] bool precedes(std::size_t at, char next) const {
    return at + 1 < text_.size() && text_[at + 1] == next;
  }
  [[nodiscard]] bool ends_field(std::size_t at) const {
    return text_[at] == header_.separator || text_[at] == '\n' || (text_[at] == '\r' && precedes(at, '\n'));
  }
  [[nodiscard]] bool may_escape(std::size_t at) const {
    return text_[at] == '\\' && (quotes_.in_use() || precedes(at, '"'));
  }

  // False, with nothing taken, if the row is unusual or does not end in this text.
  bool cut_plain_row() {
    fields_.clear();
    unquoted_.clear();
    std::size_t start = at_;
    std::size_t lines = 1;
    for (Mark mark = marks_.begin(); mark != marks_.end(); ++mark) {
      if (ends_field(*mark)) {
        fields_.emplace_back(text_.data() + start, *mark - start);
      } else if (text_[*mark] == '"' && *mark == start) {
        if (!cut_quoted_field(mark, lines)) return false;
      } else if (text_[*mark] == '\r' || may_escape(*mark) ||
                 (text_[*mark] == '"' && trimmed(text_.substr(start, *mark - start)).empty())) {
        return false;
      } else {
        continue;
      }
      if (text_[*mark] == '\r') ++mark;
      start = *mark + 1;
      if (text_[*mark] != '\n') continue;
      marks_ = {mark + 1, marks_.end()};
      at_ = start;
      line_ += lines;
      pass_row();
      return true;
    }
    return false;
  }

  // Moves `mark` from the opening quote to what ends the field.
  bool cut_quoted_field(Mark& mark, std::size_t& lines) {
    const std::size_t unquoted_from = unquoted_.size();
    std::size_t start = *mark + 1;
    for (++mark; mark != marks_.end() && !may_escape(*mark); ++mark) {
      lines += text_[*mark] == '\n' ? 1 : 0;
      if (text_[*mark] != '"') continue;
      const std::size_t quote = *mark++;
      if (mark == marks_.end() || *mark != quote + 1) return false;
      if (text_[*mark] == '"') {
        unquoted_ += text_.substr(start, *mark - start);
        start = *mark + 1;
        continue;
      }
      std::string_view value = text_.substr(start, quote - start);
      if (unquoted_.size() > unquoted_from)
        value = std::string_view(unquoted_ += value).substr(unquoted_from);
      fields_.push_back(value);
      return ends_field(*mark);
    }
    return false;
  }

  // A line at a time, which is how the line is known: a quoted field may span several.
  void split_line() {
    const std::size_t end = text_.find(header_.line_end, at_);
    const std::string_view piece = text_.substr(at_, end == std::string_view::npos ? end : end + 1 - at_);
    at_ += piece.size();
    marks_ = {std::ranges::find_if(marks_, [&](std::size_t mark) { return mark >= at_; }), marks_.end()};
    row_bytes_ += piece.size();
    if (row_bytes_ > limits::kRowBytes) {
      fail(fmt::format("this row is longer than {} MB", limits::kRowBytes >> 20),
           "look for a quote that is never closed");
    }
    const std::string_view plain = quotes_.plain(piece);
    const std::size_t last = std::max<std::size_t>(plain.size(), 1) - 1;
    splitter_.feed(plain.substr(0, last));
    if (end != std::string_view::npos) ++line_;
    split_last_byte(plain.substr(last));
  }

  void split_last_byte(std::string_view byte) {
    between_rows_ = false;
    splitter_.feed(byte);
  }

  const Header& header_;
  TakeTextRow take_;
  std::size_t line_;
  std::size_t row_line_;
  std::vector<std::string_view> fields_;

  std::string_view text_;
  std::size_t at_ = 0;
  Marks marks_;  // from at_ on
  std::vector<std::uint32_t> mark_room_;
  std::string unquoted_;  // has room for all of the text, so that views of it stay valid

  bool between_rows_ = true;
  std::size_t row_bytes_ = 0;
  std::string split_text_;
  std::vector<std::size_t> split_ends_;
  BackslashQuotes quotes_;
  CsvSplitter<DelimitedRows> splitter_;
};

}  // namespace

std::unique_ptr<RowCutter> cut_at_separators(const Header& header, TakeTextRow take) {
  return std::make_unique<DelimitedRows>(header, std::move(take));
}

}  // namespace ampflow::traces
