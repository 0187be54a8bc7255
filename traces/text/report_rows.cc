#include <fmt/format.h>

#include <utility>

#include "core/limits.h"
#include "traces/text/csv_splitter.h"
#include "traces/text/row_cutter.h"

namespace ampflow::traces {
namespace {

class ReportRows final : public RowCutter {
 public:
  ReportRows(const Header& header, TakeTextRow take)
      : header_(header), take_(std::move(take)), line_(header.line + 1), row_line_(line_) {}

  void feed(std::string_view text) override {
    for (std::size_t end = 0; (end = text.find(header_.line_end)) != std::string_view::npos;) {
      ++line_;
      std::string_view row = text.substr(0, end);
      if (!begun_.empty()) row = begun_ += row;
      text.remove_prefix(end + 1);
      if (pass(row, true)) {
        begun_.clear();
        row_line_ = line_;
      } else {
        begun_ = std::string(row) + header_.line_end;
      }
    }
    begun_ += text;
    if (begun_.size() > limits::kRowBytes) {
      header_.refuse(row_line_, fmt::format("this row is longer than {} MB", limits::kRowBytes >> 20),
                     "export the file again");
    }
  }

  void finish() override { pass(begun_, false); }

 private:
  // False if the row goes on in the next line, since this one ended within SQL.
  bool pass(std::string_view row, bool more_lines) {
    if (row.ends_with('\r')) row.remove_suffix(1);
    // A form feed takes no room. With no row after it, it begins a page's heading.
    if (row.starts_with('\f') && header_.layout->cut(row.substr(1), fields_)) row.remove_prefix(1);
    const bool lined_up = header_.layout->cut(row, fields_);
    const std::size_t count = fields_.size();
    if (lined_up && more_lines && count > 1 && count < header_.names.size() && header_.holds_sql(count - 1) &&
        fields_.back().size() < header_.layout->width(count - 1)) {
      return false;
    }
    if (header_.separator == '|' && (!lined_up || count < header_.names.size())) {
      const std::vector<std::string> split = split_fields(row, '|');
      fields_.assign(split.begin(), split.end());
      take_({fields_, row_line_});
      return true;
    }
    if (!lined_up) cut_phrases(row);
    take_({fields_, row_line_, lined_up});
    return true;
  }

  void cut_phrases(std::string_view row) {
    fields_.clear();
    for (std::size_t at = 0; (at = row.find_first_not_of(' ', at)) != std::string_view::npos;) {
      fields_.push_back(row.substr(at, row.find("  ", at) - at));
      at += fields_.back().size();
    }
  }

  const Header& header_;
  TakeTextRow take_;
  std::size_t line_;
  std::size_t row_line_;
  std::string begun_;  // of a row that has yet to end
  std::vector<std::string_view> fields_;
};

}  // namespace

std::unique_ptr<RowCutter> cut_at_widths(const Header& header, TakeTextRow take) {
  return std::make_unique<ReportRows>(header, std::move(take));
}

}  // namespace ampflow::traces
