#pragma once
#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

#include "traces/text/csv_splitter.h"

namespace ampflow::test {

// The lines of `csv` as BTEQ prints them: padded to the widest value, numbers to the right, ? for NULL, and
// dashes under the titles. With `cut_titles`, a title takes no more room than that many letters need.
inline std::string bteq_report(const std::string& csv, const std::string& gap = "  ",
                               std::size_t cut_titles = 100) {
  std::vector<std::vector<std::string>> rows;
  std::istringstream lines(csv);
  for (std::string line; std::getline(lines, line);) rows.push_back(traces::split_fields(line, ','));
  rows.emplace(rows.begin() + 1, rows[0].size());

  std::vector<std::string> report(rows.size());
  for (std::size_t field = 0; field < rows[0].size(); ++field) {
    std::size_t width = std::min(rows[0][field].size(), cut_titles);
    for (std::size_t row = 2; row < rows.size(); ++row) width = std::max(width, rows[row][field].size());
    const bool number = rows[2][field].find_first_not_of("0123456789.") == std::string::npos;
    rows[1][field].assign(width, '-');
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::string value = rows[row][field].empty() ? "?" : rows[row][field].substr(0, width);
      const std::string padding(width - value.size(), ' ');
      report[row] += field == 0 ? "" : gap;
      report[row] += number ? padding + value : value + padding;
    }
  }
  std::string text;
  for (const std::string& line : report) text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  return text;
}

}  // namespace ampflow::test
