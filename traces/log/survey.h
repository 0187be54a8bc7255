#pragma once
#include <vector>

#include "traces/log/background.h"
#include "traces/log/log_facts.h"

namespace ampflow::traces {

// What a log's requests add up to, on whatever system.
struct Survey {
  // `origin_ns` is the log's time at the trace's 0. It shows each request to `background` too.
  Survey(const OrderedLog& log, std::size_t workloads, Nanos origin_ns, Background& background);

  struct Delays {
    std::uint64_t requests = 0;
    double time_s = 0;
  };

  LogFacts facts;  // those that need no system
  CoveredTime covered;
  std::vector<Delays> delays;  // by workload
  double fixed_delay_s = 0;    // of requests with no steps, which meet no throttle
  double lock_s = 0;           // not of TPump's packs
  std::uint64_t with_steps = 0;
  std::uint64_t utility_jobs = 0;
  std::size_t utility_jobs_at_once = 0;
  // The AWT time of the work whose AWTs come from each source; kAssumed where the log has none.
  std::array<double, kAwtSourceNames.size()> awt_evidence_s{};
};

}  // namespace ampflow::traces
