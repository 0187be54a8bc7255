#include "replay/engine/step_traffic.h"

#include <algorithm>
#include <utility>

#include "core/limits.h"
#include "hashmap/row_hash.h"

namespace ampflow::engine {
namespace {

constexpr std::int32_t kRunBytes = 144;
constexpr std::int32_t kFlightBytes = 640;
constexpr std::int32_t kQueueEntryBytes = 32;

constexpr WorkloadRules kCatchUpRules{.priority = Priority::kLow};

}  // namespace

void StepTraffic::send(Slot request_slot, std::uint16_t step, Nanos now_ns) {
  ActiveRequest& request = requests_[request_slot];
  RoutedStep& routed = request.steps[step];
  const Slot slot = routed.run = runs_.take();
  StepRun& run = runs_[slot] = {};
  run.rank = request.rank | step;
  run.request = request_slot;
  run.step = step;
  run.rules =
      request.sort == ActiveRequest::Sort::kCatchUp ? kCatchUpRules : workloads_[request.result.workload];
  if (groups_.matters()) groups_.step_sent(run.rules.share_class, now_ns);
  run.legs = run.unreleased_legs = static_cast<std::uint8_t>(leg_count(system_, routed));
  run.backlog_bytes = kRunBytes;
  backlog_bytes_ += kRunBytes;
  if (run.legs > 0) return send_leg(Agenda::kFromPe, slot, run, now_ns);

  // It takes as long as on a sound system, since no AMP works for it.
  const AmpRange amps = working_amps(system_, routed.step, routed.route.amp);
  const Demand demand =
      demand_of(system_, routed.step, amps, routed.route.amp).at_cpu_speed(system_.nodes.front().cpu_speed);
  agenda_.add(Agenda::kElsewhere, Event::Kind::kReply, now_ns + demand.long_one(system_, amps), run.rank,
              slot);
}

inline void StepTraffic::send_leg(Agenda::Source source, Slot slot, StepRun& run, Nanos sent_ns) {
  run.first_try_ns = sent_ns + system_.latency_ns;
  agenda_.add(source, Event::Kind::kDelivery, run.first_try_ns, run.rank, slot);
}

void StepTraffic::describe(Slot slot, Delivery& delivery) const {
  const StepRun& run = runs_[slot];
  const ActiveRequest& request = requests_[run.request];
  const RoutedStep& routed = request.steps[run.step];
  Message& message = delivery.message;
  describe_leg(system_, routed, run.rules, run.leg, run.legs, message);
  if (request.sort == ActiveRequest::Sort::kCatchUp) message.type = kWork04;
  message.request = run.request;
  message.release_ns = run.release_ns;
  delivery.cut.clear();
  if (!detours_.needed()) return;
  // Everyone must ask the same AMP for a lock.
  const auto row = routed.step.by_key ? hashmap::bucket_of(routed.route.row_hash, system_.bucket_bits)
                                      : static_cast<std::uint32_t>(request.result.position);
  detours_.fit(delivery, routed.step.kind == StepKind::kLock ? 0 : row);
}

void StepTraffic::accepted(Slot slot, const Delivery& delivery, Nanos now_ns) {
  StepRun& run = runs_[slot];
  const Message& message = delivery.message;
  flow_control_.accepted(run, now_ns);
  run.flights[run.leg] = bynet_.deliver(delivery.pieces(), slot, run.leg, now_ns);
  if (!detours_.down_amps().empty())
    missed_writes_.count(requests_[run.request].steps[run.step], run.leg, run.legs, detours_);
  run.accepted_ns = now_ns;

  const int queue_entries =
      std::min(message.amps.count, static_cast<int>(system_.nodes.size()) + system_.amps / 64);
  run.backlog_bytes += kFlightBytes + kQueueEntryBytes * queue_entries;
  backlog_bytes_ += kFlightBytes + kQueueEntryBytes * queue_entries;

  if (message.lock != LockMode::kNone) {
    std::uint16_t& known = requests_[run.request].lock_shard;
    const std::uint16_t shard = bynet_.shard_of(message.amps.first);
    const bool one_shard = message.amps.count == 1 && (known == ActiveRequest::kNoShard || known == shard);
    known = one_shard ? shard : Bynet::kAllShards;
  }
  if (message.role != Role::kReceiver) {
    run.waits.flow_control_ns += now_ns - run.first_try_ns;
  } else if (run.leg + 1 < run.legs) {
    ++run.leg;
    send_leg(Agenda::kFromPe, slot, run, now_ns);
  }
}

void StepTraffic::reached(std::span<const Milestone> milestones) {
  for (const Milestone& milestone : milestones) prefetch(runs_[milestone.owner]);
  for (const Milestone& milestone : milestones) {
    const ActiveRequest& request = requests_[runs_[milestone.owner].request];
    prefetch(request);
    prefetch(request.steps[runs_[milestone.owner].step]);
  }
  for (const Milestone& milestone : milestones) {
    StepRun& run = runs_[milestone.owner];
    if (milestone.kind == Report::Kind::kReleased) {
      released(run, milestone);
    } else {  // the senders all have their AWTs, or the primary has written its row
      run.leg = 1;
      send_leg(Agenda::kFromAmps, milestone.owner, run, milestone.at_ns);
    }
  }
}

void StepTraffic::released(StepRun& run, const Milestone& milestone) {
  ActiveRequest& request = requests_[run.request];
  request.result.holds.add(milestone.holds);
  run.flights[milestone.leg] = kNoSlot;
  if (run.aborted) return;
  const Step& step = request.steps[run.step].step;
  Nanos heard_ns = milestone.at_ns + system_.latency_ns;
  if (milestone.role != Role::kReceiver) {
    run.waits.awt_ns += milestone.queued_ns;
    run.waits.lock_ns += milestone.locked_ns + (step.lock_wait ? step.each_ns : 0);
  }

  if (--run.unreleased_legs == 0) {
    if (milestone.role == Role::kReceiver) {
      // Nobody waits for receivers until the senders are done.
      const Nanos refused_ns = std::max<Nanos>(0, run.accepted_ns - run.release_ns);
      run.waits.flow_control_ns += refused_ns;
      run.waits.awt_ns += milestone.at_ns - run.release_ns - refused_ns;
    } else if (step.kind == StepKind::kMerge) {
      heard_ns += std::min(round_nanos(static_cast<double>(step.rows) * system_.merge_ns_per_row),
                           limits::kDurationNs);
    }
    agenda_.add(step.kind == StepKind::kMerge ? Agenda::kElsewhere : Agenda::kReplies, Event::Kind::kReply,
                heard_ns, run.rank, milestone.owner);
  } else if (step.kind == StepKind::kLock) {
    run.leg = 1;  // the PE hears from the proxy AMP, and sends to all
    send_leg(Agenda::kElsewhere, milestone.owner, run, heard_ns);
  } else if (milestone.role != Role::kReceiver) {
    run.release_ns = heard_ns;  // the senders or the fallback copy are done, which lets the others go
    for (int leg = 0; leg < run.legs; ++leg) {
      if (run.flights[leg] != kNoSlot) bynet_.release(run.flights[leg], heard_ns);
    }
  }
}

const StepRun& StepTraffic::replied(Slot slot, Nanos now_ns) {
  const StepRun& run = runs_[slot];
  if (groups_.matters()) groups_.step_ended(run.rules.share_class, now_ns);
  requests_[run.request].steps[run.step].run = kNoSlot;
  backlog_bytes_ -= run.backlog_bytes;
  runs_.give_back(slot);
  return run;
}

void StepTraffic::abort(std::span<const Slot> requests, Nanos now_ns) {
  std::vector<Slot> flights;
  for (const Slot victim : requests) {
    const ActiveRequest& request = requests_[victim];
    for (int step = request.first_sent_step; step < request.next_step; ++step) {
      if (request.steps[step].run == kNoSlot) continue;
      StepRun& run = runs_[aborted_runs_.emplace_back(request.steps[step].run)];
      run.aborted = true;
      std::ranges::copy_if(run.flights, std::back_inserter(flights),
                           [](Slot flight) { return flight != kNoSlot; });
    }
  }
  agenda_.remove_if([&](const Event& event) {
    return (event.kind == Event::Kind::kDelivery || event.kind == Event::Kind::kReply) &&
           runs_[event.subject].aborted;
  });
  flow_control_.withdraw(aborted_runs_, now_ns);
  bynet_.abort(flights, now_ns);
}

void StepTraffic::forget_aborted(Nanos now_ns) {
  for (const Slot slot : std::exchange(aborted_runs_, {})) replied(slot, now_ns);
}

}  // namespace ampflow::engine
