#pragma once
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "traces/log/logged_hardware.h"
#include "traces/log/logged_responses.h"

namespace ampflow::traces {

// What the log says of one workload's requests.
struct LoggedWorkload {
  std::uint64_t requests = 0;
  double mean_s = 0;
  double p50_s = 0;
  double p95_s = 0;
  double max_s = 0;
  std::uint64_t awt_requests = 0;  // those with a ReqAWTTime
  double awt_s = 0;                // its sum
};

// One period of ResUsageSAWT, over all AMPs.
struct LoggedAwtPeriod {
  Nanos end_ns = 0;  // on the trace's clock
  Nanos length_ns = 0;
  double inuse_max = 0;
  double inuse_mean = 0;  // by user work, on an AMP, as sampled
  double queued_max = 0;
  double flow_control_count = 0;  // summed over AMPs
  double flow_control_s = 0;      // of the worst AMP
};

// Where the number of AWTs that most of the work holds came from.
enum class AwtSource : std::uint8_t { kAssumed, kStated, kSawt, kMaxStepsInPar, kStepLog, kReqAwtTime };
inline constexpr auto kAwtSourceNames = std::to_array<std::string_view>(
    {"assumed", "import.awts_per_request", "ResUsageSAWT", "MaxStepsInPar", "step log", "ReqAWTTime"});

// What became of DelayTime. If workloads differ, the last of these that applies.
enum class DelayTreatment : std::uint8_t { kNone, kDeclared, kInferred, kKept };
inline constexpr auto kDelayTreatmentNames =
    std::to_array<std::string_view>({"none", "declared", "inferred", "kept"});

// The column that gives the data of each step, which matters where disks are a limit.
enum class IoSource : std::uint8_t { kNone, kLogical, kPhysical };
inline constexpr auto kIoSourceNames = std::to_array<std::string_view>({"none", "ReqIOKB", "ReqPhysIOKB"});

// How much of a trace rests on more than its log. Shares run from 0 to 1.
struct Reliance {
  // Of the logged run time, what was taken out as waiting.
  double awt_wait_share = 0;
  double cpu_wait_share = 0;
  // Of the run time, that of requests whose own speed the log hides: it was taken from requests like them in
  // quiet times, or there were none.
  double borrowed_share = 0;
  double guessed_share = 0;
  // Of the logged response time, the waits that no what-if changes.
  double kept_delay_share = 0;
  double lock_share = 0;
  // Of the system's CPU time, what the requests hold; 0 if no table says.
  double cpu_logged_share = 0;
  AwtSource awts = AwtSource::kAssumed;
  DelayTreatment delays = DelayTreatment::kNone;
  IoSource io = IoSource::kNone;
  bool cores_known = false;
  // More ran at once than the stated AWTs allow, with no sign of waiting.
  bool awts_contradicted = false;
};

// What a trace that was made from a log remembers of it, so that it can take the log's place.
struct LogFacts {
  HardwareEvidence evidence;
  int all_amps = 1;  // a request with this many ran on all
  double cpu_s = 0;
  // On the trace's clock. A TPump job arrives once, and background work is not the log's.
  Nanos first_start_ns = 0;
  Nanos last_start_ns = 0;
  LoggedResponses responses;
  std::vector<LoggedWorkload> workloads;  // by the trace's numbers; none in a trace from release 0.1
  std::vector<LoggedAwtPeriod> awt_periods;
  Reliance reliance;
  // With more cores than this, or a peak below 1 of the limits on AWTs, there was no wait to take out.
  double cores_peak = 0;
  double awts_peak = 0;
  // KEY=VALUE for the settings, stated or inferred, that shaped the demands.
  std::vector<std::string> settings;
  // How many of the trace's notes, from the first, hold however the system is described.
  std::size_t own_notes = 0;
};

}  // namespace ampflow::traces
