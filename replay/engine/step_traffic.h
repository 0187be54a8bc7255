#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "core/system.h"
#include "replay/engine/active_request.h"
#include "replay/engine/agenda.h"
#include "replay/engine/bynet.h"
#include "replay/engine/detours.h"
#include "replay/engine/flow_control.h"
#include "replay/engine/group_activity.h"
#include "replay/engine/missed_writes.h"
#include "replay/engine/step_run.h"

namespace ampflow::engine {

// Each step from the PE's sending it to its reply: which of its messages follows on which milestone.
class StepTraffic {
 public:
  StepTraffic(const System& system, const hashmap::Outages& outages, ActiveRequests& requests, Agenda& agenda,
              Bynet& bynet)
      : system_(system),
        requests_(requests),
        agenda_(agenda),
        bynet_(bynet),
        flow_control_(system, runs_, agenda),
        detours_(system, outages.clusters(), outages.health_at(-kNever)),
        missed_writes_(system),
        groups_(system, agenda) {}

  // Call it before the first step too.
  void follow(const Regime& regime, const hashmap::Health& health) {
    workloads_ = regime.workloads;
    detours_.follow(health);
  }
  // Calls catch_up(step) for each AMP that has come back.
  void collect_missed_writes(const auto& catch_up) { missed_writes_.collect(detours_, catch_up); }

  // Leads to kDelivery events, and in the end to a kReply.
  void send(Slot request, std::uint16_t step, Nanos now_ns);

  // For a kDelivery event: the message at the gates, and then what became of it.
  void describe(Slot run, Delivery& delivery) const;
  void accepted(Slot run, const Delivery& delivery, Nanos now_ns);
  void refused(Slot run, const Message& message, Nanos now_ns, Nanos calm_until_ns) {
    flow_control_.refused(run, message, now_ns, calm_until_ns);
  }

  void reached(std::span<const Milestone> milestones);

  // For a kReply event. The run is valid until the next send().
  const StepRun& replied(Slot run, Nanos now_ns);

  // Ends the steps that the requests have under way. Call forget_aborted() after the next round.
  void abort(std::span<const Slot> requests, Nanos now_ns);
  void forget_aborted(Nanos now_ns);

  [[nodiscard]] const StepRun& run(Slot slot) const { return runs_[slot]; }
  [[nodiscard]] const FlowControl& flow_control() const { return flow_control_; }
  [[nodiscard]] const MissedWrites& missed_writes() const { return missed_writes_; }
  [[nodiscard]] GroupActivity& groups() { return groups_; }
  // Nominal memory held by steps under way. It depends on the model's state alone, not on the layout.
  [[nodiscard]] std::int64_t backlog_bytes() const { return backlog_bytes_; }

 private:
  void send_leg(Agenda::Source source, Slot slot, StepRun& run, Nanos sent_ns);
  void released(StepRun& run, const Milestone& milestone);

  const System& system_;
  ActiveRequests& requests_;
  Agenda& agenda_;
  Bynet& bynet_;
  StepRuns runs_;
  FlowControl flow_control_;
  Detours detours_;
  MissedWrites missed_writes_;
  GroupActivity groups_;
  std::span<const WorkloadRules> workloads_;
  std::vector<Slot> aborted_runs_;
  std::int64_t backlog_bytes_ = 0;
};

}  // namespace ampflow::engine
