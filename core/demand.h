#pragma once
#include <cstdint>

#include "core/amp_range.h"
#include "core/limits.h"
#include "core/request.h"
#include "core/system.h"

namespace ampflow {

// How long each AMP of a step holds its AWT when nothing competes, and what it wants of its node meanwhile.
struct Demand {
  Nanos base_ns = 0;
  double ns_per_row = 0;  // above 0 only if the demand follows the table's amp_rows
  Wants wants{};
  std::uint16_t hot_amp = 0;
  std::uint16_t table = 0;
  Nanos hot_ns = 0;

  [[nodiscard]] bool wants_nothing() const { return (wants[kCpu] | wants[kDisk] | wants[kBynet]) == 0; }
  [[nodiscard]] bool follows_rows() const { return ns_per_row > 0; }
  // For an AMP with that many rows, unless it is the hot one.
  [[nodiscard]] Nanos for_rows(double rows) const {
    return base_ns + std::min(round_nanos(ns_per_row * rows), limits::kScaledDurationNs);
  }

  [[nodiscard]] Nanos on_ordinary_amp(const System& system, int amp) const {
    return follows_rows() ? for_rows(system.tables[table].amp_rows[amp]) : base_ns;
  }
  [[nodiscard]] Nanos on_amp(const System& system, int amp) const {
    return on_ordinary_amp(system, amp) + (amp == hot_amp ? hot_ns : 0);
  }
  // No AMP has less.
  [[nodiscard]] Nanos least(const System& system) const {
    return follows_rows() ? on_ordinary_amp(system, system.tables[table].lightest_amp) : base_ns;
  }
  // Some AMP of `amps`, an AmpRange or the like, has this much or more.
  [[nodiscard]] Nanos long_one(const System& system, const auto& amps) const {
    const Nanos long_ns = amps.contains(hot_amp) ? on_amp(system, hot_amp) : least(system);
    if (!follows_rows()) return long_ns;
    const int heaviest_amp = system.tables[table].heaviest_amp;
    return amps.contains(heaviest_amp) ? std::max(long_ns, on_amp(system, heaviest_amp)) : long_ns;
  }

  // On a CPU that many times as fast.
  [[nodiscard]] Demand at_cpu_speed(double cpu_speed) const;
};

// The AMPs that do a step's demand, given the AMP that its `amp` or `key` names.
inline AmpRange working_amps(const System& system, const Step& step, int named_amp) {
  const int map_amps = system.tables[step.table].amps;
  const int amps = stated_amps(step);
  return amps > 0 && amps < map_amps ? AmpRange{named_amp, amps, map_amps} : AmpRange{0, map_amps, map_amps};
}

// On CPUs of speed 1.
Demand demand_of(const System& system, const Step& step, const AmpRange& amps, int named_amp);

// The CPU time in `demand_ns`.
constexpr Nanos cpu_part(Nanos demand_ns, std::uint32_t cpu_ppm) {
  return demand_ns / kWholeCorePpm * cpu_ppm + demand_ns % kWholeCorePpm * cpu_ppm / kWholeCorePpm;
}

}  // namespace ampflow
