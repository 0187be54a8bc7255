#include "traces/record_sorter.h"

#include <sys/mman.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <memory>
#include <tuple>
#include <utility>

namespace ampflow::traces {
namespace {

// It is address space only, until it is written; growing would copy. Small pages would take a fault every
// few dozen records.
void reserve_in_huge_pages(std::vector<std::byte>& bytes, std::size_t size) {
  constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
  bytes.reserve(size);
  void* start = bytes.data();
  if (std::align(kHugePageBytes, kHugePageBytes, start, size) != nullptr) madvise(start, size, MADV_HUGEPAGE);
}

}  // namespace

void RecordSorter::add(std::uint64_t time, std::initializer_list<std::span<const std::byte>> pieces) {
  constexpr std::size_t kSmallBytes = std::size_t{256} << 10;
  std::size_t size = 0;
  for (const auto piece : pieces) size += piece.size();
  if (bytes_.size() + size > run_bytes_) spill_run();
  if (bytes_.size() + size > kSmallBytes && bytes_.capacity() < run_bytes_)
    reserve_in_huge_pages(bytes_, run_bytes_);
  entries_.push_back({time, static_cast<std::uint32_t>(bytes_.size()), static_cast<std::uint32_t>(size)});
  for (const auto piece : pieces) bytes_.insert(bytes_.end(), piece.begin(), piece.end());
}

void RecordSorter::sort_run() {
  const auto earlier = [](const Entry& a, const Entry& b) {
    return std::tie(a.time, a.offset) < std::tie(b.time, b.offset);
  };
  if (!std::ranges::is_sorted(entries_, earlier))
    tbb::parallel_sort(entries_.begin(), entries_.end(), earlier);
}

void RecordSorter::spill_run() {
  sort_run();
  run_ends_.push_back((run_ends_.empty() ? 0 : run_ends_.back()) + std::span(entries_).size_bytes() +
                      bytes_.size());
  file_.write([entries = std::exchange(entries_, {}), bytes = std::exchange(bytes_, {})](ScratchFile& file) {
    for (const Entry& entry : entries) {
      file.append(bytes_of(entry));
      file.append(std::span(bytes).subspan(entry.offset, entry.size));
    }
  });
}

void RecordSorter::finish() { sort_run(); }

RecordSorter::Reader::Reader(const RecordSorter& sorter) : sorter_(sorter) {
  std::uint64_t offset = 0;
  for (const std::uint64_t end : sorter.run_ends_) cursors_.push_back({std::exchange(offset, end), end});
  cursors_.push_back({0, 0});
  merge_.start(cursors_.size(), [&](std::size_t run) { return load(run); });
}

std::span<const std::byte> RecordSorter::Reader::next() {
  if (std::exchange(started_, true) && !merge_.done()) merge_.advance(load(merge_.winner()));
  return merge_.done() ? std::span<const std::byte>() : cursors_[merge_.winner()].record;
}

// Moves a run on to its next record, and returns that record's time.
std::uint64_t RecordSorter::Reader::load(std::size_t run) {
  Cursor& cursor = cursors_[run];
  if (run + 1 == cursors_.size()) {
    if (next_in_memory_ == sorter_.entries_.size()) return bynet_merge::LoserTree::kExhausted;
    const Entry& entry = sorter_.entries_[next_in_memory_++];
    cursor.record = std::span(sorter_.bytes_).subspan(entry.offset, entry.size);
    return entry.time;
  }
  if (cursor.used == cursor.buffer.size() && cursor.offset == cursor.end_offset)
    return bynet_merge::LoserTree::kExhausted;
  std::span<const std::byte> head = take(cursor, sizeof(Entry));
  const auto entry = take_value<Entry>(head);
  cursor.record = take(cursor, entry.size);
  return entry.time;
}

std::span<const std::byte> RecordSorter::Reader::take(Cursor& cursor, std::size_t count) const {
  constexpr std::size_t kReadBytes = std::size_t{64} << 10;
  std::vector<std::byte>& buffer = cursor.buffer;
  if (buffer.size() - cursor.used < count) {
    buffer.erase(buffer.begin(), buffer.begin() + static_cast<std::ptrdiff_t>(std::exchange(cursor.used, 0)));
    const std::size_t more =
        std::min<std::uint64_t>(std::max(count, kReadBytes), cursor.end_offset - cursor.offset);
    buffer.resize(buffer.size() + more);
    sorter_.file_.written()->read(cursor.offset, std::span(buffer).last(more));
    cursor.offset += more;
  }
  cursor.used += count;
  return std::span(buffer).subspan(cursor.used - count, count);
}

}  // namespace ampflow::traces
