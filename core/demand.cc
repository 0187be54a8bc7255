#include "core/demand.h"

#include <algorithm>

#include "core/limits.h"

namespace ampflow {
namespace {

// 32 GB a second for one task, which leaves room in Wants for the fastest CPU.
constexpr double kTaskKbPerSMax = 1 << 25;

// A step's data is spread over its AMPs as its demand is, so all of its tasks move it at one rate.
void add_data_rates(const System& system, const Step& step, int amps, Demand& demand) {
  double demand_ns = summed_demand_ns(step, amps);
  const std::array<double, kResources> data_kb = {0, step.io_mb * kKbPerMb, step.bynet_mb * kKbPerMb};
  for (const Resource resource : {kDisk, kBynet}) {
    const double lacking_ns = data_kb[resource] / kTaskKbPerSMax * kSecond - demand_ns;
    if (!system.limited[resource] || lacking_ns <= 0) continue;
    const Nanos added_ns = round_nanos(lacking_ns / amps) + 1;
    demand.base_ns += added_ns;
    demand_ns += static_cast<double>(added_ns) * amps;
  }
  for (const Resource resource : {kDisk, kBynet}) {
    demand.wants[resource] = static_cast<std::uint32_t>(
        round_nanos(std::min(data_kb[resource] * kSecond / std::max(demand_ns, 1.0), kTaskKbPerSMax)));
  }
}

}  // namespace

// A faster CPU shortens the CPU part and leaves the waiting. So the share that is CPU falls, and data moves
// faster.
Demand Demand::at_cpu_speed(double cpu_speed) const {
  if (cpu_speed == 1 || wants[kCpu] == 0) return *this;
  const double cpu = static_cast<double>(wants[kCpu]) / kWholeCorePpm;
  const double scale = 1 - cpu + cpu / cpu_speed;
  Demand scaled = *this;
  for (Nanos* part_ns : {&scaled.base_ns, &scaled.hot_ns})
    *part_ns = std::min(round_nanos(static_cast<double>(*part_ns) * scale), limits::kScaledDurationNs);
  scaled.ns_per_row *= scale;
  scaled.wants[kCpu] = static_cast<std::uint32_t>(round_nanos(wants[kCpu] / cpu_speed / scale));
  for (const Resource resource : {kDisk, kBynet})
    scaled.wants[resource] = static_cast<std::uint32_t>(round_nanos(wants[resource] / scale));
  return scaled;
}

Demand demand_of(const System& system, const Step& step, const AmpRange& amps, int named_amp) {
  Demand demand{.base_ns = step.each_ns,
                .wants = {step.cpu_ppm},
                .hot_amp = static_cast<std::uint16_t>(named_amp),
                .table = step.table,
                .hot_ns = step.hot_ns};
  if (step.io_mb + step.bynet_mb > 0) add_data_rates(system, step, amps.count, demand);
  if (step.total_ns == 0) return demand;

  const std::vector<double>& before = system.tables[step.table].rows_before;
  const bool by_rows = !before.empty() && amps.count > 1;
  const double rows = by_rows ? before[amps.end()] - before[amps.first] + before[amps.wrapped_end()] : 0;
  if (rows > 0) {
    demand.ns_per_row = static_cast<double>(step.total_ns) / rows;
  } else {
    demand.base_ns += (step.total_ns + amps.count / 2) / amps.count;
  }
  return demand;
}

}  // namespace ampflow
