#include "traces/log/calibration/timing.h"

#include <algorithm>

#include "traces/log/stream_jobs.h"

namespace ampflow::traces {

Timing::Timing(const LoggedRequest& request, const LoggedWork& work, bool locked, const LoggedSystem& system)
    : amps(std::min<int>(work.amps, system.all_amps)) {
  constexpr Nanos kSerialMax = 64;
  constexpr Nanos kParallelMax = 20;
  if (request.role == LoggedRequest::Role::kPack) {
    // Each row holds its primary AMP's AWT throughout, and its fallback AMP's for half of the time.
    const int rows = pack_rows(request);
    serial = (rows + StreamJob::kRowsAtOnce - 1) / StreamJob::kRowsAtOnce;
    amps = std::max(1, 3 * rows / serial / 2);
    lock_ns = std::min(request.lock_ns, work.length_ns());
    held_ns = work.length_ns() - lock_ns;
    busiest_cpu_ns = std::min(work.cpu_ns / amps, held_ns);
    return;
  }
  busiest_cpu_ns = std::clamp(work.busiest_cpu_ns, work.cpu_ns / amps, work.cpu_ns);
  if (locked) lock_ns = std::clamp<Nanos>(work.length_ns() - busiest_cpu_ns, 0, request.lock_ns);
  const Nanos run_ns = work.length_ns() - lock_ns;
  const Nanos messages_ns = 2 * system.latency_ns;
  if (request.logged_steps == 0 && request.steps > 1)
    serial = static_cast<int>(std::clamp<Nanos>(
        std::min<Nanos>(request.steps, run_ns / (messages_ns + kStepFloorNs)), 1, kSerialMax));

  // An AMP that used more CPU than there was time for had several tasks at once, or the clock is too coarse.
  held_ns = std::max<Nanos>(0, run_ns - serial * messages_ns);
  if (busiest_cpu_ns <= held_ns) return;
  if (!is_load_phase(work.kind))
    parallel = static_cast<int>(std::min(1 + busiest_cpu_ns / (held_ns + kLogResolutionNs), kParallelMax));
  held_ns = std::clamp(busiest_cpu_ns / parallel, held_ns, held_ns + kLogResolutionNs);
}

std::size_t locked_work(const LogEntry& entry) {
  const std::span<const LoggedWork> works = entry.works();
  if (entry.request.lock_ns == 0) return works.size();
  return std::ranges::max_element(
             works, {}, [](const LoggedWork& work) { return work.length_ns() - work.busiest_cpu_ns; }) -
         works.begin();
}

}  // namespace ampflow::traces
