// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_GLANCES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_GLANCES_INL_H
#undef AMPFLOW_GLANCES_INL_H
#else
#define AMPFLOW_GLANCES_INL_H
#endif

#include <algorithm>
#include <span>
#include <vector>

#include "replay/engine/glance.h"
#include "replay/engine/shard/lock_manager.h"
#include "replay/engine/shard/node_layout-inl.h"
#include "replay/engine/shard/part-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// Notes who holds the AWTs of saturated AMPs. A node stays as it is between its events, so the looks that
// have fallen due are taken just before the next one.
class Glancer {
 public:
  Glancer(const std::vector<Block>& blocks, const std::vector<Part>& parts, const LockManager& locks)
      : blocks_(blocks), parts_(parts), locks_(locks) {}

  std::vector<Glance>& glances() { return glances_; }

  HWY_INLINE void look_before(Node& node, Nanos now_ns) {
    while (HWY_UNLIKELY(node.looks.due_ns() < now_ns)) look(node);
  }

 private:
  struct Place {
    int block;
    int lane;
  };

  HWY_NOINLINE void look(Node& node) {
    saturated_.clear();
    for (int block = node.first_block; block < node.end_block; ++block) {
      for (LaneMask lanes = blocks_[block].queues.waiting(); lanes != 0; lanes &= lanes - 1)
        saturated_.push_back({block, std::countr_zero(lanes)});
    }
    if (saturated_.empty()) return node.looks.found_no_queue();

    const auto lot = static_cast<std::uint64_t>(node.looks.due_ns()) * 0x9E37'79B9'7F4A'7C15 >> 32;
    const Place place = saturated_[lot % saturated_.size()];
    const Block& block = blocks_[place.block];
    Glance& glance = glances_.emplace_back(Sighting{.at_ns = node.looks.due_ns(),
                                                    .stands_for_ns = node.looks.gap_ns(),
                                                    .amp = block.first_amp + place.lane,
                                                    .typical_inuse = typical_inuse(node, place)});
    for (int type = 0; type < kWorkTypes; ++type) {
      const LaneMask waiting = block.queues.waiting(static_cast<WorkType>(type));
      glance.sighting.waiting_types |= (waiting >> place.lane & 1) << type;
      glance.sighting.queued += block.queues.depths(static_cast<WorkType>(type))[place.lane];
    }
    list_tasks(node, place, glance.tasks);
    node.looks.found_queues(static_cast<int>(saturated_.size()));
  }

  [[nodiscard]] int typical_inuse(const Node& node, Place seen) const {
    std::vector<int> inuse;
    inuse.reserve(node.amps);
    for (int block = node.first_block; block < node.end_block; ++block) {
      for (int lane = 0; lane < blocks_[block].amps; ++lane) {
        if (node.amps == 1 || block != seen.block || lane != seen.lane)
          inuse.push_back(blocks_[block].awts.in_use(lane));
      }
    }
    const auto middle = inuse.begin() + (std::ssize(inuse) - 1) / 2;
    std::ranges::nth_element(inuse, middle);
    return *middle;
  }

  void list_tasks(const Node& node, Place place, std::vector<Glance::Task>& tasks) const {
    const LaneMask lane = LaneMask{1} << place.lane;
    const auto note = [&](const Cohort& cohort, Speed speed) HWY_ATTR {
      if (cohort.block != place.block || (cohort.lanes & lane) == 0) return;
      const Part& part = parts_[cohort.part];
      Holder::State state = Holder::State::kWorking;
      if (cohort.rung == Cohort::kReleased)
        state = part.message.role == Role::kPrimary ? Holder::State::kMirroring : Holder::State::kReceiving;
      tasks.push_back(
          {part.flight, state, static_cast<double>(speed) / kFullSpeed, part.message.demand.wants});
    };
    const std::size_t inuse = blocks_[place.block].awts.in_use(place.lane);
    tasks.reserve(inuse);
    node.tasks.for_each_cohort(
        [&](const Cohort& cohort, const auto& band) HWY_ATTR { note(cohort, band.speed()); });
    locks_.for_each_contended_in(place.block, [&](const TableLocks& locks) HWY_ATTR {
      for (std::size_t index = 0; index < locks.waiters.size(); ++index) {
        if ((locks.waiters[index].lanes & lane) == 0) continue;
        tasks.push_back({.flight = parts_[locks.waiters[index].part].flight,
                         .state = Holder::State::kLocked,
                         .blocker = first_blocker(locks, index, lane)});
      }
    });
    for (auto part = parts_.begin(); part != parts_.end() && tasks.size() < inuse; ++part) {
      for (const Cohort& cohort : part->kept) note(cohort, kFullSpeed);
    }
  }

  // A waiter that only queues behind another is held up by whatever holds up that one.
  static Slot first_blocker(const TableLocks& locks, std::size_t index, LaneMask lane) {
    LockAsk ask = locks.waiters[index];
    ask.lanes = lane;
    Slot blocker = kNoSlot;
    std::ignore =
        locks.find_obstacles(ask, std::span(locks.waiters).first(index), [&](Slot other, LaneMask /*lanes*/) {
          blocker = other;
          return false;
        });
    for (std::size_t ahead = 0; ahead < index; ++ahead) {
      if (locks.waiters[ahead].request == blocker && (locks.waiters[ahead].lanes & lane) != 0)
        return first_blocker(locks, ahead, lane);
    }
    return blocker;
  }

  const std::vector<Block>& blocks_;
  const std::vector<Part>& parts_;
  const LockManager& locks_;
  std::vector<Place> saturated_;
  std::vector<Glance> glances_;
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
