#pragma once
#include <cstdint>

#include "core/request.h"

namespace ampflow::traces {

// What the DBQL request log says of one request. Times are UTC, since 1970.
struct LoggedRequest {
  Nanos start_ns = 0;
  Nanos first_step_ns = 0;
  Nanos response_ns = 0;
  Nanos delay_ns = 0;
  Nanos cpu_ns = 0;          // over all its AMPs
  Nanos busiest_cpu_ns = 0;  // on one AMP
  std::uint32_t session = kNoSession;
  std::uint32_t workload = 0;
  std::uint16_t amps = 0;
  std::uint16_t busiest_amp = 0;
  std::uint32_t steps = 1;
};

// DBQL's timestamps are often whole hundredths of a second.
inline constexpr Nanos kLogResolutionNs = 10 * kMillisecond;

}  // namespace ampflow::traces
