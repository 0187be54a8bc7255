#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.h"

// Figures and tables as a person reads them.
namespace ampflow::report {

std::string grouped(std::uint64_t number);                         // 1,234,567
std::string counted(std::uint64_t number, std::string_view noun);  // 1 node, 2 nodes
std::string percent(double share);                                 // 0.4%, 82%
std::string duration(double seconds);                              // 12 ms, 4.87 s, 14.2 min, 3.1 h

// 2026-03-14 09:15:07
std::string stamp(std::int64_t origin_day, Nanos at_ns);

// As many of them as are shown.
template <class Item>
std::span<const Item> first_few(const std::vector<Item>& items, std::size_t count) {
  return std::span(items).first(std::min(items.size(), count));
}

// Quoted, if it has to be, to stand as one word in a shell.
std::string shell_word(const std::string& text);

// Breaks `text` at blanks, and starts each line but the first with `indent`.
std::string wrapped(std::string_view text, std::string_view indent = "");
// Each wrapped, behind a dash.
std::string bulleted(const std::vector<std::string>& notes);

// Columns as wide as their cells, the first `text_columns` to the left and the others to the right.
std::string table(const std::vector<std::vector<std::string>>& rows, std::size_t text_columns = 1);

}  // namespace ampflow::report
