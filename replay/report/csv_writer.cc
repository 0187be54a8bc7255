#include "replay/report/csv_writer.h"

#include <csv.h>

#include <algorithm>
#include <string>

namespace ampflow::report {

void CsvWriter::text(std::string_view text) {
  const bool formula =
      !text.empty() && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos;
  const auto special = [](char c) {
    return c == ',' || c == ';' || c == '"' || static_cast<unsigned char>(c) < ' ';
  };
  if (!formula && std::ranges::none_of(text, special)) return plain(text);
  const std::string safe = (formula ? "'" : "") + std::string(text);
  std::string quoted(2 * safe.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), safe.data(), safe.size()));
  plain(quoted);
}

void CsvWriter::seconds(WideNanos ns) {
  constexpr std::int64_t kMillion = 1'000'000;
  if (ns == 0) return plain("0");
  ns += kMicrosecond / 2;
  // Wide division is slow, and seldom needed.
  const auto whole_s =
      ns < kNever ? static_cast<Nanos>(ns) / kSecond : static_cast<std::int64_t>(ns / kSecond);
  const fmt::format_int whole(whole_s);
  const fmt::format_int padded(kMillion +
                               static_cast<Nanos>(ns - WideNanos{whole_s} * kSecond) / kMicrosecond);
  buffer_.append(std::string_view(whole.data(), whole.size()));
  buffer_.push_back('.');
  plain({padded.data() + 1, padded.size() - 1});
}

void CsvWriter::end_row() {
  constexpr std::size_t kFlushBytes = std::size_t{256} << 10;
  buffer_[buffer_.size() - 1] = '\n';
  if (buffer_.size() >= kFlushBytes) flush();
}

void CsvWriter::flush() {
  file_.write({buffer_.data(), buffer_.size()});
  buffer_.clear();
}

}  // namespace ampflow::report
