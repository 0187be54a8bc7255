#include "replay/report/wording.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"

namespace ampflow::report {
namespace {

// Control characters must not reach a terminal, and only $'...' can spell them.
std::string escaped_word(const std::string& text) {
  std::string word = "$'";
  for (const unsigned char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '\'' && c != '\\';
    word += plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return word + "'";
}

}  // namespace

std::string shell_word(const std::string& text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.=+-,/:";
  if (text.find_first_not_of(kPlain) == std::string::npos) return text;
  std::string unquoted = text;
  std::erase_if(unquoted, [](char c) { return c == '"' || c == '\\'; });
  if (printable(unquoted) != unquoted) return escaped_word(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

std::string grouped(std::uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string percent(double share) {
  return fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.0095 ? 1 : 0);
}

std::string duration(double seconds) {
  if (seconds == 0) return "0";
  if (seconds < 0.01) return fmt::format("{:.2f} ms", seconds * 1000);
  if (seconds < 0.9995) return fmt::format("{:.0f} ms", seconds * 1000);
  if (seconds < 100) return fmt::format("{:.2f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.1f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

std::string stamp(std::int64_t origin_day, Nanos at_ns) {
  return WallClock(origin_day, std::max<Nanos>(0, at_ns)).to_second();
}

std::string wrapped(std::string_view text, std::string_view indent) {
  constexpr std::size_t kWidth = 100;
  std::string lines;
  while (text.size() > kWidth - indent.size()) {
    const std::size_t blank = text.rfind(' ', kWidth - indent.size());
    if (blank == std::string_view::npos) break;
    lines += fmt::format("{}\n{}", text.substr(0, blank), indent);
    text.remove_prefix(blank + 1);
  }
  return fmt::format("{}{}\n", lines, text);
}

std::string bulleted(const std::vector<std::string>& notes) {
  std::string text;
  for (const std::string& note : notes) text += "  - " + wrapped(note, "    ");
  return text;
}

std::string table(const std::vector<std::vector<std::string>>& rows, std::size_t text_columns) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += fmt::format(fmt::runtime(column < text_columns ? "  {:<{}}" : "  {:>{}}"), row[column],
                          widths[column]);
    }
    text.resize(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace ampflow::report
