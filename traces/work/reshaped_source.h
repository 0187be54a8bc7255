#pragma once
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/request.h"
#include "traces/trace.h"
#include "traces/work/classifier.h"

namespace ampflow::traces {

// What the settings make of one workload.
struct Reshaping {
  bool drop = false;
  Nanos shift_ns = 0;
  double requests = 1;
  double data = 1;
  double skew = 1;

  bool operator==(const Reshaping&) const = default;
};

// A request that stands alone, outside any batch.
struct WholeRequest {
  Request request;
  std::vector<Step> steps;
  std::string labels;
};

struct ReshapingPlan {
  // Of the workloads that are not dropped.
  [[nodiscard]] std::set<Nanos> shifts_ns() const;

  Classifier classifier;
  std::vector<Reshaping> workloads;
  Nanos spread_ns;  // the most that an added request lags the one that it copies
  std::vector<WholeRequest> added;
};

// The trace is read once for each different shift, so that no hours of it have to be held.
std::unique_ptr<RequestSource> reshaped(Trace& trace, std::shared_ptr<const ReshapingPlan> plan,
                                        bool with_labels);

}  // namespace ampflow::traces
