#pragma once
#include <span>
#include <unordered_map>
#include <vector>

#include "core/results.h"
#include "replay/engine/active_request.h"
#include "replay/engine/agenda.h"
#include "replay/engine/amp_ledger.h"
#include "replay/engine/arrivals.h"
#include "replay/engine/deadlocks.h"
#include "replay/engine/load_limits.h"
#include "replay/engine/lookout.h"
#include "replay/engine/step_traffic.h"
#include "replay/engine/stream_feed.h"
#include "replay/engine/throttles.h"

namespace ampflow::engine {

// The parsing engines: they run a session's requests one at a time, and a request's steps in order.
// dispatcher_utilities.cc has the part that is about load jobs and TPump, and dispatcher_outages.cc that
// about faults.
class Dispatcher {
 public:
  // `ledger` is null if no observer wants detail.
  Dispatcher(const System& system, hashmap::Router& router, ActiveRequests& requests, Agenda& agenda,
             StepTraffic& traffic, Lookout& lookout, AmpLedger* ledger, std::span<Observer* const> observers)
      : system_(system),
        router_(router),
        requests_(requests),
        agenda_(agenda),
        traffic_(traffic),
        lookout_(lookout),
        ledger_(ledger),
        observers_(observers),
        loads_(system.management.regimes),
        throttles_(system) {}

  void arrive(const Arrivals& arrival);
  // For a kDispatch event.
  void dispatch(Slot request, Nanos now_ns);
  void take_reply(const StepRun& reply, Nanos now_ns);
  // Its steps have been aborted. It starts again from the first when the oldest has ended.
  void set_aside(const Deadlock& deadlock, Nanos now_ns);

  // New limits may let delayed requests in. Call it before the first arrival too.
  void follow(const Regime& regime, Nanos now_ns);

  [[nodiscard]] std::vector<Slot> running_requests() const;
  // No more steps are sent. The steps of `interrupted` have been aborted, and they will start again.
  void halt(std::span<const Slot> interrupted, Nanos now_ns);
  // Sends what was held; or, if the system has stopped `for_good`, fails it and all that comes after.
  void end_halt(bool for_good, Nanos now_ns);
  // For a kFailure event.
  void fail(Slot request, Nanos now_ns);
  void start_catch_up(const Step& step, Nanos now_ns);

  [[nodiscard]] Nanos last_response_ns() const { return last_response_ns_; }
  [[nodiscard]] const std::vector<CatchUp>& catch_ups() const { return catch_ups_; }
  // A TPump job counts by its packs.
  [[nodiscard]] std::uint64_t arrived() const { return arrived_; }
  [[nodiscard]] const LoadLimits& loads() const { return loads_; }
  // Nominal memory held by unfinished requests.
  [[nodiscard]] std::int64_t backlog_bytes() const { return backlog_bytes_; }

 private:
  using Sort = ActiveRequest::Sort;
  enum class Service : std::uint8_t { kRunning, kHalted, kLost };
  struct Session {
    Nanos last_end_ns = -kNever;
    Slot last_request = kNoSlot;  // the latest to arrive, while it is unfinished
  };

  Slot open(std::uint64_t position, std::uint32_t workload, Nanos arrival_ns, std::size_t steps);
  Nanos start(ActiveRequest& request, Nanos previous_end_ns);
  void schedule_dispatch(Slot request, Nanos at_ns);
  void admit(Slot request, Nanos now_ns);
  void begin(Slot request, Nanos now_ns);
  void begin_delayed(Nanos now_ns);
  void send_next_steps(Slot request, Nanos now_ns);
  void hold(Slot request, Nanos now_ns);
  void go_on(Slot request, Nanos now_ns);
  void rewind(Slot request, Nanos now_ns);
  void unlock(Slot request, Nanos now_ns);
  void end(Slot request, Nanos now_ns);
  void close(Slot request, Nanos now_ns);

  static void classify_utility(ActiveRequest& request);
  static LoadClaim claim_of(const ActiveRequest& request) {
    return {request.sort == Sort::kExport, request.load_awts};
  }
  void dispatch_load(Slot request, Nanos now_ns);
  void start_delayed_loads(Nanos now_ns);
  void end_load_phase(Slot request, Nanos now_ns);
  void refuse(Slot request, bool could_ever_fit, Nanos now_ns);
  void log_on(Slot job, Nanos now_ns);
  void send_packs(Slot job, Nanos now_ns);

  const System& system_;
  hashmap::Router& router_;
  ActiveRequests& requests_;
  Agenda& agenda_;
  StepTraffic& traffic_;
  Lookout& lookout_;
  AmpLedger* ledger_;
  std::span<Observer* const> observers_;
  std::vector<Session> sessions_;
  LoadLimits loads_;
  Throttles throttles_;
  Service service_ = Service::kRunning;
  std::vector<Slot> held_;
  std::vector<bool> moved_tables_;  // empty until one has moved
  std::uint64_t catch_ups_begun_ = 0;
  std::vector<CatchUp> catch_ups_;
  Nanos last_response_ns_ = 0;
  std::unordered_map<Slot, StreamFeed> feeds_;  // by job
  std::int64_t stream_sessions_ = 0;
  std::uint64_t arrived_ = 0;
  std::int64_t backlog_bytes_ = 0;
};

}  // namespace ampflow::engine
