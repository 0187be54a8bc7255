#include "traces/aft/frames.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <cstring>
#include <utility>

#include "core/input_error.h"

namespace ampflow::traces::aft {
namespace {

std::uint64_t checksum_of(std::string_view frame, std::uint64_t previous) {
  return XXH3_64bits_withSeed(frame.data(), frame.size(), previous);
}

}  // namespace

void refuse_damaged(const std::string& file, std::string_view why) {
  throw InputError({.where = file,
                    .what = fmt::format("the binary trace is damaged: {}", why),
                    .fix = "copy it again, or make it again with ampflow import"});
}

FrameWriter::FrameWriter(ByteSink sink) : sink_(std::move(sink)), frame_(kSignature) {
  append_number(frame_, kVersion);
  sink_(frame_);
}

void FrameWriter::write(FrameKind kind, std::string_view columns) {
  frame_.clear();
  append_number(frame_, static_cast<std::uint32_t>(columns.size()));
  append_number(frame_, kind);
  frame_ += columns;
  checksum_ = checksum_of(frame_, checksum_);
  append_number(frame_, checksum_);
  sink_(frame_);
}

FrameReader::FrameReader(std::unique_ptr<ByteStream> bytes) : bytes_(std::move(bytes)) {
  take(kSignature.size());
  if (frame_ != kSignature) refuse_damaged(file(), "its signature is wrong");
  if (const auto version = take_number<std::uint32_t>(); version != kVersion) {
    throw InputError({.where = file(),
                      .what = fmt::format("the binary trace is of version {}, and this ampflow reads {}",
                                          version, kVersion),
                      .fix = "use the ampflow that wrote it, or make it again with ampflow import"});
  }
}

FrameReader::Frame FrameReader::next() {
  frame_.clear();
  const auto size = take_number<std::uint32_t>();
  const auto kind = take_number<FrameKind>();
  if (size > kFrameBytesMax) refuse_damaged(file(), "a frame is too long");
  const std::size_t columns_offset = frame_.size();
  take(size);
  checksum_ = checksum_of(frame_, checksum_);
  if (take_number<std::uint64_t>() != checksum_) refuse_damaged(file(), "a checksum does not match");
  if (kind == FrameKind::kEnd && !(pending_.empty() && bytes_->next().empty()))
    refuse_damaged(file(), "there is more after its end");
  return {kind, std::string_view(frame_).substr(columns_offset, size)};
}

template <class Number>
Number FrameReader::take_number() {
  Number number;
  take(sizeof number);
  std::memcpy(&number, frame_.data() + frame_.size() - sizeof number, sizeof number);
  return number;
}

void FrameReader::take(std::size_t count) {
  while (count > 0) {
    if (pending_.empty()) pending_ = bytes_->next();
    if (pending_.empty()) refuse_damaged(file(), "it is truncated");
    const std::string_view piece = pending_.substr(0, count);
    frame_ += piece;
    pending_.remove_prefix(piece.size());
    count -= piece.size();
  }
}

}  // namespace ampflow::traces::aft
