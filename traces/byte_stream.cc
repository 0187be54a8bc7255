#include "traces/byte_stream.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <filesystem>
#include <span>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/file.h"
#include "traces/zip_archive.h"

namespace ampflow::traces {
namespace {

class FileStream final : public ByteStream {
 public:
  FileStream(const std::string& path, ReadProgress progress)
      : ByteStream(path == "-" ? "standard input" : printable(path)),
        file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb")),
        progress_(std::move(progress)) {
    if (!file_) fail();
    std::error_code unknown_size;
    size_ = std::filesystem::file_size(path, unknown_size);
    if (unknown_size || size_ == 0) progress_ = {};
  }

 private:
  [[noreturn]] void fail() const {
    throw InputError(
        {.where = name(), .what = "cannot read it: " + last_os_error(), .fix = "check the path"});
  }

  std::string_view read() override {
    const std::size_t count = std::fread(buffer_.data(), 1, buffer_.size(), file_.get());
    if (std::ferror(file_.get()) != 0) fail();
    done_ += count;
    if (progress_) progress_(static_cast<double>(done_) / static_cast<double>(size_));
    return {buffer_.data(), count};
  }

  File file_;
  ReadProgress progress_;
  std::uintmax_t size_ = 0;
  std::uintmax_t done_ = 0;
  std::string buffer_ = std::string(kChunkBytes, '\0');
};

// A compressed file is one or more whole frames. Anything less is refused.
class Unpacker : public ByteStream {
 public:
  explicit Unpacker(std::unique_ptr<ByteStream> packed)
      : ByteStream(packed->name()), packed_(std::move(packed)) {}

 protected:
  [[noreturn]] void fail(const std::string& state, const std::string& fix = "copy or export it again") const {
    throw InputError({.where = name(), .what = "the compressed file is " + state, .fix = fix});
  }

 private:
  // Moves `from` and `to` past what it reads and writes, and returns whether a frame has ended.
  virtual bool unpack(std::string_view& from, std::span<char>& to) = 0;

  std::string_view read() override {
    std::span<char> room(buffer_);
    while (!room.empty()) {
      if (pending_.empty()) pending_ = packed_->next();
      const bool at_end = pending_.empty();
      if (at_end && between_frames_) break;
      const std::size_t room_before = room.size();
      between_frames_ = unpack(pending_, room);
      if (at_end && !between_frames_ && room.size() == room_before) fail("truncated");
    }
    return {buffer_.data(), buffer_.size() - room.size()};
  }

  std::unique_ptr<ByteStream> packed_;
  std::string_view pending_;
  bool between_frames_ = false;
  std::string buffer_ = std::string(kChunkBytes, '\0');
};

class GzipStream final : public Unpacker {
 public:
  explicit GzipStream(std::unique_ptr<ByteStream> packed) : Unpacker(std::move(packed)) {
    constexpr int kGzipWindow = MAX_WBITS + 16;
    if (inflateInit2(&zlib_, kGzipWindow) != Z_OK) throw std::bad_alloc();
  }
  GzipStream(const GzipStream&) = delete;
  GzipStream& operator=(const GzipStream&) = delete;
  ~GzipStream() override { inflateEnd(&zlib_); }

 private:
  bool unpack(std::string_view& from, std::span<char>& to) override {
    zlib_.next_in = reinterpret_cast<const Bytef*>(from.data());
    zlib_.avail_in = static_cast<uInt>(from.size());
    zlib_.next_out = reinterpret_cast<Bytef*>(to.data());
    zlib_.avail_out = static_cast<uInt>(to.size());
    const int status = inflate(&zlib_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) fail("damaged");
    from.remove_prefix(from.size() - zlib_.avail_in);
    to = to.last(zlib_.avail_out);
    if (status == Z_STREAM_END) inflateReset(&zlib_);
    return status == Z_STREAM_END;
  }

  z_stream zlib_{};
};

class ZstdStream final : public Unpacker {
 public:
  using Unpacker::Unpacker;

 private:
  bool unpack(std::string_view& from, std::span<char>& to) override {
    ZSTD_inBuffer in{from.data(), from.size(), 0};
    ZSTD_outBuffer out{to.data(), to.size(), 0};
    const std::size_t status = ZSTD_decompressStream(zstd_.get(), &out, &in);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
      fail("packed with a window of over 128 MB", "pipe it in from zstd -dc --long=31");
    if (ZSTD_isError(status) != 0) fail("damaged");
    from.remove_prefix(in.pos);
    to = to.subspan(out.pos);
    return status == 0;
  }

  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> zstd_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

std::unique_ptr<ByteStream> unpacked(std::unique_ptr<ByteStream> bytes) {
  const std::string_view head = bytes->peek();
  if (head.starts_with("\x1f\x8b")) return std::make_unique<GzipStream>(std::move(bytes));
  // pzstd begins with a frame to be skipped.
  if (head.starts_with("\x28\xb5\x2f\xfd") || head.starts_with("\x50\x2a\x4d\x18"))
    return std::make_unique<ZstdStream>(std::move(bytes));
  return bytes;
}

std::unique_ptr<ByteStream> open_file(const std::string& path, ReadProgress progress) {
  return std::make_unique<FileStream>(path, std::move(progress));
}

std::unique_ptr<ByteStream> open_bytes(const std::string& path, ReadProgress progress) {
  std::unique_ptr<ByteStream> file = open_file(path, std::move(progress));
  if (is_zip(file->peek())) {
    throw InputError({.where = file->name(),
                      .what = "this is a zip archive or an Excel workbook",
                      .fix = "unzip it, or save the sheet as CSV UTF-8"});
  }
  return unpacked(std::move(file));
}

}  // namespace ampflow::traces
