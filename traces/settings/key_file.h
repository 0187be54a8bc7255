#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "traces/text/row.h"

namespace ampflow::traces {

// The key word (hashmap/row_hash.h) of a cell: an integer, text or NULL.
std::uint32_t key_word_of(const Row& row, int column);

// The key words of a file with a header and then one key a line, in its order. Throws InputError.
std::vector<std::uint32_t> read_key_file(const std::string& path, const std::string& encoding);

}  // namespace ampflow::traces
