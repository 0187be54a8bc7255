#pragma once
#include <span>

#include "replay/engine/amp_ledger.h"
#include "replay/engine/lookout.h"
#include "replay/engine/step_traffic.h"

namespace ampflow::engine {

// Lets the nodes catch up with the coordinator, and passes on what they report.
class Rounds {
 public:
  // `ledger` may be null.
  Rounds(Crew& crew, Bynet& bynet, StepTraffic& traffic, Lookout& lookout, AmpLedger* ledger)
      : crew_(crew), bynet_(bynet), traffic_(traffic), lookout_(lookout), ledger_(ledger) {}

  // Up to, but not at, `until_ns`.
  void run(Nanos until_ns) {
    traffic_.reached(bynet_.run_round(until_ns));
    bynet_.look_ahead();
    lookout_.collect(until_ns, crew_.has_notes());
    for (std::size_t shard = 0; crew_.has_notes() && ledger_ != nullptr && shard < crew_.size(); ++shard) {
      std::vector<HoldRun>& log = crew_.shard(shard).hold_log();
      if (log.empty()) continue;
      ledger_->record(log);
      log.clear();
    }
  }

  // Ends the steps that the requests have under way. The nodes have run up to and at `now_ns`.
  void abort(std::span<const Slot> requests, Nanos now_ns) {
    traffic_.abort(requests, now_ns);
    run(now_ns + 1);
    traffic_.forget_aborted(now_ns);
  }

 private:
  Crew& crew_;
  Bynet& bynet_;
  StepTraffic& traffic_;
  Lookout& lookout_;
  AmpLedger* ledger_;
};

}  // namespace ampflow::engine
