#pragma once
#include <string>
#include <string_view>

namespace ampflow::traces {

// Some exporters, such as Google's dwh-migration-tools dumper, write a quote within a value as \" and a
// backslash as \\. Plain CSV never has \" before a word, so from the first of those on, this rewrites the
// text as plain CSV.
class BackslashQuotes {
 public:
  [[nodiscard]] bool in_use() const { return in_use_; }
  // Valid until the next call.
  std::string_view plain(std::string_view text) {
    if (!in_use_ && !shows_use(text)) return text;
    in_use_ = true;
    return rewritten(text);
  }

 private:
  static bool shows_use(std::string_view text);
  std::string_view rewritten(std::string_view text);

  bool in_use_ = false;
  bool after_backslash_ = false;
  std::string plain_;
};

}  // namespace ampflow::traces
