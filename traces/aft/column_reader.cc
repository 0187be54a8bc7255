#include "traces/aft/column_reader.h"

#include <utility>

#include <fmt/format.h>

#include "traces/aft/frames.h"
#include "traces/text/decoder.h"

namespace ampflow::traces::aft {

std::uint64_t NumberColumn::at(std::size_t row) const {
  return is_constant() ? base_ : base_ + unit_ * join(planes_.data() + row, rows_, plane_count_);
}

bool NumberColumn::lies_in(Range range) const {
  if (base_ < range.min || base_ > range.max || unit_ == 0) return false;
  if (is_constant()) return true;
  const std::uint64_t units_max = (range.max - base_) / unit_;
  // The highest plane alone nearly always settles it.
  const int low_bits = 8 * (plane_count_ - 1);
  std::uint8_t top = 0;
  for (const std::uint8_t byte : std::span(planes_).last(rows_)) top = std::max(top, byte);
  if (((std::uint64_t{top} + 1) << low_bits) - 1 <= units_max) return true;
  for (std::size_t row = 0; row < rows_; ++row) {
    if (join(planes_.data() + row, rows_, plane_count_) > units_max) return false;
  }
  return true;
}

ColumnReader::ColumnReader(std::string file) : file_(std::move(file)) {
  if (!zstd_) throw std::bad_alloc();
}

void ColumnReader::open(std::string_view columns) {
  bodies_.clear();
  while (!columns.empty()) {
    if (bodies_.size() == limits::kColumns) refuse_damaged(file_, "a frame has too many columns");
    const std::string_view name = cut(columns, cut_number<std::uint8_t>(columns));
    bodies_.emplace_back(name, cut(columns, cut_number<std::uint32_t>(columns)));
  }
}

void ColumnReader::read_numbers(std::string_view name, std::size_t rows, Range range, std::uint64_t fallback,
                                NumberColumn& column) {
  column.rows_ = rows;
  column.base_ = fallback;
  column.plane_count_ = 0;
  if (std::optional<std::string_view> body = body_of(name)) {
    require(cut_number<std::uint32_t>(*body) == rows && rows > 0, name);
    column.base_ = cut_number<std::uint64_t>(*body);
    column.unit_ = cut_number<std::uint64_t>(*body);
    column.plane_count_ = cut_number<std::uint8_t>(*body);
    require(column.plane_count_ <= 8, name);
    column.planes_.resize(column.plane_count_ * rows);
    for (int plane = 0; plane < column.plane_count_; ++plane)
      unpack(name, *body, column.planes_.data() + plane * rows, rows);
  }
  require(column.lies_in(range), name);
}

std::vector<double> ColumnReader::read_doubles(std::string_view name, std::size_t rows_max) {
  std::optional<std::string_view> body = body_of(name);
  const std::size_t rows = body ? cut_number<std::uint32_t>(*body) : 0;
  require(rows <= rows_max, name);
  NumberColumn column;
  read_numbers(name, rows, kFiniteRange, 0, column);
  std::vector<double> values(rows);
  for (std::size_t row = 0; row < rows; ++row) values[row] = from_word<double>(column.at(row));
  return values;
}

void ColumnReader::read_text(std::string_view name, std::string& text) {
  text.clear();
  std::optional<std::string_view> body = body_of(name);
  if (!body) return;
  const auto size = cut_number<std::uint32_t>(*body);
  require(size <= kTextBytesMax, name);
  text.resize(size);
  unpack(name, *body, text.data(), size);
  require(text.ends_with('\0') && is_utf8(text), name);
}

std::vector<std::string> ColumnReader::read_texts(std::string_view name, std::size_t rows_max) {
  std::string text;
  read_text(name, text);
  std::vector<std::string> values;
  for (std::size_t at = 0; at < text.size(); at += values.back().size() + 1) {
    require(values.size() < rows_max, name);
    values.emplace_back(&text[at]);
  }
  return values;
}

void ColumnReader::refuse(std::string_view column) const {
  refuse_damaged(file_, fmt::format("the column {} is not valid", column));
}

std::optional<std::string_view> ColumnReader::body_of(std::string_view name) const {
  for (const auto& [known, body] : bodies_) {
    if (known == name) return body;
  }
  return std::nullopt;
}

std::string_view ColumnReader::cut(std::string_view& bytes, std::size_t count) const {
  if (count > bytes.size()) refuse_damaged(file_, "a column is cut short");
  return std::exchange(bytes, bytes.substr(count)).substr(0, count);
}

template <class Number>
Number ColumnReader::cut_number(std::string_view& bytes) const {
  Number number{};
  cut(bytes, sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

void ColumnReader::unpack(std::string_view name, std::string_view& body, void* to, std::size_t size) {
  const std::string_view packed = cut(body, cut_number<std::uint32_t>(body));
  require(ZSTD_decompressDCtx(zstd_.get(), to, size, packed.data(), packed.size()) == size, name);
}

}  // namespace ampflow::traces::aft
