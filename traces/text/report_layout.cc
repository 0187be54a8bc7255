#include "traces/text/report_layout.h"

#include <algorithm>

#include "traces/text/decoder.h"

namespace ampflow::traces {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

}  // namespace

std::optional<ReportLayout> ReportLayout::of(std::string_view titles, std::string_view rule) {
  if (rule.find("--") == kNone || rule.find_first_not_of("-+| ") != kNone) return std::nullopt;
  ReportLayout layout;
  if (titles.find('|') != kNone) {
    layout.separator_ = '|';
    for (std::size_t from = 0; from <= titles.size(); from = layout.spans_.back().to + 1)
      layout.spans_.push_back({from, std::min(titles.find('|', from), std::max(titles.size(), rule.size()))});
  } else {
    for (std::size_t from = rule.find('-'); from != kNone; from = rule.find('-', layout.spans_.back().to))
      layout.spans_.push_back({from, std::min(rule.find_first_not_of('-', from), rule.size())});
    layout.spans_.front().from = 0;
  }
  return layout.spans_.size() > 1 ? std::optional(layout) : std::nullopt;
}

template <class OffsetOf>
bool ReportLayout::cut_by(std::string_view line, OffsetOf offset_of,
                          std::vector<std::string_view>& fields) const {
  fields.clear();
  std::size_t gap = 0;
  for (const Span& span : spans_) {
    const std::size_t from = offset_of(span.from);
    if (line.substr(gap, from - gap).find_first_not_of(separator_) != kNone) return false;
    if (from == line.size() && (separator_ == ' ' || gap == from)) break;
    gap = &span == &spans_.back() ? line.size() : offset_of(span.to);
    fields.push_back(line.substr(from, gap - from));
  }
  return true;
}

// Some tools pad to a number of characters, and some to a number of bytes.
bool ReportLayout::cut(std::string_view line, std::vector<std::string_view>& fields) const {
  std::size_t characters = 0;
  std::size_t offset = 0;
  const auto offset_of_character = [&](std::size_t character) {
    for (; characters < character && offset < line.size(); ++characters) {
      ++offset;
      while (offset < line.size() && (line[offset] & 0xC0) == 0x80) ++offset;
    }
    return offset;
  };
  return (!is_plain_ascii(line) && cut_by(line, offset_of_character, fields)) ||
         cut_by(line, [&](std::size_t byte) { return std::min(byte, line.size()); }, fields);
}

}  // namespace ampflow::traces
