#pragma once
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/request.h"

// What the query log says of a request. Times are UTC, since 1970. Records go to disk as they are.
namespace ampflow::traces {

// DBQL's timestamps are often whole hundredths of a second.
inline constexpr Nanos kLogResolutionNs = 10 * kMillisecond;
inline constexpr std::uint16_t kEveryAmp = 0xFFFF;    // as a number of AMPs
inline constexpr std::uint16_t kUnknownAmp = 0xFFFF;  // as an AMP's number

struct TimeSpan {
  Nanos from_ns = 0;
  Nanos to_ns = 0;

  [[nodiscard]] Nanos length_ns() const { return to_ns - from_ns; }
};

// A stretch of work on the AMPs: a step, a load's phase, or all that a request did.
struct LoggedWork {
  Nanos from_ns = 0;
  Nanos to_ns = 0;
  Nanos cpu_ns = 0;          // over all its AMPs
  Nanos busiest_cpu_ns = 0;  // on one AMP; 0 if not logged
  float awt_s = 0;           // its AWT holds, added up; 0 if not logged
  float io_mb = 0;
  std::uint16_t amps = 0;
  std::uint16_t busiest_amp = kUnknownAmp;
  std::uint8_t level = 0;  // the low bits of StepLev1Num
  StepKind kind = StepKind::kAll;
  std::uint8_t target_tables = 1;
  bool joins_previous = false;

  [[nodiscard]] Nanos length_ns() const { return to_ns - from_ns; }
  bool operator==(const LoggedWork&) const = default;
};

// The AMPs of work whose number was not logged: one, if it used no more CPU than a look-up does.
constexpr std::uint16_t likely_amps(Nanos cpu_ns) { return cpu_ns < 100 * kMillisecond ? 1 : kEveryAmp; }

struct LoggedRequest {
  enum class Role : std::uint8_t { kQuery, kCall, kPack, kUtility, kUnlogged, kOverhead };

  LoggedWork work;  // from its first step to its response
  Nanos start_ns = 0;
  Nanos delay_ns = 0;
  Nanos lock_ns = 0;
  float parser_cpu_s = 0;
  float parallel_steps = 0;  // at once, on average; 0 if not logged
  std::uint32_t session = kNoSession;
  std::uint32_t number = 0;  // RequestNum, or for a pack its stream's
  std::uint32_t lsn = 0;     // shared by the sessions of a utility job
  std::uint32_t label_bytes = 0;
  std::uint16_t workload = 0;
  std::uint16_t first_workload = 0;  // of a copy, that of its original
  std::uint16_t steps = 0;           // NumSteps; 0 if not logged
  std::uint16_t logged_steps = 0;    // the records that follow this one
  std::uint16_t rows = 0;            // its statements or iterations; 0 if not logged
  std::uint16_t file = 0;
  std::uint16_t sender = 0;  // a hash of its user and application
  std::uint8_t nesting = 0;
  Role role = Role::kQuery;
  bool first_step_has_all_cpu = false;  // of steps that run in parallel
  bool has_exact_id = false;

  [[nodiscard]] Nanos response_ns() const { return work.to_ns - start_ns; }
  [[nodiscard]] bool is_background() const { return role >= Role::kUnlogged; }
};

struct LogEntry {
  LoggedRequest request;
  std::vector<LoggedWork> steps;  // if they were logged
  std::string_view labels;

  // What it did on the AMPs, in the most detail that there is.
  [[nodiscard]] std::span<const LoggedWork> works() const {
    if (!steps.empty()) return steps;
    return {&request.work, request.work.amps > 0 ? 1U : 0U};
  }
};

}  // namespace ampflow::traces
