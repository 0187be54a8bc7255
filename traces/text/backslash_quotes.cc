#include "traces/text/backslash_quotes.h"

#include <cctype>
#include <utility>

namespace ampflow::traces {

bool BackslashQuotes::shows_use(std::string_view text) {
  constexpr std::string_view kEscaped = "\\\"";
  for (std::size_t at = text.find(kEscaped); at != std::string_view::npos; at = text.find(kEscaped, at)) {
    at += kEscaped.size();
    if (at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0) return true;
  }
  return false;
}

std::string_view BackslashQuotes::rewritten(std::string_view text) {
  plain_.clear();
  for (const char c : text) {
    if (std::exchange(after_backslash_, false)) {
      if (c != '\\') plain_ += c == '"' ? '"' : '\\';
      plain_ += c;
    } else if (c == '\\') {
      after_backslash_ = true;
    } else {
      plain_ += c;
    }
  }
  return plain_;
}

}  // namespace ampflow::traces
