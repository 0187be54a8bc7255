#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "traces/file.h"

namespace ampflow::traces {

// Room on disk, in TMPDIR, for what does not fit in memory. It has no name, so even a kill leaves nothing.
class ScratchFile {
 public:
  ScratchFile();

  // Returns the offset at which the bytes begin.
  std::uint64_t append(std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  std::vector<char> buffer_ = std::vector<char>(std::size_t{256} << 10);  // stdio's own is a page
  File file_;
  std::uint64_t size_ = 0;
};

}  // namespace ampflow::traces
