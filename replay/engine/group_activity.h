#pragma once
#include <cstdint>
#include <utility>
#include <vector>

#include "core/system.h"
#include "replay/engine/agenda.h"

namespace ampflow::engine {

// Which allocation groups are active, as the nodes know it: one latency after the PEs do.
class GroupActivity {
 public:
  GroupActivity(const System& system, Agenda& agenda)
      : agenda_(agenda),
        latency_ns_(system.latency_ns),
        matters_(system.management.regimes.front().shares.has_groups()),
        groups_(system.management.regimes.front().shares.classes.size()),
        active_(groups_.size()) {}

  [[nodiscard]] bool matters() const { return matters_; }
  [[nodiscard]] const std::vector<bool>& active() const { return active_; }

  void step_sent(ShareClass share_class, Nanos now_ns) {
    Group& group = groups_[share_class];
    ++group.steps;
    if (share_class == kTacticalClass || std::exchange(group.announced, true)) return;
    agenda_.add(Agenda::kElsewhere, Event::Kind::kGroupWakes, now_ns + latency_ns_, 0, share_class);
  }

  void step_ended(ShareClass share_class, Nanos now_ns) {
    Group& group = groups_[share_class];
    if (--group.steps > 0 || !group.announced) return;
    group.sleeps_ns = now_ns + kGroupIdleNs + latency_ns_;
    if (!group.watched) watch(share_class);
  }

  // For the two kinds of event that the above lead to. Returns whether active() has changed.
  bool take_news(const Event& event) {
    const auto share_class = static_cast<ShareClass>(event.subject);
    if (event.kind == Event::Kind::kGroupWakes) return active_[share_class] = true;
    Group& group = groups_[share_class];
    group.watched = false;
    if (group.steps > 0) return false;
    if (group.sleeps_ns > event.at_ns()) {
      watch(share_class);
      return false;
    }
    active_[share_class] = group.announced = false;
    return true;
  }

 private:
  struct Group {
    std::int64_t steps = 0;
    Nanos sleeps_ns = 0;
    bool announced = false;
    bool watched = false;  // one event at a time is enough, however often it falls idle
  };

  void watch(ShareClass share_class) {
    groups_[share_class].watched = true;
    agenda_.add(Agenda::kElsewhere, Event::Kind::kGroupMaySleep, groups_[share_class].sleeps_ns, 0,
                share_class);
  }

  Agenda& agenda_;
  Nanos latency_ns_;
  bool matters_;
  std::vector<Group> groups_;
  std::vector<bool> active_;
};

}  // namespace ampflow::engine
