#pragma once
#include <memory>
#include <string>
#include <string_view>

#include "traces/byte_stream.h"

namespace ampflow::traces {

// The bytes as UTF-8. A byte-order mark decides their encoding; without one it is `encoding`, or else UTF-8,
// which is passed on unchecked: most of a log's text is never used.
std::unique_ptr<ByteStream> decoded(std::unique_ptr<ByteStream> bytes, const std::string& encoding);

bool is_utf8(std::string_view text);
// Equal for names that differ only in letter case, or in how Unicode composes or widens their letters.
std::string name_key(std::string_view name);

}  // namespace ampflow::traces
