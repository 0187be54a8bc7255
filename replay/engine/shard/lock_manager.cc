#include "replay/engine/shard/lock_manager.h"

#include <utility>

namespace ampflow::engine {

TableLocks& LockManager::open(std::uint16_t block, std::uint16_t table) {
  auto& tables = tables_of_block_[block];
  const auto unused = std::ranges::find_if(tables, [](const auto& locks) { return locks->unused(); });
  TableLocks& locks =
      unused != tables.end() ? **unused : *tables.emplace_back(std::make_unique<TableLocks>());
  locks.table = table;
  return locks;
}

void LockManager::make_room(Slot request) {
  if (request >= first_held_.size()) first_held_.resize(request + 1, kNoSlot);
  if (free_held_ != kNoSlot) return;
  free_held_ = static_cast<Slot>(held_.size());
  held_.push_back({nullptr, 0, kNoSlot, 0});
}

void LockManager::after_acquire(std::uint16_t block, TableLocks& locks, const LockAsk& ask,
                                LaneMask granted) {
  // Having become a holder, the request may now go first with what it asked for before.
  const bool asked_before =
      granted != 0 && std::ranges::count(locks.waiters, ask.request, &LockAsk::request) > 0;
  if (granted != ask.lanes) locks.waiters.emplace_back(ask).lanes &= ~granted;
  if (asked_before) grant_waiters(block, locks);
}

void LockManager::grant_waiters(std::uint16_t block, TableLocks& locks) {
  for (bool again = true; std::exchange(again, false);) {
    for (const bool holders_only : {true, false}) {
      for (std::size_t index = 0; index < locks.waiters.size(); ++index) {
        LockAsk& ask = locks.waiters[index];
        const LaneMask granted = grantable(locks, ask, holders_only ? 0 : index, holders_only);
        if (granted == 0) continue;
        hold(block, locks, ask, granted);
        grants.emplace_back(Grant{ask, block}).ask.lanes = granted;
        ask.lanes &= ~granted;
        again = again || std::ranges::count(locks.waiters, ask.request, &LockAsk::request) > 1;
      }
    }
    std::erase_if(locks.waiters, [](const LockAsk& ask) { return ask.lanes == 0; });
  }
}

void LockManager::grant_changed() {
  std::ranges::sort(changed_);  // tables are independent, so any order serves
  changed_.erase(std::ranges::unique(changed_).begin(), changed_.end());
  for (const auto& [block, locks] : changed_) grant_waiters(block, *locks);
  changed_.clear();
}

std::vector<LockAsk> LockManager::withdraw(std::uint16_t block, std::uint16_t table, Slot part) {
  TableLocks& locks = locks_of(block, table);
  std::vector<LockAsk> withdrawn;
  std::erase_if(locks.waiters, [&](const LockAsk& ask) {
    if (ask.part == part) withdrawn.push_back(ask);
    return ask.part == part;
  });
  if (!withdrawn.empty()) changed_.emplace_back(block, &locks);
  return withdrawn;
}

}  // namespace ampflow::engine
