#pragma once
#include <cstdint>
#include <vector>

#include "core/request.h"
#include "traces/logged_request.h"

namespace ampflow::traces {

// The system that a log came from, as far as it shapes the demands.
struct LoggedSystem {
  int all_amps = 1;  // a request with this many ran on all
  Nanos latency_ns = 0;
  double cpu_speed = 1;
  Nanos origin_ns = 0;  // the log's time at the trace's 0
};

// Turns what a log says happened into what each request would need alone. docs/model.md gives the rules.
class Calibration {
 public:
  explicit Calibration(const LoggedSystem& system) : system_(system) {}

  // Appends the request and its steps. They must come in order of start.
  Request& add(const LoggedRequest& logged, RequestBatch& batch);

 private:
  void link_session(const LoggedRequest& logged, Request& request);
  void add_steps(const LoggedRequest& logged, std::vector<Step>& steps);

  LoggedSystem system_;
  std::vector<Nanos> session_end_ns_;
  std::uint32_t narrow_requests_ = 0;
};

}  // namespace ampflow::traces
