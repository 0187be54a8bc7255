#include "traces/text/row_cutter.h"

#include <gtest/gtest.h>

#include <random>

#include "core/input_error.h"
#include "core/text.h"

namespace ampflow::traces {
namespace {

using Rows = std::vector<std::pair<std::size_t, std::vector<std::string>>>;

Rows cut_in_pieces(std::string_view text, std::size_t piece_bytes) {
  Header header;
  Rows rows;
  const auto cutter = cut_at_separators(header, [&](const TextRow& row) {
    if (row.fields.size() < 2 && (row.fields.empty() || trimmed(row.fields[0]).empty())) return;
    auto& fields = rows.emplace_back(row.line, std::vector<std::string>()).second;
    for (const std::string_view field : row.fields) fields.emplace_back(trimmed(field));
  });
  try {
    for (std::size_t at = 0; at < text.size(); at += piece_bytes) cutter->feed(text.substr(at, piece_bytes));
    cutter->finish();
  } catch (const InputError&) {
    rows.emplace_back();
  }
  return rows;
}

TEST(RowCutter, GivesEachRowItsFieldsAndItsFirstLine) {
  EXPECT_EQ(cut_in_pieces("a,\"b,\"\"c\"\"\"\r\n\"d\ne\",5\" pipe\n,f", 100),
            (Rows{{1, {"a", "b,\"c\""}}, {2, {"d\ne", "5\" pipe"}}, {4, {"", "f"}}}));
}

// Fed a byte at a time, every row goes through libcsv.
TEST(RowCutter, CutsRandomTextAsLibcsvDoes) {
  constexpr auto kPieces = std::to_array<std::string_view>(
      {"a", "long value", ",", ",", ",", "\n", "\r\n", " ", "\"x,\ny\"", "\"\"", "\"", "\r", "é", "\\n"});
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    std::string text;
    while (text.size() < 300) text += kPieces[random() % kPieces.size()];
    const Rows expected = cut_in_pieces(text, 1);
    ASSERT_EQ(cut_in_pieces(text, text.size()), expected) << "seed " << seed;
    ASSERT_EQ(cut_in_pieces(text, 70), expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace ampflow::traces
