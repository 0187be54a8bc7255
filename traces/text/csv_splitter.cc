#include "traces/text/csv_splitter.h"

#include "core/text.h"

namespace ampflow::traces {

std::vector<std::string> split_fields(std::string_view line, char separator) {
  struct Fields {
    std::vector<std::string> texts;
    void field(std::string_view text) { texts.emplace_back(trimmed(text)); }
    void row_end() {}
  } fields;
  CsvSplitter splitter(separator, fields);
  splitter.feed(line);
  splitter.feed("\n");
  return fields.texts;
}

std::vector<std::string> split_names(std::string_view line, char separator) {
  std::vector<std::string> names = split_fields(line, separator);
  while (!names.empty() && names.back().empty()) names.pop_back();
  return names;
}

}  // namespace ampflow::traces
