#pragma once
#include <fmt/format.h>

#include <cstdint>
#include <string_view>

#include "core/time.h"
#include "replay/report/output_file.h"

namespace ampflow::report {

// Cells that read back as they were meant, in a database or a spreadsheet.
class CsvWriter {
 public:
  explicit CsvWriter(OutputFile& file) : file_(file) {}

  // A user's text. One that a spreadsheet would run as a formula gets an apostrophe first.
  void text(std::string_view text);
  // Our own text, which needs no care.
  void plain(std::string_view text) {
    buffer_.append(text);
    buffer_.push_back(',');
  }
  void integer(std::int64_t value) {
    const fmt::format_int digits(value);
    plain({digits.data(), digits.size()});
  }
  // To the nearest microsecond, without passing through floating point.
  void seconds(WideNanos ns);

  void end_row();
  void flush();

 private:
  OutputFile& file_;
  fmt::memory_buffer buffer_;
};

}  // namespace ampflow::report
