#pragma once
#include <array>
#include <string>
#include <vector>

#include "core/settings.h"
#include "traces/log/records.h"

namespace ampflow::traces {

// What a log proves about the hardware that it came from.
struct HardwareEvidence {
  int active_amps_max = 1;
  int amps_min = 1;
  double cores_min = 0;
  bool mostly_waits = false;      // its requests use next to no CPU while they run
  bool has_all_amp_work = false;  // whose AMPs the log does not count

  // Checks what the user said of the system against the log, fills in the rest, and says so in `notes`.
  // Returns the number of AMPs that an all-AMP request has in the log.
  int settle(Settings& described, bool what_if, std::vector<std::string>& notes) const;

 private:
  int settle_amps(Settings& described, std::vector<std::string>& notes) const;
};

// Gathers that evidence.
class LoggedHardware {
 public:
  // In order of start.
  void observe(const LogEntry& entry);

  [[nodiscard]] const HardwareEvidence& evidence() const { return evidence_; }

 private:
  // CPU used by the requests that lie wholly within one stretch of the clock.
  struct Window {
    Nanos width_ns;
    Nanos index = 0;
    WideNanos cpu_ns = 0;
  };

  void note_cores(WideNanos cpu_ns, Nanos within_ns);

  HardwareEvidence evidence_;
  double amp_time_s_ = 0;
  double cpu_s_ = 0;
  std::array<Window, 2> windows_ = {{{60 * kSecond}, {3600 * kSecond}}};
  // The same for the present stretch without an idle moment.
  Nanos busy_from_ns_ = 0;
  Nanos busy_to_ns_ = -1;
  WideNanos busy_cpu_ns_ = 0;
};

}  // namespace ampflow::traces
