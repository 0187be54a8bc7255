#include "traces/text/header.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/input_error.h"
#include "core/limits.h"
#include "core/text.h"
#include "traces/text/csv_splitter.h"

namespace ampflow::traces {
namespace {

constexpr std::string_view kWiderReport = "in BTEQ, export it again after .SET WIDTH 65531";

// Tools that join tables write DBQLogTbl.StartTime.
std::string key_of_title(std::string_view title) {
  std::string key = column_key(title);
  const std::size_t dot = title.rfind('.');
  const bool qualified = dot != std::string_view::npos && dot + 1 < title.size() &&
                         std::isalpha(static_cast<unsigned char>(title[dot + 1])) != 0 &&
                         title.find(' ') == std::string_view::npos && title.size() - dot > 2;
  return qualified ? column_key(title.substr(dot)) : key;
}

// A line as a header of one schema.
class Reading {
 public:
  explicit Reading(Header header) : header_(std::move(header)) {
    for (const Column& column : header_.schema) column_keys_.push_back(column_key(column.name));
    for (const std::string& name : header_.names) keys_.push_back(key_of_title(name));
    header_.field_of.assign(header_.schema.size(), kAbsent);
    for (const std::string& key : column_keys_) {
      if (header_.layout && std::ranges::count(keys_, key) == 0) unnamed_.push_back(key);
    }
    for (std::size_t field = 0; field < keys_.size(); ++field) {
      const auto named = std::ranges::find(column_keys_, keys_[field]);
      if (named != column_keys_.end()) {
        assign(named - column_keys_.begin(), field);
      } else if (header_.layout && header_.names[field].size() >= header_.layout->width(field)) {
        assign_cut_title(field);
      }
    }
  }

  [[nodiscard]] std::ptrdiff_t known() const { return known_; }
  [[nodiscard]] bool complete() const { return header_.missing_columns().empty(); }
  // Tables share many names, so what tells them apart is the columns that each requires.
  [[nodiscard]] auto rank() const {
    return std::pair(complete() ? std::ranges::count(header_.schema, true, &Column::required) : 0, known_);
  }
  [[nodiscard]] bool is_report() const { return header_.layout.has_value(); }

  Header checked() && {
    header_.check_width();
    if (fault_ && complete()) throw InputError(*fault_);
    return std::move(header_);
  }

 private:
  void note_fault(std::size_t field, std::string what, std::string_view fix) {
    if (!fault_) fault_ = {header_.place(header_.line, field), std::move(what), "", std::string(fix)};
  }

  void assign(std::ptrdiff_t column, std::size_t field) {
    int& field_of = header_.field_of[column];
    if (field_of != kAbsent) {
      return note_fault(field, fmt::format("column {} has this name too", field_of + 1),
                        "remove or rename one of them");
    }
    field_of = static_cast<int>(field);
    ++known_;
  }

  // A report may cut a title to the width of its column.
  void assign_cut_title(std::size_t field) {
    constexpr std::size_t kLettersMin = 4;
    if (keys_[field].size() < kLettersMin) return;
    const auto fits = [&](const std::string& key) { return key.starts_with(keys_[field]); };
    const auto first = std::ranges::find_if(unnamed_, fits);
    if (first == unnamed_.end()) return;
    const auto meant = std::ranges::find(column_keys_, *first);
    const Column& column = header_.schema[meant - column_keys_.begin()];
    if (std::ranges::count_if(unnamed_, fits) > 1) {
      note_fault(field, fmt::format("this title is cut short, and may be {} or another", column.name),
                 "export the report with whole titles");
    } else if (cut_titles_ == 0 && field + 1 == keys_.size() && column.type != Column::Type::kText) {
      note_fault(field, "the report's lines are cut short within this column", kWiderReport);
    }
    ++cut_titles_;
    assign(meant - column_keys_.begin(), field);
  }

