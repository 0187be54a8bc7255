#include "traces/text/free_table.h"

#include <algorithm>
#include <utility>

#include "core/input_error.h"
#include "traces/text/csv_splitter.h"

namespace ampflow::traces {
namespace {

// Not found in text, so that a line of a file with one column is one value.
constexpr char kNoSeparator = '\x1f';

Header best_header(std::string_view text, const FreeTable::Fit& fit) {
  Header best;
  best.line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  std::pair<std::ptrdiff_t, std::size_t> best_rank;
  for (std::size_t number = 1, offset = 0; number <= kTitleLinesMax && offset < text.size(); ++number) {
    const std::string_view line = text.substr(offset, text.find(best.line_end, offset) - offset);
    offset = std::min(offset + line.size() + 1, text.size());
    const bool remark = line.starts_with('#') || line.starts_with("***");
    for (const char separator : std::string(kSeparators) + kNoSeparator) {
      if (separator != kNoSeparator && line.find(separator) == std::string_view::npos) continue;
      std::vector<std::string> names = split_names(line, separator);
      const std::pair rank(fit(names), names.size());
      if (names.empty()) break;
      if (rank <= best_rank || (rank.first == 0 && (remark || (best.line > 0 && best.line < number))))
        continue;
      best_rank = rank;
      best.line = number;
      best.end_offset = offset;
      best.separator = separator;
      best.names = std::move(names);
    }
  }
  return best;
}

}  // namespace

FreeTable::FreeTable(std::unique_ptr<ByteStream> text, const Fit& fit)
    : text_(std::move(text)), header_(best_header(text_->peek(), fit)) {
  header_.file = text_->name();
  if (names().empty()) {
    throw InputError(
        {.where = header_.file, .what = "the file has no header and no rows", .fix = "export it again"});
  }
  if (std::ranges::any_of(names(),
                          [](const std::string& name) { return name.find('\0') != std::string::npos; }))
    refuse_header("this is not UTF-8 text",
                  "save it as CSV UTF-8, or name its encoding: --encoding utf-16le");
  header_.check_width();
}

void FreeTable::refuse_header(const std::string& what, const std::string& fix) const {
  header_.refuse(header_.line, what, fix);
}

void FreeTable::read(Column::Type type, const Spelling& spelling, const TakeRow& take) {
  // All are required, so that a row must match in every column to pass for a repeat of the header.
  for (const std::string& name : names()) {
    header_.field_of.push_back(static_cast<int>(columns_.size()));
    columns_.push_back({name, type, true});
  }
  header_.schema = columns_;
  read_rows(*text_, header_, {.spelling = spelling, .prose_allowed = false}, take);
}

}  // namespace ampflow::traces
