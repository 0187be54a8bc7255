#pragma once
#include <cstdint>
#include <vector>

#include "core/awt_rules.h"
#include "core/flow_rules.h"
#include "core/load_rules.h"
#include "core/request.h"
#include "core/settings.h"

namespace ampflow {

struct NodeSpec {
  int first_amp;
  int amps;
  std::int64_t capacity_ppm;
};

struct WorkloadRules {
  Priority priority;
  bool expedited;
};

struct TableRules {
  std::string name;
  int amps = 0;  // its map is the first so many
  bool fallback = true;
  // Both are empty for a table whose rows are spread evenly.
  std::vector<double> amp_rows;
  std::vector<double> rows_before;  // running sum, one longer than amp_rows
  int lightest_amp = 0;
  int heaviest_amp = 0;
};

struct StreamRules {
  StreamJob job;  // with the settings' overrides
  std::vector<std::uint32_t> file_keys;
};

// Settings checked together, in the engine's units, and joined to the names of one trace.
struct System {
  // Throws InputError for settings that cannot hold together.
  System(const Settings& settings, const TraceNames& names);

  int amps;
  std::vector<NodeSpec> nodes;
  double cpu_speed;
  AwtRules awt;
  FlowRules flow;
  LoadRules loads;
  Nanos deadlock_check_ns;
  Nanos latency_ns;
  double merge_ns_per_row;
  int bucket_bits;
  int cluster_size;
  std::vector<std::uint16_t> site_map;
  double arrival_rate;
  Nanos interval_ns;
  std::int64_t backlog_limit;
  std::vector<WorkloadRules> workloads;  // by the trace's numbers
  std::vector<TableRules> tables;
  std::vector<StreamRules> streams;
};

}  // namespace ampflow
