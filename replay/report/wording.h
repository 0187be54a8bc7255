#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Figures and tables as a person reads them.
namespace ampflow::report {

std::string grouped(std::uint64_t number);                         // 1,234,567
std::string counted(std::uint64_t number, std::string_view noun);  // 1 node, 2 nodes
std::string percent(double share);                                 // 0.4%, 82%
std::string duration(double seconds);                              // 12 ms, 4.87 s, 14.2 min, 3.1 h

// Quoted, if it has to be, to stand as one word in a shell.
std::string shell_word(const std::string& text);

// Breaks `text` at blanks, and starts each line but the first with `indent`.
std::string wrapped(std::string_view text, std::string_view indent = "");
// The paragraphs of wrapped text, each of which ends with a full stop.
std::vector<std::string> unwrapped(std::string_view text);

// Columns as wide as their cells, the first `text_columns` to the left and the others to the right.
std::string table(const std::vector<std::vector<std::string>>& rows, std::size_t text_columns = 1);

}  // namespace ampflow::report
