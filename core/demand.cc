#include "core/demand.h"

#include <algorithm>

#include "core/limits.h"

namespace ampflow {

Nanos Demand::long_one(const System& system, const AmpRange& amps) const {
  const int heaviest_amp = system.tables[table].heaviest_amp;
  const Nanos hot_amp_ns = on_hot_amp(system);
  return amps.contains(heaviest_amp) ? std::max(hot_amp_ns, on_ordinary_amp(system, heaviest_amp))
                                     : hot_amp_ns;
}

Demand demand_of(const System& system, const Step& step, const AmpRange& amps, int named_amp) {
  Demand demand{.base_ns = step.each_ns,
                .hot_ns = step.hot_ns,
                .cpu_ppm = step.cpu_ppm,
                .hot_amp = static_cast<std::uint16_t>(named_amp),
                .table = step.table};
  Nanos total_ns = step.total_ns;
  if (system.cpu_speed != 1 && step.cpu_ppm > 0) {
    // A faster CPU shortens the CPU part and leaves the waiting, so the share that is CPU falls too.
    const double cpu = static_cast<double>(step.cpu_ppm) / kWholeCorePpm;
    const double scale = 1 - cpu + cpu / system.cpu_speed;
    for (Nanos* part_ns : {&demand.base_ns, &demand.hot_ns, &total_ns}) {
      *part_ns = std::min(round_nanos(static_cast<double>(*part_ns) * scale), limits::kDurationNs);
    }
    demand.cpu_ppm = static_cast<std::uint32_t>(round_nanos(step.cpu_ppm / system.cpu_speed / scale));
  }
  if (total_ns == 0) return demand;

  const std::vector<double>& before = system.tables[step.table].rows_before;
  const bool by_rows = !before.empty() && amps.count > 1;
  const double rows = by_rows ? before[amps.end()] - before[amps.first] + before[amps.wrapped_end()] : 0;
  if (rows > 0) {
    demand.ns_per_row = static_cast<double>(total_ns) / rows;
  } else {
    demand.base_ns += (total_ns + amps.count / 2) / amps.count;
  }
  return demand;
}

}  // namespace ampflow
