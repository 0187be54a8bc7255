#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/limits.h"
#include "core/slot_pool.h"
#include "core/time.h"

namespace ampflow::engine {

// A step's place in the model's order: its request's position in the trace, the session of a TPump job, the
// step.
constexpr std::uint64_t rank_of(std::uint64_t position, std::uint32_t stream_session) {
  return position << 26 | stream_session << 12;
}

static_assert(rank_of(limits::kRequests + limits::kListEntries * limits::kAmps, 0) < std::uint64_t{1} << 62,
              "the top two bits are the phase");

struct Event {
  enum class Kind : std::uint8_t {
    kDispatch,    // a request has been parsed, or tries the limits again
    kFailure,     // a request meets a system that has stopped for good
    kReply,       // a step's reply reaches the PE
    kUnlock,      // a request's locks go
    kGroupWakes,  // news of an allocation group reaches the nodes
    kGroupMaySleep,
    kDeadlockCheck,  // cycles of waiters are looked for
    kDelivery,       // a step's message reaches the gates
  };
  using Key = unsigned __int128;

  // At one instant the PEs act first, then come locks and news, checks, and deliveries; within each, by rank.
  static constexpr Key key_of(Kind kind, Nanos at_ns, std::uint64_t rank) {
    const std::uint64_t phase = (kind >= Kind::kUnlock ? 1 : 0) + (kind >= Kind::kDeadlockCheck ? 1 : 0) +
                                (kind == Kind::kDelivery ? 1 : 0);
    return static_cast<Key>(at_ns) << 64 | phase << 62 | rank;
  }
  [[nodiscard]] Nanos at_ns() const { return static_cast<Nanos>(key >> 64); }
  bool operator>(const Event& other) const { return key > other.key; }

  Key key = key_of(Kind::kDelivery, kNever, 0);
  Slot subject = kNoSlot;
  std::uint16_t shard = 0;  // for kUnlock
  Kind kind = Kind::kDelivery;
};

// The coordinator's events, in the model's order. Most are one latency after something that happened in
// order, so they come almost sorted, and wait in a queue for their source. Only the rest need a heap.
class Agenda {
 public:
  enum Source : std::uint8_t { kFromPe, kFromAmps, kReplies, kUnlocks, kLines, kElsewhere };

  Agenda() { fronts_.fill(Event().key); }

  void add(Source source, Event::Kind kind, Nanos at_ns, std::uint64_t rank, Slot subject,
           std::uint16_t shard = 0) {
    const Event::Key key = Event::key_of(kind, at_ns, rank);
    Event* place = source == kElsewhere ? nullptr : queues_[source].place_for(key);
    if (place == nullptr) {
      source = kElsewhere;
      add_to_heap({key, subject, shard, kind});
    } else {
      place->key = key;
      place->subject = subject;
      place->shard = shard;
      place->kind = kind;
    }
    if (key >= fronts_[source]) return;
    if (key < fronts_[first_]) first_ = source;
    fronts_[source] = key;
  }

  // With nothing to come, one at kNever.
  [[nodiscard]] Event::Key next_key() const { return fronts_[first_]; }
  [[nodiscard]] Nanos next_ns() const { return static_cast<Nanos>(next_key() >> 64); }

  Event pop() {
    const Event event = first_ == kElsewhere ? pop_heap() : queues_[first_].pop();
    refresh_front(first_);
    find_first();
    return event;
  }

  [[nodiscard]] std::size_t count(Source source) const { return queues_[source].size(); }
  [[nodiscard]] Nanos next_ns_apart_from(Source source) const;
  void postpone(Source source, Nanos by_ns);
  void remove_if(const std::function<bool(const Event&)>& unwanted);

 private:
  class Queue {
   public:
    [[nodiscard]] bool empty() const { return head_ == tail_; }
    [[nodiscard]] std::size_t size() const { return tail_ - head_; }
    Event& operator[](std::size_t index) { return ring_[(head_ + index) & mask_]; }
    Event& front() { return ring_[head_ & mask_]; }
    Event pop() { return ring_[head_++ & mask_]; }

    // Makes a gap at the key's place; null if that is far from the end.
    Event* place_for(Event::Key key) {
      constexpr std::size_t kShiftMax = 8;
      if (tail_ - head_ > mask_) grow();
      if (tail_ - head_ > kShiftMax && ring_[(tail_ - kShiftMax) & mask_].key > key) return nullptr;
      std::size_t gap = tail_++;
      for (; gap != head_ && ring_[(gap - 1) & mask_].key > key; --gap)
        ring_[gap & mask_] = ring_[(gap - 1) & mask_];
      return &ring_[gap & mask_];
    }

   private:
    void grow();

    std::vector<Event> ring_ = std::vector<Event>(64);
    std::size_t mask_ = 63;
    std::size_t head_ = 0;
    std::size_t tail_ = 0;
  };

  void add_to_heap(const Event& event);
  Event pop_heap();

  void refresh_front(std::size_t source) {
    if (source == kElsewhere) {
      fronts_[source] = heap_.empty() ? Event().key : heap_.front().key;
    } else {
      fronts_[source] = queues_[source].empty() ? Event().key : queues_[source].front().key;
    }
  }

  void find_first() {
    std::size_t first = 0;
    for (std::size_t source = 1; source < fronts_.size(); ++source) {
      first += (source - first) &
               -static_cast<std::size_t>(fronts_[source] < fronts_[first]);  // no branch to miss
    }
    first_ = first;
  }

  std::array<Event::Key, kElsewhere + 1> fronts_{};
  std::size_t first_ = 0;
  std::array<Queue, kElsewhere> queues_;
  std::vector<Event> heap_;
};

}  // namespace ampflow::engine
