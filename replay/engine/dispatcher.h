#pragma once
#include <span>
#include <vector>

#include "core/results.h"
#include "replay/engine/active_request.h"
#include "replay/engine/agenda.h"
#include "replay/engine/amp_ledger.h"
#include "replay/engine/arrivals.h"
#include "replay/engine/step_traffic.h"

namespace ampflow::engine {

// The parsing engines: they run a session's requests one at a time, and a request's steps in order.
class Dispatcher {
 public:
  // `ledger` is null if no observer wants detail.
  Dispatcher(ActiveRequests& requests, Agenda& agenda, StepTraffic& traffic, AmpLedger* ledger,
             std::span<Observer* const> observers)
      : requests_(requests), agenda_(agenda), traffic_(traffic), ledger_(ledger), observers_(observers) {}

  void arrive(const Arrivals& arrival);
  // For a kDispatch event.
  void send_next_steps(Slot request, Nanos now_ns);
  void take_reply(const StepTraffic::Reply& reply, Nanos now_ns);

  // Nominal memory held by unfinished requests.
  [[nodiscard]] std::int64_t backlog_bytes() const { return backlog_bytes_; }

 private:
  struct Session {
    Nanos last_end_ns = -kNever;
    Slot last_request = kNoSlot;  // the latest to arrive, while it is unfinished
  };

  Nanos start(Slot request, Nanos previous_end_ns);
  void end(Slot request, Nanos now_ns);

  ActiveRequests& requests_;
  Agenda& agenda_;
  StepTraffic& traffic_;
  AmpLedger* ledger_;
  std::span<Observer* const> observers_;
  std::vector<Session> sessions_;
  std::int64_t backlog_bytes_ = 0;
};

}  // namespace ampflow::engine
