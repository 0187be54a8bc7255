#include "traces/settings/toml_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/input_error.h"
#include "core/limits.h"
#include "traces/text/numbers.h"

namespace ampflow::traces {
namespace {

// TOML allows neither the line ends of old Macs nor the no-break spaces that come with pasting.
void mend_blanks(std::string& text) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::string mended;
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.find(kNoBreakSpace, from)) != std::string::npos;
       from = at + kNoBreakSpace.size()) {
    mended.append(text, from, at - from).push_back(' ');
  }
  text.replace(0, from, mended);
}

// The fences that come along when a file is copied from a page become remarks.
void mend_fences(std::string& text) {
  for (std::size_t at = 0; (at = text.find("```", at)) != std::string::npos; at += 3) {
    if (at == 0 || text[at - 1] == '\n') text[at] = '#';
  }
}

// Past the part of a dotted key that `text` begins with, and the blanks around it. Empty if there is none.
std::string_view after_key_part(std::string_view text) {
  const auto unpadded = [](std::string_view padded) {
    return padded.substr(std::min(padded.find_first_not_of(" \t"), padded.size()));
  };
  const auto is_bare = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; };
  text = unpadded(text);
  std::size_t end = std::ranges::find_if_not(text, is_bare) - text.begin();
  if (text.starts_with('"') || text.starts_with('\'')) {
    for (end = 1; end < text.size() && text[end] != text[0];)
      end += text[0] == '"' && text[end] == '\\' ? 2 : 1;
    ++end;
  }
  return end == 0 ? "" : unpadded(text.substr(std::min(end, text.size())));
}

// Whether the dot that `text` begins with is the first of too many in one key.
bool is_too_dotted(std::string_view text) {
  int parts = 1;
  for (; parts <= limits::kKeyParts && text.starts_with('.'); ++parts) text = after_key_part(text.substr(1));
  return parts > limits::kKeyParts;
}

}  // namespace

void mend_toml(std::string& text) {
  mend_blanks(text);
  mend_fences(text);
}

void check_toml_size(std::string_view text, const std::string& where) {
  const auto may_begin_value = [](char c) { return c == ',' || c == '=' || c == '[' || c == '.'; };
  if (std::cmp_greater(std::ranges::count_if(text, may_begin_value), limits::kSystemFileValues)) {
    throw InputError({.where = where,
                      .what = fmt::format("more than {} values", limits::kSystemFileValues),
                      .fix = "check that this is the right file"});
  }
  for (std::size_t at = 0; (at = text.find('.', at)) != std::string_view::npos; ++at) {
    if (!is_too_dotted(text.substr(at))) continue;
    throw InputError(
        {.where = fmt::format("{}, line {}", where, 1 + std::ranges::count(text.substr(0, at), '\n')),
         .what = fmt::format("a key cannot have more than {} parts", limits::kKeyParts),
         .fix = "write it like awt.total"});
  }
}

}  // namespace ampflow::traces
