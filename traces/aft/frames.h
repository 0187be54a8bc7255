#pragma once
#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "traces/byte_stream.h"

// The outer layer of the binary trace (docs/aft.md): a signature, then frames. Each frame's checksum is
// seeded with the one before, so none can be changed, lost or moved unnoticed.
namespace ampflow::traces::aft {

static_assert(std::endian::native == std::endian::little, "numbers are stored as they lie in memory");

inline constexpr std::string_view kSignature = "\211AFT\r\n\032\n";
inline constexpr std::size_t kFrameBytesMax = std::size_t{256} << 20;

enum class FrameKind : char { kHeader = 'H', kBlock = 'B', kEnd = 'E' };

using ByteSink = std::function<void(std::string_view)>;

template <class Number>
void append_number(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

// Raised only for a change that an older reader would misread. New columns are not such a change.
inline constexpr std::uint32_t kVersion = 1;

[[noreturn]] void refuse_damaged(const std::string& file, std::string_view why);

class FrameWriter {
 public:
  explicit FrameWriter(ByteSink sink);

  void write(FrameKind kind, std::string_view columns);

 private:
  ByteSink sink_;
  std::uint64_t checksum_ = kVersion;
  std::string frame_;
};

class FrameReader {
 public:
  struct Frame {
    FrameKind kind;
    std::string_view columns;  // valid until the next frame is read
  };

  explicit FrameReader(std::unique_ptr<ByteStream> bytes);

  [[nodiscard]] const std::string& file() const { return bytes_->name(); }
  // Throws InputError unless the frame is whole and, if it is the end, nothing follows.
  Frame next();

 private:
  template <class Number>
  Number take_number();
  // Appends to frame_.
  void take(std::size_t count);

  std::unique_ptr<ByteStream> bytes_;
  std::string_view pending_;
  std::uint64_t checksum_ = kVersion;
  std::string frame_;
};

}  // namespace ampflow::traces::aft
