#pragma once
#include <algorithm>
#include <cstdint>

#include "core/amp_range.h"
#include "core/awt_rules.h"
#include "core/demand.h"
#include "core/results.h"
#include "core/slot_pool.h"

// What passes between the coordinator and the shards.
namespace ampflow::engine {

// What a message's tasks do besides their demand.
enum class Role : std::uint8_t {
  kPlain,
  kSender,    // reports when the last of them has its AWT
  kPrimary,   // reports when its demand is done, and keeps its AWT until released
  kReceiver,  // has no demand, and keeps its AWT until released
};

// What a lock covers on one AMP. A write that names no key holds a row that no other write wants.
enum class LockScope : std::uint8_t { kTable, kRowHash, kSomeRow };

// A step message as its AMPs see it.
struct Message {
  [[nodiscard]] bool contains(int amp) const { return amps.contains(amp) && amp >= from_amp && amp < to_amp; }
  [[nodiscard]] int count_within(int from, int to) const {
    from = std::max<int>(from, from_amp);
    return amps.count_within(from, std::max(from, std::min<int>(to, to_amp)));
  }

  WorkType type = kWork00;
  Priority priority = Priority::kMedium;
  ShareClass share_class = kTimeshareClass;
  Role role = Role::kPlain;
  LockMode lock = LockMode::kNone;  // taken on demand.table, between the AWT and the demand
  LockScope lock_scope = LockScope::kTable;
  Demand demand;
  // These four are for a piece of a message (detours.h).
  bool follows_on_node = false;    // an earlier piece went to the same node
  std::uint16_t amps_on_node = 0;  // over all pieces; 0 if this has all of those on its nodes
  std::uint16_t from_amp = 0;      // only this much of `amps`
  std::uint16_t to_amp = limits::kAmps;
  std::uint32_t row_hash = 0;
  Slot request = kNoSlot;
  AmpRange amps;
  Nanos release_ns = kNever;  // when kept AWTs are given back, once that is known
};

// How each node is divided.
struct Sharing {
  Shares shares;
  bool bynet_halved = false;
};

struct Order {
  enum class Kind : std::uint8_t {
    kDeliver,     // `message` passed the gates at `at_ns`
    kRelease,     // the AWTs that `part` keeps go back at `at_ns`, which lies ahead
    kUnlock,      // the locks of message.request go at `at_ns`
    kAbort,       // the tasks of `part` end at `at_ns`, but nothing starts in their place
    kAfterAbort,  // until this
    kReshare,     // Shard::set_sharing() takes effect at `at_ns`
    kAdvance,     // run everything before `at_ns`; this ends a round
    kStop,
  };
  Kind kind = Kind::kStop;
  Slot part = kNoSlot;    // the shard's name for its part of a message
  Slot flight = kNoSlot;  // the coordinator's name for the whole
  Nanos at_ns = 0;
  Message message{};
};

// A shard's part of a message has reached a milestone: the last of its tasks there did so at `at_ns`.
struct Report {
  enum class Kind : std::uint8_t { kUnblocked, kStarted, kWorked, kReleased, kRoundEnd };
  Kind kind = Kind::kRoundEnd;
  bool has_notes = false;  // for kRoundEnd: the shard has glances or logged holds
  Slot flight = kNoSlot;
  Nanos at_ns = 0;  // for kRoundEnd, the shard's next event
  // The rest is for kReleased.
  Nanos last_awt_ns = 0;    // when the last of the tasks got its AWT
  Nanos last_begin_ns = 0;  // and when the last got its lock as well
  HoldTotals holds{};       // for kRoundEnd, `count` is the work done in the round
};

// Adjacent AMPs that held an AWT equally long for one request.
struct HoldRun {
  Slot request;
  std::uint16_t first_amp;
  std::uint16_t amps;
  Nanos held_ns;
  Nanos cpu_ns;
};

}  // namespace ampflow::engine
