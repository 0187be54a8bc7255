#include "traces/log/spool.h"

#include <algorithm>
#include <utility>

namespace ampflow::traces {

void Spool::spill() {
  file_.write([bytes = std::exchange(tail_, {})](ScratchFile& file) { file.append(bytes); });
  tail_.reserve(kTailBytes + kTailBytes / 8);
}

void Spool::Reader::refill(std::size_t count) {
  constexpr std::size_t kReadBytes = std::size_t{128} << 10;
  const ScratchFile* const file = spool_.file_.written();
  const std::uint64_t on_disk = file != nullptr ? file->size() : 0;
  offset_ -= buffer_.size() - std::exchange(used_, 0);
  buffer_.resize(
      std::min<std::uint64_t>(std::max(count, kReadBytes), on_disk + spool_.tail_.size() - offset_));
  const std::size_t from_disk = std::min<std::uint64_t>(buffer_.size(), on_disk - std::min(on_disk, offset_));
  if (from_disk > 0) file->read(offset_, std::span(buffer_).first(from_disk));
  if (from_disk < buffer_.size()) {
    std::ranges::copy(
        std::span(spool_.tail_).subspan(offset_ + from_disk - on_disk, buffer_.size() - from_disk),
        buffer_.data() + from_disk);
  }
  offset_ += buffer_.size();
}

}  // namespace ampflow::traces
