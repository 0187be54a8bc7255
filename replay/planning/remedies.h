#pragma once
#include <set>
#include <string>
#include <vector>

#include "core/request.h"
#include "core/settings.h"
#include "replay/planning/what_if.h"

namespace ampflow::planning {

// A system, and what its replay and diagnosis say is wrong with it.
struct Case {
  const Settings& settings;
  const TraceNames& names;
  std::set<std::string> causes{};       // as the diagnosis names them
  std::vector<std::string> culprits{};  // workloads, the worst first
  std::vector<std::string> victims{};   // other workloads, most of whose time went in waiting for AWTs
  std::string table{};                  // that is skewed or locked, if known
  std::string resource = "cpu";         // that was short: cpu, disk or bynet
  double episode_s = 0;                 // the longest spell of trouble
  bool delayed = false;                 // by throttles or load limits
  bool cpu_busy = false;                // on some node, at some time
  bool loads_ran = false;
  bool deadlocks = false;
  bool drastic = false;   // hardware may more than double
  bool windowed = false;  // only a part of the trace is scored
};

// One kind of change, to be replayed at several strengths.
struct Remedy {
  struct Level {
    std::string title;
    WhatIf what_if;
  };

  std::string kind;
  std::string cost{};           // that a replay does not show
  std::vector<Level> levels{};  // the mildest first

  void add(const std::string& title, const WhatIf& what_if) {
    if (!what_if.empty()) levels.push_back({title, what_if});
  }
};

// Those that fit the case, the cheapest first. The system may refuse some.
std::vector<Remedy> remedies_for(const Case& found);

}  // namespace ampflow::planning
