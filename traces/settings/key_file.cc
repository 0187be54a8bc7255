#include "traces/settings/key_file.h"

#include <fmt/format.h>

#include "hashmap/row_hash.h"
#include "traces/text/decoder.h"
#include "traces/text/free_table.h"

namespace ampflow::traces {

std::uint32_t key_word_of(const Row& row, int column) {
  const std::optional<std::int64_t> number =
      row.has(column) ? row.if_integer(column) : 0;  // NULL hashes as 0
  if (number) return hashmap::key_word(*number);
  const std::string_view text = row.name(column);
  return is_plain_ascii(text) ? hashmap::key_word(text) : hashmap::key_word(std::string_view(name_key(text)));
}

std::vector<std::uint32_t> read_key_file(const std::string& path, const std::string& encoding) {
  FreeTable table(decoded(open_bytes(path), encoding), [](std::span<const std::string> names) {
    return names.size() == 1 && column_key(names[0]) == "key" ? 1 : 0;
  });
  if (table.names().size() > 1 || parse_number(table.names()[0], DecimalMark::kPoint)) {
    table.refuse_header("this is not the header of a key file",
                        "start with a line that says key, and follow it with one key a line");
  }
  std::vector<std::uint32_t> words;
  table.read(Column::Type::kText, {}, [&](const Row& row) {
    if (words.size() == limits::kFileKeys) {
      row.fail(0, fmt::format("more than {} keys", limits::kFileKeys),
               "keep a sample of them; a job starts over at the end of the file");
    }
    words.push_back(key_word_of(row, 0));
  });
  return words;
}

}  // namespace ampflow::traces
