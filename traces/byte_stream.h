#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace ampflow::traces {

// An input, a chunk at a time. Every chunk but the last is large enough to tell a format by.
class ByteStream {
 public:
  static constexpr std::size_t kChunkBytes = std::size_t{256} << 10;

  explicit ByteStream(std::string name) : name_(std::move(name)) {}
  virtual ~ByteStream() = default;

  // The file's name, fit for a message.
  [[nodiscard]] const std::string& name() const { return name_; }

  // Empty at the end. Valid until the next call.
  std::string_view next() { return peeked_ ? *std::exchange(peeked_, std::nullopt) : read(); }
  // What next() will return.
  std::string_view peek() { return *(peeked_ = next()); }

 private:
  virtual std::string_view read() = 0;

  std::string name_;
  std::optional<std::string_view> peeked_;
};

// Told the share of a file that has been read, from 0 to 1.
using ReadProgress = std::function<void(double)>;

// A file as it is, or standard input for "-".
std::unique_ptr<ByteStream> open_file(const std::string& path, ReadProgress progress = {});
// Unpacks gzip and zstd, and leaves anything else as it is.
std::unique_ptr<ByteStream> unpacked(std::unique_ptr<ByteStream> bytes);
// Both of those, for an input that is one file.
std::unique_ptr<ByteStream> open_bytes(const std::string& path, ReadProgress progress = {});

}  // namespace ampflow::traces
