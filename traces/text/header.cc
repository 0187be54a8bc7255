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

std::vector<std::string> split_names(std::string_view line, char separator) {
  struct Names {
    std::vector<std::string> names;
    void field(std::string_view text) { names.emplace_back(trimmed(text)); }
    void row_end() {}
  } handler;
  CsvSplitter splitter(separator, handler);
  splitter.feed(line);
  splitter.feed("\n");
  while (!handler.names.empty() && handler.names.back().empty()) handler.names.pop_back();
  return handler.names;
}

int column_named(Schema schema, const std::string& name) {
  const std::string key = column_key(name);
  const auto found =
      std::ranges::find(schema, key, [](const Column& column) { return column_key(column.name); });
  return found == schema.end() ? kAbsent : static_cast<int>(found - schema.begin());
}

// Sets the reading of `line` that names the most columns, and returns how many that is.
std::ptrdiff_t read_as_header(std::string_view line, std::span<const Schema> schemas, Header& header) {
  std::ptrdiff_t best = 0;
  if (line.find('\0') != std::string_view::npos) return best;  // as UTF-16 without its mark has
  for (const char separator : {',', ';', '\t', '|'}) {
    if (line.find(separator) == std::string_view::npos) continue;
    const std::vector<std::string> names = split_names(line, separator);
    for (const Schema schema : schemas) {
      const std::ptrdiff_t known = std::ranges::count_if(
          names, [&](const std::string& name) { return column_named(schema, name) != kAbsent; });
      if (known <= best) continue;
      best = known;
      header.schema = schema;
      header.separator = separator;
      header.names = names;
    }
  }
  return best;
}

void map_columns(Header& header) {
  const std::string line = fmt::format("{}, line {}", header.file, header.line);
  if (header.names.size() > limits::kColumns) {
    throw InputError({.where = line,
                      .what = fmt::format("more than {} columns", limits::kColumns),
                      .fix = "export only the columns that ampflow uses"});
  }
  header.field_of.assign(header.schema.size(), kAbsent);
  for (std::size_t field = 0; field < header.names.size(); ++field) {
    const int column = column_named(header.schema, header.names[field]);
    if (column == kAbsent) continue;
    if (header.has(column)) {
      throw InputError({.where = header.place(header.line, field),
                        .what = fmt::format("column {} has this name too", header.field_of[column] + 1),
                        .fix = "remove or rename one of them"});
    }
    header.field_of[column] = static_cast<int>(field);
  }
  for (std::size_t column = 0; column < header.schema.size(); ++column) {
    if (!header.schema[column].required || header.has(static_cast<int>(column))) continue;
    throw InputError({.where = line,
                      .what = fmt::format("the header has no column {}", header.schema[column].name),
                      .fix = fmt::format("add {} to the file; it is required", header.schema[column].name)});
  }
}

}  // namespace

std::string Header::place(std::size_t at_line, std::size_t field) const {
  const std::string name = field < names.size() ? " (" + printable(names[field]) + ")" : "";
  return fmt::format("{}, line {}, column {}{}", file, at_line, field + 1, name);
}

std::string Header::place_of(std::size_t at_line, int column) const {
  return has(column) ? place(at_line, field_of[column]) : fmt::format("{}, line {}", file, at_line);
}

std::string column_key(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](unsigned char c) { return std::isalnum(c) == 0; });
  return key;
}

std::optional<Header> find_header(const std::string& file, std::string_view text,
                                  std::span<const Schema> schemas) {
  constexpr std::size_t kTitleLinesMax = 200;
  constexpr std::ptrdiff_t kKnownNamesMin = 2;
  // A title may name columns too, so a line that lacks a required one is the header only if no other is.
  std::optional<Header> doubtful;
  Header header;
  header.file = file;
  for (header.line = 1; header.line <= kTitleLinesMax && header.end_offset < text.size(); ++header.line) {
    const std::string_view rest = text.substr(header.end_offset);
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    const std::string_view after = rest.substr(line.size());
    const std::size_t returns = std::min(after.find_first_not_of('\r'), after.size());
    header.line_end = returns > 0 && !after.substr(returns).starts_with('\n') ? '\r' : '\n';
    header.end_offset += std::min(rest.size(), line.size() + (header.line_end == '\n' ? returns : 0) + 1);
    if (read_as_header(line, schemas, header) < kKnownNamesMin) continue;
    const bool complete = std::ranges::all_of(header.schema, [&](const Column& column) {
      return !column.required || std::ranges::count(header.names, column_key(column.name), column_key) > 0;
    });
    if (complete || !doubtful) doubtful = header;
    if (complete) break;
  }
  if (doubtful) map_columns(*doubtful);
  return doubtful;
}

}  // namespace ampflow::traces
