#pragma once
#include <memory>
#include <string>
#include <string_view>

#include "traces/byte_stream.h"

namespace ampflow::traces {

// The bytes as UTF-8. A byte-order mark decides their encoding; without one it is `encoding`, or else UTF-8,
// which is passed on unchecked: most of a log's text is never used.
std::unique_ptr<ByteStream> decoded(std::unique_ptr<ByteStream> bytes, const std::string& encoding);

// With no NUL either. It has no early way out, so that it compiles to SIMD.
inline bool is_plain_ascii(std::string_view text) {
  std::uint8_t others = 0;
  for (const char c : text) others |= static_cast<signed char>(c) <= 0 ? 1 : 0;
  return others == 0;
}
bool is_utf8(std::string_view text);
// Equal for names that differ only in letter case, or in how Unicode composes or widens their letters.
std::string name_key(std::string_view name);

}  // namespace ampflow::traces
