#include "replay/analysis/skew.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/input_error.h"
#include "core/text.h"
#include "hashmap/row_hash.h"
#include "traces/settings/key_file.h"
#include "traces/text/decoder.h"
#include "traces/text/free_table.h"

namespace ampflow::analysis {
namespace {

constexpr std::size_t kBatchRows = 256;
constexpr std::size_t kValuesTracked = 65'536;
constexpr std::size_t kValuesListed = 10;

std::vector<std::string> columns_of(const std::string& key) {
  std::vector<std::string> columns;
  for (const auto part : std::views::split(key, ','))
    columns.emplace_back(trimmed(std::string_view(part.begin(), part.end())));
  if (columns.empty() || std::ranges::count(columns, "") > 0) {
    throw InputError({.where = "--key",
                      .what = "a column's name is missing",
                      .found = excerpt(key),
                      .fix = "write it like --key store_id,sale_date"});
  }
  return columns;
}

// Spelt as given if any are; otherwise with other case, blanks or punctuation.
std::vector<int> fields_named(std::span<const std::string> names, const std::string& column) {
  std::vector<int> same;
  std::vector<int> alike;
  const std::string key = traces::column_key(column);
  for (int field = 0; field < std::ssize(names); ++field) {
    if (equal_ignoring_case(names[field], column)) same.push_back(field);
    if (!key.empty() && traces::column_key(names[field]) == key) alike.push_back(field);
  }
  return same.empty() ? alike : same;
}

class KeyTally {
 public:
  KeyTally(const SkewQuestion& question, const traces::FreeTable& table, const std::string& key)
      : question_(question), values_(kValuesTracked), skew_{.columns = {}} {
    for (const std::string& column : columns_of(key)) {
      const std::vector<int> fields = fields_named(table.names(), column);
      if (fields.empty()) {
        table.refuse_header(fmt::format("the header has no column {}", excerpt(column)),
                            "the nearest is " + excerpt(nearest(column, table.names())));
      }
      if (fields.size() > 1)
        table.refuse_header(fmt::format("several columns are named {}", excerpt(column)),
                            "rename all but one");
      skew_.columns.push_back(table.names()[fields[0]]);
      fields_.push_back(fields[0]);
    }
    skew_.amp_rows.resize(question.map.amps);
  }

  void add(const traces::Row& row) {
    std::string& text = texts_.emplace_back();
    for (const int field : fields_) {
      words_.push_back(traces::key_word_of(row, field));
      if (!text.empty()) text += ", ";
      const std::optional<std::int64_t> number = row.if_integer(field);
      text += number ? fmt::to_string(*number) : row.has(field) ? row.raw(field) : "NULL";
    }
    if (texts_.size() == kBatchRows) count_batch();
  }

  KeySkew finish() {
    count_batch();
    skew_.heaviest = values_.heaviest(kValuesListed);
    skew_.untracked_rows_max = values_.untracked_rows_max();
    return std::move(skew_);
  }

 private:
  void count_batch() {
    hashmap::hash_rows(words_, words_);
    auto column_hash = words_.begin();
    for (const std::string& text : texts_) {
      std::uint32_t row_hash = 0;
      for (std::size_t column = 0; column < fields_.size(); ++column)
        row_hash = hashmap::combine_row_hashes(row_hash, *column_hash++);
      const int amp = question_.map.amp_of(row_hash);
      ++skew_.rows;
      ++skew_.amp_rows[amp];
      if (question_.earlier_map && question_.earlier_map->amp_of(row_hash) != amp) ++skew_.rows_moved;
      values_.add(text, row_hash);
    }
    words_.clear();
    texts_.clear();
  }

  const SkewQuestion& question_;
  std::vector<int> fields_;
  std::vector<std::uint32_t> words_;  // of the batch, row after row
  std::vector<std::string> texts_;
  HeavyValues values_;
  KeySkew skew_;
};

}  // namespace

int TableMap::amp_of(std::uint32_t row_hash) const {
  return owners[hashmap::bucket_of(row_hash, bucket_bits)];
}

double KeySkew::skew() const {
  const double average = static_cast<double>(rows) / static_cast<double>(amp_rows.size());
  return 100 * (1 - average / static_cast<double>(std::ranges::max(amp_rows)));
}

std::vector<KeySkew> measure_skew(const SkewQuestion& question) {
  std::vector<std::string> wanted;
  for (const std::string& key : question.keys) std::ranges::move(columns_of(key), std::back_inserter(wanted));
  traces::FreeTable table(
      traces::decoded(traces::open_bytes(question.path, question.progress), question.encoding),
      [&](std::span<const std::string> names) {
        return std::ranges::count_if(
            wanted, [&](const std::string& column) { return !fields_named(names, column).empty(); });
      });
  std::vector<KeyTally> tallies;
  tallies.reserve(question.keys.size());
  for (const std::string& key : question.keys) tallies.emplace_back(question, table, key);
  table.read(traces::Column::Type::kText, question.spelling, [&](const traces::Row& row) {
    for (KeyTally& tally : tallies) tally.add(row);
  });
  std::vector<KeySkew> skews(tallies.size());
  std::ranges::transform(tallies, skews.begin(), &KeyTally::finish);
  return skews;
}

}  // namespace ampflow::analysis
