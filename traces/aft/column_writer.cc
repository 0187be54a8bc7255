#include "traces/aft/column_writer.h"

#include <fmt/format.h>

#include <numeric>

#include "core/input_error.h"

namespace ampflow::traces::aft {
namespace {

[[noreturn]] void refuse_too_much(std::string_view what) {
  throw InputError({.what = fmt::format("the trace's {} is beyond what a binary trace can hold", what),
                    .fix = "keep to the limits in docs/formats.md; look for a stray date or value"});
}

}  // namespace

ColumnWriter::ColumnWriter() {
  if (!zstd_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel, 1);
  // Short matches in a plane are chance, and are slower to decode than the literals that they replace.
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_minMatch, 7);
}

void ColumnWriter::add_words(std::string_view name, std::span<std::uint64_t> words, Range range) {
  const auto [base, highest] = std::ranges::minmax(words);
  if (base < range.min || highest > range.max) refuse_too_much(name);
  std::uint64_t unit = std::max<std::uint64_t>(1, highest - base);
  if (highest > base) {
    for (std::uint64_t& word : words) {
      word -= base;
      if (unit > 1 && word % unit != 0) unit = std::gcd(unit, word);
    }
  }
  if (unit > 1) std::ranges::for_each(words, [unit](std::uint64_t& word) { word /= unit; });
  const auto planes = static_cast<std::uint8_t>((std::bit_width((highest - base) / unit) + 7) / 8);

  append_number(body_, static_cast<std::uint32_t>(words.size()));
  append_number(body_, base);
  append_number(body_, unit);
  append_number(body_, planes);
  plane_.resize(words.size());
  for (int shift = 0; shift < 8 * planes; shift += 8) {
    std::ranges::transform(words, plane_.begin(),
                           [shift](std::uint64_t word) { return static_cast<char>(word >> shift); });
    append_packed(plane_);
  }
  end_column(name);
}

void ColumnWriter::add_doubles(std::string_view name, std::span<const double> values) {
  words_.resize(values.size());
  std::ranges::transform(values, words_.begin(), to_word<double>);
  add_words(name, words_, kFiniteRange);
}

void ColumnWriter::add_text(std::string_view name, std::string_view text) {
  if (text.empty()) return;
  if (text.size() > kTextBytesMax) refuse_too_much(name);
  append_number(body_, static_cast<std::uint32_t>(text.size()));
  append_packed(text);
  end_column(name);
}

void ColumnWriter::add_texts(std::string_view name, std::span<const std::string> values) {
  std::string text;
  for (const std::string& value : values) append_label(text, value);
  add_text(name, text);
}

void ColumnWriter::write(FrameKind kind, FrameWriter& frames) {
  if (columns_.size() > kFrameBytesMax) refuse_too_much("text");
  frames.write(kind, columns_);
  columns_.clear();
}

void ColumnWriter::append_packed(std::string_view bytes) {
  packed_.resize(std::max(packed_.size(), ZSTD_compressBound(bytes.size())));
  const std::size_t size =
      ZSTD_compress2(zstd_.get(), packed_.data(), packed_.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  append_number(body_, static_cast<std::uint32_t>(size));
  body_.append(packed_, 0, size);
}

void ColumnWriter::end_column(std::string_view name) {
  append_number(columns_, static_cast<std::uint8_t>(name.size()));
  columns_ += name;
  append_number(columns_, static_cast<std::uint32_t>(body_.size()));
  columns_ += body_;
  body_.clear();
}

}  // namespace ampflow::traces::aft