  Header header_;
  std::vector<std::string> column_keys_;
  std::vector<std::string> keys_;
  std::vector<std::string> unnamed_;  // the keys of the columns that no title of a report names in full
  std::ptrdiff_t known_ = 0;
  int cut_titles_ = 0;
  std::optional<Problem> fault_;
};

// The reading of `line` that fits a schema best. `next_line` may be a report's rule.
std::optional<Reading> best_reading(std::string_view line, std::string_view next_line,
                                    std::span<const Schema> schemas, Header header) {
  constexpr std::ptrdiff_t kKnownNamesMin = 2;
  std::optional<Reading> best;
  if (line.find('\0') != std::string_view::npos) return best;  // as UTF-16 without its mark has
  const auto try_schemas = [&] {
    for (const Schema schema : schemas) {
      header.schema = schema;
      Reading reading(header);
      if (reading.known() >= kKnownNamesMin && (!best || reading.rank() > best->rank()))
        best = std::move(reading);
    }
  };
  std::vector<std::string_view> titles;
  header.layout = ReportLayout::of(line, next_line);
  if (header.layout && line.find('"') == std::string_view::npos && header.layout->cut(line, titles)) {
    header.separator = header.layout->separator();
    for (const std::string_view title : titles) header.names.emplace_back(trimmed(title));
    try_schemas();
  }
  header.layout.reset();
  for (const char separator : kSeparators) {
    if (line.find(separator) == std::string_view::npos) continue;
    header.separator = separator;
    header.names = split_names(line, separator);
    try_schemas();
  }
  return best;
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find_first_of("\r\n")); }

bool begins_query(std::string_view line) {
  const std::string word = lower_case(trimmed(line).substr(0, trimmed(line).find(' ')));
  return word == "select" || word == "sel" || word == "locking";
}

}  // namespace

std::string Header::place(std::size_t at_line, std::size_t field) const {
  constexpr std::size_t kShownBytes = 64;
  const std::string name =
      field < names.size() ? " (" + printable(names[field].substr(0, kShownBytes)) + ")" : "";
  return fmt::format("{}, line {}, column {}{}", file, at_line, field + 1, name);
}

std::string Header::place_of(std::size_t at_line, int column) const {
  return has(column) ? place(at_line, field_of[column]) : fmt::format("{}, line {}", file, at_line);
}

bool Header::holds_sql(std::size_t field) const {
  const std::string key = key_of_title(names[field]);
  return key == "querytext" || key == "sqltextinfo";
}

std::vector<std::string_view> Header::missing_columns() const {
  std::vector<std::string_view> missing;
  for (int column = 0; column < std::ssize(schema); ++column) {
    if (schema[column].required && !has(column)) missing.push_back(schema[column].name);
  }
  return missing;
}

void Header::require_columns() const {
  const std::vector<std::string_view> missing = missing_columns();
  if (missing.empty()) return;
  std::string fix = fmt::format("add {} to the file; it is required", missing.front());
  if (layout) fix += fmt::format(". If the lines are cut short: {}", kWiderReport);
  refuse(line, fmt::format("the header has no column {}", missing.front()), fix);
}

void Header::check_width() const {
  if (names.size() > limits::kColumns)
    refuse(line, fmt::format("more than {} columns", limits::kColumns), "export only those that are needed");
}

void Header::refuse(std::size_t at_line, const std::string& what, const std::string& fix) const {
  throw InputError({.where = fmt::format("{}, line {}", file, at_line), .what = what, .fix = fix});
}

std::string column_key(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](unsigned char c) { return std::isalnum(c) == 0; });
  return key;
}

std::optional<Header> find_header(const std::string& file, std::string_view text,
                                  std::span<const Schema> schemas) {
  // A title may name columns too, so a line that lacks a required one is the header only if no other is.
  // So does the query that BTEQ echoes above its report.
  std::optional<Reading> best;
  bool below_query = false;
  Header header;
  header.file = file;
  for (header.line = 1; header.line <= kTitleLinesMax && header.end_offset < text.size(); ++header.line) {
    const std::string_view rest = text.substr(header.end_offset);
    std::string_view line = first_line(rest);
    const std::string_view after = rest.substr(line.size());
    const std::size_t returns = std::min(after.find_first_not_of('\r'), after.size());
    header.line_end = returns > 0 && !after.substr(returns).starts_with('\n') ? '\r' : '\n';
    header.end_offset += std::min(rest.size(), line.size() + (header.line_end == '\n' ? returns : 0) + 1);
    if (line.starts_with('\f')) line.remove_prefix(1);
    below_query = below_query || begins_query(line);
    std::optional<Reading> reading =
        best_reading(line, first_line(text.substr(header.end_offset)), schemas, header);
    if (!reading) continue;
    const bool complete = reading->complete();
    const bool certain = complete && (!below_query || reading->is_report());
    if (!best || certain || (complete && reading->rank() > best->rank())) best = std::move(reading);
    if (certain) break;
  }
  return best ? std::optional(std::move(*best).checked()) : std::nullopt;
}

}  // namespace ampflow::traces
