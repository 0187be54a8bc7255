#pragma once
#include <memory>

#include "traces/log/calibration/calibration.h"
#include "traces/log/stream_jobs.h"

namespace ampflow::traces {

// A log that has been read and calibrated. Sources only read it, so any number may run at once.
struct CalibratedLog {
  OrderedLog log;
  Background background;
  std::vector<LoggedStream> streams;
  LoggedSystem system;
  std::vector<bool> throttled;  // by workload: a replay's throttles put its delays back
  std::optional<Calibration> calibration;
};

std::unique_ptr<RequestSource> make_log_source(const CalibratedLog& log, bool with_labels);

}  // namespace ampflow::traces
