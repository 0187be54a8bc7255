#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "core/lock_rules.h"
#include "replay/engine/shard/lane_mask.h"
#include "replay/engine/shard/row_locks.h"

namespace ampflow::engine {

// Tasks that have their AWTs and want a lock.
struct LockAsk {
  static constexpr RowLocks::Key kWholeTable = ~RowLocks::Key{0};

  LaneMask lanes;
  RowLocks::Key row;
  Slot request;
  Slot part;
  Nanos awt_ns;
  std::uint32_t amps_on_node;
  LockMode mode;

  [[nodiscard]] bool is_row() const { return row != kWholeTable; }
};

// The locks held and awaited on one table in one block. Each AMP decides for itself; masks decide for many.
class TableLocks {
 public:
  std::uint16_t table = 0;
  std::vector<LockAsk> waiters;  // in order of arrival

  [[nodiscard]] bool unused() const { return rows_.empty() && holders_.empty() && waiters.empty(); }

  // Calls obstacle(request, lanes) for what keeps `ask` waiting: a holder, or one of the waiters `ahead`. It
  // stops when that returns false. Returns the lanes on which the asker is a holder, and so goes first.
  template <class Obstacle>
  [[nodiscard]] LaneMask find_obstacles(const LockAsk& ask, std::span<const LockAsk> ahead,
                                        Obstacle obstacle) const {
    bool go_on = true;
    const auto note = [&](Slot request, LaneMask lanes) {
      if (go_on && (lanes & ask.lanes) != 0) go_on = obstacle(request, lanes & ask.lanes);
    };
    LaneMask own = 0;
    const auto meet_holder = [&](Slot request, LockMode mode, LaneMask lanes) {
      if (request == ask.request) {
        own |= lanes;
      } else if (conflicts(mode, ask.mode)) {
        note(request, lanes);
      }
    };
    for (const Holder& holder : holders_) meet_holder(holder.request, holder.mode, holder.lanes);
    if (ask.is_row()) {
      const Slot holder = rows_.holder_of(ask.row);
      if (holder != kNoSlot) meet_holder(holder, LockMode::kWrite, ask.lanes);
    } else if (conflicts(LockMode::kWrite, ask.mode) || !waiters.empty()) {
      std::ignore = rows_.any_of([&](const RowLocks::Row& row) {
        meet_holder(row.request, LockMode::kWrite, LaneMask{1} << row.lane);
        return !go_on;
      });
    }

    for (auto other = ahead.begin(); other != ahead.end() && go_on; ++other) {
      const LaneMask lanes = other->lanes & ask.lanes & ~own;
      if (lanes == 0 || other->request == ask.request || !conflicts(other->mode, ask.mode)) continue;
      // One who waits for the whole table already waits for the rows that the asker holds.
      if (!ask.is_row() || (other->is_row() ? other->row == ask.row : !holds_a_row(ask)))
        note(other->request, lanes);
    }
    return own;
  }

  // Calls wait(waiter, obstacle) for enough of the waits that all the others follow from them. One who stands
  // behind its like waits for all that this one does, so a line of n has n waits and not n squared.
  template <class Wait>
  void for_each_wait(Wait wait) const {
    std::vector<const LockAsk*> in_turn;  // those that pass nobody
    bool table_awaited = false;
    for (const LockAsk& ask : waiters) {
      const auto like = std::find_if(in_turn.rbegin(), in_turn.rend(), [&](const LockAsk* other) {
        return other->row == ask.row && other->mode == ask.mode && (ask.lanes & ~other->lanes) == 0 &&
               other->request != ask.request;
      });
      const bool has_like = like != in_turn.rend();
      const LaneMask own =
          find_obstacles(ask, {has_like ? *like : waiters.data(), &ask}, [&](Slot other, LaneMask /*lanes*/) {
            wait(ask.request, other);
            return true;
          });
      if (own == 0 && conflicts(ask.mode, ask.mode) && !(ask.is_row() && table_awaited && holds_a_row(ask)))
        in_turn.push_back(&ask);
      table_awaited |= !ask.is_row();
    }
  }

  // Returns whether the request now has one more thing to release.
  bool hold(const LockAsk& ask, LaneMask lanes) {
    if (ask.is_row())
      return rows_.add({ask.row, ask.request, static_cast<std::uint8_t>(std::countr_zero(lanes))});
    for (Holder& holder : holders_) {
      if (holder.request != ask.request || holder.mode != ask.mode) continue;
      holder.lanes |= lanes;
      return false;
    }
    holders_.push_back({lanes, ask.request, ask.mode});
    return true;
  }

  void release(Slot request, RowLocks::Key row) {
    if (row != LockAsk::kWholeTable) return rows_.remove(row);
    holders_.erase(std::ranges::find(holders_, request, &Holder::request));
  }

 private:
  struct Holder {
    LaneMask lanes;
    Slot request;
    LockMode mode;
  };

  [[nodiscard]] bool holds_a_row(const LockAsk& ask) const {
    return rows_.any_of([&](const RowLocks::Row& row) {
      return row.request == ask.request && (ask.lanes >> row.lane & 1) != 0;
    });
  }

  std::vector<Holder> holders_;
  RowLocks rows_;
};

}  // namespace ampflow::engine
