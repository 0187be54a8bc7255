#pragma once
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace ampflow {

using Slot = std::uint32_t;
inline constexpr Slot kNoSlot = ~Slot{0};

// Loops over records that are seldom in the cache ask for them this many turns ahead.
inline constexpr std::size_t kPrefetchAhead = 4;

template <class Record>
[[gnu::always_inline]] inline void prefetch(const Record& record) {
  for (std::size_t offset = 0; offset < sizeof(Record); offset += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(&record) + offset);
}

// Small numbers, the one freed last reused first, since its memory is still in the cache.
class SlotNumbers {
 public:
  Slot take() {
    if (free_.empty()) return issued_++;
    const Slot slot = free_.back();
    free_.pop_back();
    return slot;
  }
  void give_back(Slot slot) { free_.push_back(slot); }

  [[nodiscard]] Slot issued() const { return issued_; }
  [[nodiscard]] std::size_t in_use() const { return issued_ - free_.size(); }
  [[nodiscard]] std::vector<bool> taken() const {
    std::vector<bool> by_slot(issued_, true);
    for (const Slot slot : free_) by_slot[slot] = false;
    return by_slot;
  }

 private:
  std::vector<Slot> free_;
  Slot issued_ = 0;
};

// Records by slot. They never move, so references stay good and a large backlog is never copied.
template <class Record>
class SlotArray {
 public:
  Record& operator[](Slot slot) const { return (*chunks_[slot / kChunk])[slot % kChunk]; }

  Record& grown_to(Slot slot) {
    while (slot / kChunk >= chunks_.size()) chunks_.push_back(std::make_unique<Chunk>());
    return (*this)[slot];
  }

 private:
  static constexpr Slot kChunk = 256;
  using Chunk = std::array<Record, kChunk>;
  std::vector<std::unique_ptr<Chunk>> chunks_;
};

// A reused record keeps its old contents, and with them the capacity of its containers.
template <class Record>
class SlotPool {
 public:
  Slot take() {
    const Slot slot = numbers_.take();
    records_.grown_to(slot);
    return slot;
  }
  void give_back(Slot slot) { numbers_.give_back(slot); }

  Record& operator[](Slot slot) const { return records_[slot]; }
  [[nodiscard]] Slot issued() const { return numbers_.issued(); }
  [[nodiscard]] std::size_t in_use() const { return numbers_.in_use(); }
  [[nodiscard]] std::vector<bool> taken() const { return numbers_.taken(); }

 private:
  SlotNumbers numbers_;
  SlotArray<Record> records_;
};

}  // namespace ampflow
