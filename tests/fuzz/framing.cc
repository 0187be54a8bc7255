#include "tests/fuzz/framing.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <sstream>
#include <vector>

#include "traces/aft/column_writer.h"

namespace ampflow::fuzz {
namespace {

using namespace traces::aft;

void copy_frames(std::string_view bytes, FrameWriter& frames) {
  std::uint32_t size = 0;
  constexpr std::size_t kHeadBytes = sizeof size + sizeof(FrameKind);
  for (std::size_t at = kSignature.size() + sizeof kVersion; at + kHeadBytes <= bytes.size();
       at += kHeadBytes + size + sizeof(std::uint64_t)) {
    std::memcpy(&size, &bytes[at], sizeof size);
    frames.write(static_cast<FrameKind>(bytes[at + sizeof size]), bytes.substr(at + kHeadBytes, size));
  }
}

void add_column(std::string line, ColumnWriter& columns) {
  const std::size_t sign = line.find_first_of("=:");
  if (sign == std::string::npos) return;
  const std::string name = line.substr(0, sign);
  if (line[sign] == ':') {
    std::ranges::replace(line += '|', '|', '\0');
    return columns.add_text(name, line.substr(sign + 1));
  }
  std::vector<std::uint64_t> words;
  std::istringstream numbers(line.substr(sign + 1));
  for (std::string number; std::getline(numbers, number, ',');) {
    words.push_back(number.find('.') == std::string::npos ? std::strtoull(number.c_str(), nullptr, 10)
                                                          : to_word(std::strtod(number.c_str(), nullptr)));
  }
  if (!words.empty()) columns.add_words(name, words, up_to(~std::uint64_t{0}));
}

void write_lines(std::string_view text, FrameWriter& frames) {
  ColumnWriter columns;
  std::optional<FrameKind> kind;
  std::istringstream lines((std::string(text)));
  for (std::string line; std::getline(lines, line);) {
    if (line.size() == 1) {
      if (kind) columns.write(*kind, frames);
      kind = static_cast<FrameKind>(line[0]);
    } else {
      add_column(line, columns);
    }
  }
  if (kind) columns.write(*kind, frames);
}

}  // namespace

std::string framed(std::string_view bytes) {
  std::string file;
  FrameWriter frames([&](std::string_view more) { file += more; });
  (bytes.starts_with(kSignature) ? copy_frames : write_lines)(bytes, frames);
  return file;
}

}  // namespace ampflow::fuzz
