#pragma once
#include <map>
#include <optional>
#include <string>

#include "replay/planning/stored_json.h"

namespace ampflow::planning {

// What `compare` takes from a summary.json of this or an earlier release.
struct StoredSummary {
  struct Workload {
    std::string name;
    double requests = 0;
    double p95_s = 0;
    std::optional<double> cpu_per_request_s;
  };

  // Throws InputError if the file is no summary.
  explicit StoredSummary(const StoredJson& stored);

  std::string file;                                // fit for a message
  std::map<std::string, std::string> assumptions;  // each value as JSON
  bool records_assumptions = false;
  bool given_up = false;
  double failed = 0;
  double rejected = 0;
  double saturated_s = 0;
  double slip_max_s = 0;
  Workload all;
  std::map<std::string, Workload> workloads;  // those with a completed request, by name in lower case
};

}  // namespace ampflow::planning
