#pragma once
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bynet_merge/loser_tree.h"
#include "traces/background_file.h"

namespace ampflow::traces {

// Puts records of any size in order of time, in bounded memory: sorted runs go to disk, and are merged as
// they are read back. Records with equal times stay in the order given.
class RecordSorter {
 public:
  static constexpr std::size_t kDefaultRunBytes = std::size_t{48} << 20;  // and as much again being written

  explicit RecordSorter(std::size_t run_bytes = kDefaultRunBytes) : run_bytes_(run_bytes) {}

  // The record is `pieces`, joined.
  void add(std::uint64_t time, std::initializer_list<std::span<const std::byte>> pieces);
  // No more can be added, and any number of readers can be made.
  void finish();

  class Reader {
   public:
    explicit Reader(const RecordSorter& sorter);
    // Empty at the end. Valid until the next call.
    std::span<const std::byte> next();

   private:
    struct Cursor {
      std::uint64_t offset;  // of what is still on disk
      std::uint64_t end_offset;
      std::vector<std::byte> buffer{};
      std::size_t used = 0;
      std::span<const std::byte> record{};
    };
    std::uint64_t load(std::size_t run);
    std::span<const std::byte> take(Cursor& cursor, std::size_t count) const;

    const RecordSorter& sorter_;
    std::vector<Cursor> cursors_;  // the runs on disk, and last the one in memory
    std::size_t next_in_memory_ = 0;
    bool started_ = false;
    bynet_merge::LoserTree merge_;
  };

 private:
  struct Entry {
    std::uint64_t time;
    std::uint32_t offset;
    std::uint32_t size;
  };

  void sort_run();
  void spill_run();

  std::size_t run_bytes_;
  std::vector<std::byte> bytes_;
  std::vector<Entry> entries_;
  BackgroundFile file_;
  std::vector<std::uint64_t> run_ends_;
};

template <class T>
std::span<const std::byte> bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

// Reads a value off the front of a record.
template <class T>
T take_value(std::span<const std::byte>& record) {
  T value;
  std::memcpy(&value, record.data(), sizeof value);
  record = record.subspan(sizeof value);
  return value;
}

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace ampflow::traces
