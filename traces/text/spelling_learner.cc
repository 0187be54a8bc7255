#include "traces/text/spelling_learner.h"

#include <algorithm>
#include <utility>

namespace ampflow::traces {
namespace {

bool has_date(Column::Type type) { return type == Column::Type::kTimestamp || type == Column::Type::kDate; }

}  // namespace

SpellingLearner::SpellingLearner(const Header& header, Spelling& spelling, const TakeRow& take)
    : header_(header),
      spelling_(spelling),
      take_(take),
      dates_matter_(std::ranges::any_of(header.schema, has_date, &Column::type)) {}

void SpellingLearner::study(const Row& row) {
  constexpr std::size_t kHeldBytesMax = std::size_t{256} << 20;
  for (int column = 0; column < std::ssize(header_.schema); ++column) {
    const Column::Type type = header_.schema[column].type;
    if (type == Column::Type::kText || !row.has(column)) continue;
    if (has_date(type)) {
      study_date(row, column);
    } else {
      study_number(row, column);
    }
  }
  const bool mark_known = spelling_.decimal_mark != DecimalMark::kUnknown;
  const bool dates_known = spelling_.date_order != DateOrder::kUnknown || !dates_matter_;
  settled_ = mark_known && dates_known;
  if (mark_known) mark_doubt_.reset();
  if (dates_known) date_doubt_.reset();
  if (!mark_doubt_ && !date_doubt_) {
    release_rows();
    return take_(row);
  }
  held_bytes_ += held_.emplace_back(row.kept()).kept_bytes();
  if (held_bytes_ > kHeldBytesMax) finish();
}

void SpellingLearner::study_number(const Row& row, int column) {
  if (spelling_.decimal_mark != DecimalMark::kUnknown) return;
  const DecimalClue clue =
      decimal_clue(row.raw(column), header_.schema[column].type == Column::Type::kInteger);
  if (clue.certain) {
    spelling_.decimal_mark = clue.mark;
  } else if (clue.mark != DecimalMark::kUnknown) {
    const bool first_comma = clue.mark == DecimalMark::kComma && !std::exchange(doubtful_comma_, true);
    if (!mark_doubt_ || first_comma) mark_doubt_ = {held_.size(), column};
  }
}

void SpellingLearner::study_date(const Row& row, int column) {
  if (spelling_.date_order != DateOrder::kUnknown || !dates_matter_) return;
  const std::string_view text = row.raw(column);
  const std::optional<Nanos> day_first = parse_date(text, DateOrder::kDayFirst);
  const std::optional<Nanos> month_first = parse_date(text, DateOrder::kMonthFirst);
  if (day_first.has_value() != month_first.has_value()) {
    spelling_.date_order = day_first ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  } else if (day_first != month_first) {
    if (!date_doubt_) date_doubt_ = {held_.size(), column};
  } else if (day_first && !date_doubt_ && text.find_first_not_of("0123456789") == 4) {
    dates_matter_ = false;  // the year comes first
  }
}

void SpellingLearner::release_rows() {
  for (const Row& row : std::exchange(held_, {})) take_(row);
  held_bytes_ = 0;
}

void SpellingLearner::finish() {
  if (date_doubt_) {
    held_[date_doubt_->held_row].fail(date_doubt_->column, "ambiguous date: no row shows which is the month",
                                      "add --date-order dmy or --date-order mdy");
  }
  if (mark_doubt_) {
    // 1.234 is a plain decimal, except with semicolons, which come from where it can mean 1234.
    if (doubtful_comma_ || header_.separator == ';') {
      held_[mark_doubt_->held_row].fail(
          mark_doubt_->column, "ambiguous number: no row shows whether this mark is decimal or thousands",
          "add --decimal-mark point or --decimal-mark comma");
    }
    spelling_.decimal_mark = DecimalMark::kPoint;
    mark_doubt_.reset();
  }
  release_rows();
}

}  // namespace ampflow::traces
