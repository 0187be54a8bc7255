#pragma once
#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "replay/engine/shard/table_locks.h"

namespace ampflow::engine {

// A shard's row-hash and table locks.
class LockManager {
 public:
  // Waiters that have just got their lock, for the shard to start.
  struct Grant {
    LockAsk ask;
    std::uint16_t block;
  };
  std::vector<Grant> grants;

  void add_block() { tables_of_block_.emplace_back(); }

  // Returns the lanes that get the lock at once. The others wait.
  LaneMask acquire(std::uint16_t block, std::uint16_t table, const LockAsk& ask) {
    TableLocks& locks = locks_of(block, table);
    const LaneMask granted = grantable(locks, ask, locks.waiters.size(), false);
    if (granted != 0) hold(block, locks, ask, granted);
    if (granted != ask.lanes || !locks.waiters.empty()) after_acquire(block, locks, ask, granted);
    return granted;
  }

  // Releases all that the request holds. catch_up(block) is called before a block's locks are touched.
  template <class CatchUp>
  void release(Slot request, CatchUp catch_up) {
    if (request >= first_held_.size()) return;
    for (Slot slot = std::exchange(first_held_[request], kNoSlot); slot != kNoSlot;) {
      const Held held = held_[slot];
      catch_up(held.block);
      held.locks->release(request, held.row);
      if (!held.locks->waiters.empty()) changed_.emplace_back(held.block, held.locks);
      held_[slot].next = std::exchange(free_held_, slot);
      slot = held.next;
    }
    if (!changed_.empty()) grant_changed();
  }

  // Takes the part's waiters out of a block, and returns them. Call grant_changed() afterwards.
  std::vector<LockAsk> withdraw(std::uint16_t block, std::uint16_t table, Slot part);
  void grant_changed();

  // Calls visit(block, locks) for each table with waiters.
  template <class Visit>
  void for_each_contended(Visit visit) const {
    for (std::size_t block = 0; block < tables_of_block_.size(); ++block)
      for_each_contended_in(block, [&](const TableLocks& locks) { visit(block, locks); });
  }
  template <class Visit>
  void for_each_contended_in(std::size_t block, Visit visit) const {
    for (const auto& locks : tables_of_block_[block]) {
      if (!locks->waiters.empty()) visit(*locks);
    }
  }

 private:
  struct Held {
    TableLocks* locks;
    RowLocks::Key row;
    Slot next;
    std::uint16_t block;
  };

  TableLocks& locks_of(std::uint16_t block, std::uint16_t table) {
    for (const auto& locks : tables_of_block_[block]) {
      if (locks->table == table) return *locks;
    }
    return open(block, table);
  }

  static LaneMask grantable(const TableLocks& locks, const LockAsk& ask, std::size_t earlier,
                            bool holders_only) {
    LaneMask free = ask.lanes;
    const LaneMask own =
        locks.find_obstacles(ask, std::span(locks.waiters).first(earlier),
                             [&](Slot /*request*/, LaneMask lanes) { return (free &= ~lanes) != 0; });
    return holders_only ? free & own : free;
  }

  void hold(std::uint16_t block, TableLocks& locks, const LockAsk& ask, LaneMask lanes) {
    if (!locks.hold(ask, lanes)) return;
    if (ask.request >= first_held_.size() || free_held_ == kNoSlot) make_room(ask.request);
    const Slot slot = std::exchange(free_held_, held_[free_held_].next);
    held_[slot] = {&locks, ask.row, std::exchange(first_held_[ask.request], slot), block};
  }

  TableLocks& open(std::uint16_t block, std::uint16_t table);
  void make_room(Slot request);
  void after_acquire(std::uint16_t block, TableLocks& locks, const LockAsk& ask, LaneMask granted);
  void grant_waiters(std::uint16_t block, TableLocks& locks);

  std::vector<std::vector<std::unique_ptr<TableLocks>>>
      tables_of_block_;           // as many as were ever in use at once
  std::vector<Slot> first_held_;  // by request, a chain in held_
  std::vector<Held> held_;
  Slot free_held_ = kNoSlot;
  std::vector<std::pair<std::uint16_t, TableLocks*>> changed_;
};

}  // namespace ampflow::engine
