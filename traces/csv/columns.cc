#include "traces/csv/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/input_error.h"
#include "core/text.h"

namespace ampflow::traces {
namespace {

using namespace trace_column;

// clang-format off
using enum Column::Type;
constexpr auto kColumns = std::to_array<Column>({
    {"request", kText, true}, {"at_s", kNumber, true}, {"session"}, {"workload"}, {"think_s", kNumber},
    {"parse_s", kNumber}, {"step", kInteger}, {"kind"}, {"each_s", kNumber}, {"total_s", kNumber},
    {"hot_s", kNumber}, {"cpu", kNumber}, {"amp", kInteger}, {"key"}, {"amps", kInteger}, {"table"},
    {"rows", kInteger}, {"lock"}, {"tables", kInteger}, {"sessions", kInteger}, {"pack", kInteger}, {"serialize"},
    {"keys", kInteger}, {"zipf", kNumber}, {"rate", kNumber}, {"delay_s", kNumber}, {"io_mb", kNumber},
    {"bynet_mb", kNumber}, {"user"}, {"app"}, {"query_band"}, {"account"}, {"statement"}, {"origin_date"}});
// clang-format on
static_assert(kColumns.size() == kOriginDate + 1);

bool is_slip(const std::string& key, int column) {
  // Columns such as `application` or `user_id` are no slips of these.
  if (column >= kUser && column <= kStatement) return false;
  const std::string known = column_key(kColumns[column].name);
  const std::string stem = known.substr(0, known.size() - (kColumns[column].name.ends_with("_s") ? 1 : 0));
  return key.starts_with(stem) ||
         (key[0] == known[0] && edit_distance(key, known) <= (known.size() > 6 ? 2U : 1U));
}

}  // namespace

Schema trace_csv_schema() { return kColumns; }

void note_other_columns(const Header& header, std::vector<std::string>& notes) {
  for (std::size_t field = 0; field < header.names.size(); ++field) {
    const std::string key = column_key(header.names[field]);
    if (key.empty() || std::ranges::count(header.field_of, static_cast<int>(field)) > 0) continue;
    for (int column = 0; column < std::ssize(kColumns); ++column) {
      if (header.has(column) || !is_slip(key, column)) continue;
      throw InputError(
          {.where = header.place(header.line, field),
           .what = "a trace has no such column",
           .fix = fmt::format("name it {} if that is meant, or else remove it", kColumns[column].name)});
    }
    notes.push_back(fmt::format("The column {} of {} is not part of a trace, and was ignored.",
                                excerpt(header.names[field]), header.file));
  }
}

}  // namespace ampflow::traces
