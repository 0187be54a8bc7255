#pragma once
#include <cstdint>
#include <vector>

#include "core/awt_rules.h"
#include "core/flow_rules.h"
#include "core/management.h"
#include "core/request.h"
#include "core/resources.h"
#include "core/settings.h"

namespace ampflow {

struct NodeSpec {
  int first_amp;
  int amps;
  Rates capacity{};
  double cpu_speed = 1;
  double memory_mb = 0;  // free when no AWT is in use; 0 if not known
  int clique = 0;

  [[nodiscard]] int end_amp() const { return first_amp + amps; }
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
  // If it is to move to the whole system, the number of the table that it then becomes; or else 0.
  std::uint16_t moves_to = 0;
};

struct StreamRules {
  StreamJob job;  // with the settings' overrides
  std::vector<std::uint32_t> file_keys;
};

struct Fault {
  enum class Part : std::uint8_t { kAmp, kNode, kBynet };

  Part part;
  int number;
  Nanos from_ns;
  Nanos until_ns;  // kNever if it does not come back
};

// Settings checked together, in the engine's units, and joined to the names of one trace.
struct System {
  // Time 0 is the midnight of `origin_day`. Throws InputError for settings that cannot hold together.
  System(const Settings& settings, const TraceNames& names, std::int64_t origin_day = kDefaultOriginDay);

  [[nodiscard]] int node_of(int amp) const;
  [[nodiscard]] Nanos deadlock_check_after(Nanos at_ns) const {
    return (at_ns / deadlock_check_ns + 1) * deadlock_check_ns;
  }

  int amps;
  std::vector<NodeSpec> nodes;
  std::array<bool, kResources> limited{};  // on some node
  AwtRules awt;
  double awt_memory_mb;
  FlowRules flow;
  Management management;
  Nanos deadlock_check_ns;
  Nanos latency_ns;
  double merge_ns_per_row;
  int bucket_bits;
  int cluster_size;
  std::vector<std::uint16_t> site_map;
  std::vector<Fault> faults;  // in order of their start
  int hot_standby;            // in each clique
  Nanos restart_ns;
  double arrival_rate;
  Nanos interval_ns;
  std::int64_t backlog_limit;
  Nanos looks_from_ns = kNever;  // when sightings begin; they change nothing
  std::size_t workloads;
  std::vector<TableRules> tables;  // by the trace's numbers, and then those that moves lead to
  std::vector<StreamRules> streams;
};

}  // namespace ampflow
