#pragma once
#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/request.h"

namespace ampflow::traces {

// The CPU that a trace asks for, kept apart from the number of AMPs, which only the system can say.
struct CpuTally {
  // CPU on each AMP of a step, by how many AMPs it has; 0 stands for all.
  std::vector<double> ns_by_amps = {0, 0};

  void add(const Step& step) {
    const double repeats = step.kind == StepKind::kStream ? static_cast<double>(step.rows) : 1;
    const double cpu = repeats * step.cpu_ppm / kWholeCorePpm;
    const auto amps = static_cast<std::size_t>(stated_amps(step));
    if (amps >= ns_by_amps.size()) ns_by_amps.resize(amps + 1);
    ns_by_amps[amps] += cpu * static_cast<double>(step.each_ns);
    ns_by_amps[1] += cpu * static_cast<double>(step.total_ns + step.hot_ns);
  }

  [[nodiscard]] double seconds_on(std::int64_t system_amps) const {
    double cpu_s = 0;
    for (std::int64_t amps = 0; amps < std::ssize(ns_by_amps); ++amps) {
      const std::int64_t reached = amps == 0 ? system_amps : std::min(amps, system_amps);
      cpu_s += ns_by_amps[amps] * static_cast<double>(reached) / kSecond;
    }
    return cpu_s;
  }
};

}  // namespace ampflow::traces
