#include "replay/engine/conditions.h"

#include <algorithm>
#include <utility>

namespace ampflow::engine {

Conditions::Conditions(const System& system, const hashmap::Outages& outages, const Parts& parts)
    : system_(system),
      outages_(outages),
      parts_(parts),
      down_for_good_(outages.health_at(kNever - 1).amp_down),
      health_(outages.health_at(-kNever)) {}

void Conditions::change(Nanos now_ns) {
  parts_.rounds.run(now_ns + 1);
  const hashmap::Health before = std::exchange(health_, outages_.health_at(now_ns));
  const bool stays_stopped = health_.cluster_down || outages_.is_restarting_at(now_ns);
  if (!is_stopped() && (stays_stopped || outages_.restart_begins_at(now_ns)))
    stop(health_.cluster_down ? Stop::Cause::kClusterDown : Stop::Cause::kRestart, now_ns);
  if (health_.node_of_amp != before.node_of_amp) {
    parts_.periods.set_aside(now_ns);
    parts_.crew.lay_out_afresh(health_.node_of_amp);
  }
  regime_ = &system_.management.regime_at(now_ns);
  reshare(now_ns);

  parts_.traffic.follow(*regime_, health_);
  if (is_stopped() && (!stays_stopped || now_ns >= outages_.lost_from_ns())) {
    parts_.dispatcher.end_halt(stays_stopped, now_ns);
    if (!stays_stopped) stops_.back().until_ns = now_ns;
  }
  parts_.traffic.collect_missed_writes(
      [&](const Step& step) { parts_.dispatcher.start_catch_up(step, now_ns); });
  parts_.dispatcher.follow(*regime_, now_ns);
  next_fault_change_ns_ = outages_.change_after(now_ns);
  next_window_change_ns_ = system_.management.timetable.change_after(now_ns);
}

void Conditions::stop(Stop::Cause cause, Nanos now_ns) {
  const std::vector<Slot> running = parts_.dispatcher.running_requests();
  parts_.rounds.abort(running, now_ns);
  parts_.dispatcher.halt(running, now_ns);
  stops_.push_back({.cause = cause, .from_ns = now_ns, .interrupted = running.size()});
}

void Conditions::reshare(Nanos now_ns) {
  parts_.rounds.run(now_ns + 1);
  parts_.bynet.reshare({regime_->shares.shares(parts_.traffic.groups().active()), health_.bynet_halved},
                       now_ns);
}

bool Conditions::catch_up_to_come() const {
  return outages_.lost_from_ns() == kNever &&
         parts_.traffic.missed_writes().owed_by_any([&](int amp) { return !down_for_good_[amp]; });
}

}  // namespace ampflow::engine
