#pragma once
#include <csv.h>

#include <cstddef>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace ampflow::traces {

// libcsv, calling handler.field(text) for each field and handler.row_end() at each line end outside quotes.
template <class Handler>
class CsvSplitter {
 public:
  CsvSplitter(char separator, Handler& handler) : handler_(handler) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser_, std::size_t{64} << 10);
  }
  CsvSplitter(const CsvSplitter&) = delete;
  CsvSplitter& operator=(const CsvSplitter&) = delete;
  ~CsvSplitter() { csv_free(&parser_); }

  void feed(std::string_view text) {
    if (csv_parse(&parser_, text.data(), text.size(), on_field, on_row_end, this) != text.size())
      throw std::bad_alloc();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  static void on_field(void* text, std::size_t size, void* self) {
    static_cast<CsvSplitter*>(self)->call(
        [&](Handler& handler) { handler.field({static_cast<const char*>(text), size}); });
  }
  static void on_row_end(int /*terminator*/, void* self) {
    static_cast<CsvSplitter*>(self)->call([](Handler& handler) { handler.row_end(); });
  }

  // No exception may pass through libcsv's C frames.
  template <class Call>
  void call(Call call) noexcept {
    try {
      if (!failure_) call(handler_);
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  csv_parser parser_{};
  Handler& handler_;
  std::exception_ptr failure_;
};

// The trimmed fields of one line.
std::vector<std::string> split_fields(std::string_view line, char separator);
// The same, less any empty ones at the end.
std::vector<std::string> split_names(std::string_view line, char separator);

}  // namespace ampflow::traces
