#pragma once
#include <memory>

#include "core/request.h"
#include "core/settings.h"
#include "traces/trace.h"

namespace ampflow::traces {

struct ReshapingPlan;

// The work that a replay meets: a trace's requests, put in workloads by the rules, dropped, moved in time or
// grown, and the moves of tables. With none of those settings it is the trace as it stands.
class Work {
 public:
  // The trace has been settled. Both must outlive this and its sources. Throws InputError.
  Work(Trace& trace, const Settings& settings);

  // The trace's, and then those that the settings add.
  [[nodiscard]] const TraceNames& names() const { return names_; }
  [[nodiscard]] std::unique_ptr<RequestSource> requests(bool with_labels) const;

 private:
  Trace& trace_;
  std::shared_ptr<Trace> copy_;  // of one that passes once, where shifts need it more often
  TraceNames names_;
  std::shared_ptr<const ReshapingPlan> plan_;  // null for the trace as it stands
};

// Work::names(), without the checks.
TraceNames names_of_work(const TraceNames& of_trace, const Settings& settings);

}  // namespace ampflow::traces
