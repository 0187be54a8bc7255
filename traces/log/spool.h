#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "traces/background_file.h"
#include "traces/record_sorter.h"

namespace ampflow::traces {

// Bytes that are written once and then read from the start, by any number of readers on any threads. All but
// the last few megabytes are on disk.
class Spool {
 public:
  void append(std::span<const std::byte> bytes) {
    tail_.insert(tail_.end(), bytes.begin(), bytes.end());
    if (tail_.size() >= kTailBytes) spill();
  }

  class Reader {
   public:
    explicit Reader(const Spool& spool) : spool_(spool) {}

    // The next `count` bytes, which must be there. Valid until the next call.
    std::span<const std::byte> take(std::size_t count) {
      if (buffer_.size() - used_ < count) refill(count);
      used_ += count;
      return std::span(buffer_).subspan(used_ - count, count);
    }
    template <class T>
    T take() {
      std::span<const std::byte> bytes = take(sizeof(T));
      return take_value<T>(bytes);
    }

   private:
    void refill(std::size_t count);

    const Spool& spool_;
    std::uint64_t offset_ = 0;  // of the buffer's end
    std::vector<std::byte> buffer_;
    std::size_t used_ = 0;
  };

 private:
  static constexpr std::size_t kTailBytes = std::size_t{2} << 20;

  void spill();

  BackgroundFile file_;
  std::vector<std::byte> tail_;
};

}  // namespace ampflow::traces
