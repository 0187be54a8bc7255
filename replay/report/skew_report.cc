#include "replay/report/skew_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "replay/report/result_json.h"
#include "replay/report/wording.h"
#include "traces/settings/setting.h"

namespace ampflow::report {
namespace {

using analysis::HeavyValue;
using analysis::KeySkew;
using analysis::SkewQuestion;
using Rows = std::vector<std::vector<std::string>>;

std::string name_of(const KeySkew& key) { return printable(fmt::to_string(fmt::join(key.columns, ", "))); }

std::string share_of(const KeySkew& key, std::uint64_t rows) {
  return fmt::format("{:.1f}%", 100 * static_cast<double>(rows) / static_cast<double>(key.rows));
}

std::string comparison(const SkewQuestion& question, std::span<const KeySkew> keys) {
  Rows rows = {{"Primary index", "skew", "fewest rows", "most rows", "on AMP", "empty AMPs"}};
  if (question.earlier_map) rows.back().emplace_back("rows that move");
  for (const KeySkew& key : keys) {
    const auto most = std::ranges::max_element(key.amp_rows);
    rows.push_back({name_of(key), fmt::format("{:.1f}", key.skew()), grouped(std::ranges::min(key.amp_rows)),
                    grouped(*most), fmt::to_string(most - key.amp_rows.begin()),
                    grouped(std::ranges::count(key.amp_rows, 0U))});
    if (question.earlier_map)
      rows.back().push_back(fmt::format("{} ({})", grouped(key.rows_moved), share_of(key, key.rows_moved)));
  }
  return table(rows);
}

std::string heaviest_values(const SkewQuestion& question, const KeySkew& key) {
  constexpr std::size_t kShownBytes = 60;

  if (key.heaviest.empty()) {
    return key.untracked_rows_max == 0
               ? fmt::format("Every value of {} is unique.\n", name_of(key))
               : wrapped(fmt::format(
                     "No value of {} stands out. There are too many to count exactly; none has more than {}.",
                     name_of(key), counted(2 * key.untracked_rows_max, "row")));
  }
  Rows rows = {{"Heaviest of " + name_of(key), "rows", "share", "AMP"}};
  for (const HeavyValue& value : key.heaviest) {
    rows.push_back({printable(value.text.substr(0, kShownBytes)),
                    (value.uncounted_rows_max > 0 ? "at least " : "") + grouped(value.rows),
                    share_of(key, value.rows), fmt::to_string(question.map.amp_of(value.row_hash))});
  }
  if (key.untracked_rows_max == 0) return table(rows);
  return table(rows) +
         wrapped(fmt::format("There are too many values to count exactly: one may have up to {} more than "
                             "was counted. The rows per AMP are exact.",
                             counted(key.untracked_rows_max, "row")));
}

Json json_of(const SkewQuestion& question, const KeySkew& key) {
  Json json = {{"key", key.columns}, {"rows", key.rows}, {"skew", key.skew()}};
  if (question.earlier_map)
    json["expansion"] = {{"from_amps", question.earlier_map->amps}, {"rows_moved", key.rows_moved}};
  json["values_exact"] = key.untracked_rows_max == 0;
  json["heaviest"] = Json::array();
  for (const HeavyValue& value : key.heaviest) {
    json["heaviest"].push_back({{"value", value.text},
                                {"rows", value.rows},
                                {"rows_max", value.rows + value.uncounted_rows_max},
                                {"amp", question.map.amp_of(value.row_hash)}});
  }
  json["amp_rows"] = key.amp_rows;
  return json;
}

}  // namespace

std::string skew_text(const SkewQuestion& question, std::span<const KeySkew> keys) {
  std::string text = fmt::format(
      "{} on {}{}, {:.1f} on average\n\n{}", counted(keys[0].rows, "row"), counted(question.map.amps, "AMP"),
      question.earlier_map ? fmt::format(" (from {})", grouped(question.earlier_map->amps)) : "",
      static_cast<double>(keys[0].rows) / question.map.amps, comparison(question, keys));
  for (const KeySkew& key : keys) text += "\n" + heaviest_values(question, key);
  return text;
}

std::string skew_json(const SkewQuestion& question, std::span<const KeySkew> keys) {
  Json json = json_of(question, keys[0]);
  json["other_keys"] = Json::array();
  for (const KeySkew& key : keys.subspan(1)) json["other_keys"].push_back(json_of(question, key));
  return json_text(json);
}

std::string skew_toml(const std::string& table_name, const KeySkew& key) {
  return fmt::format("# Primary index {}: skew {:.1f}\n[table.{}]\n{}", name_of(key), key.skew(),
                     traces::toml_string(table_name),
                     wrapped(fmt::format("amp_rows = [{}]", fmt::join(key.amp_rows, ", ")), "  "));
}

}  // namespace ampflow::report
