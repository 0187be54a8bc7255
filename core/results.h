#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/awt_rules.h"
#include "core/request.h"
#include "core/resources.h"
#include "core/sighting.h"
#include "core/time.h"

// What a replay hands to its observers as it goes. Nothing keeps these for the whole run.
namespace ampflow {

// A set of AWT holds, in a form that can be added up in any order.
struct HoldTotals {
  WideNanos sum_ns = 0;
  Nanos longest_ns = -1;
  Nanos shortest_ns = kNever;
  std::uint32_t count = 0;
  int longest_amp = 0;  // the lowest, if several tie

  void add(const HoldTotals& more) {
    sum_ns += more.sum_ns;
    count += more.count;
    shortest_ns = std::min(shortest_ns, more.shortest_ns);
    if (more.longest_ns > longest_ns || (more.longest_ns == longest_ns && more.longest_amp < longest_amp)) {
      longest_ns = more.longest_ns;
      longest_amp = more.longest_amp;
    }
  }
  bool operator==(const HoldTotals&) const = default;
};

// The waits on a request's critical path: of steps sent together, those of the one that replied last.
struct Waits {
  Nanos awt_ns = 0;
  Nanos flow_control_ns = 0;
  Nanos lock_ns = 0;
  Nanos outage_ns = 0;  // while the system was stopped, and the work that the stop undid

  bool operator==(const Waits&) const = default;
};

enum class Status : std::uint8_t { kCompleted, kRejected, kFailed };
inline constexpr auto kStatusNames = std::to_array<std::string_view>({"completed", "rejected", "failed"});

struct RequestResult {
  std::uint64_t position = 0;  // in order of arrival, from 0
  Nanos arrival_ns = 0;
  Nanos start_ns = 0;
  Nanos first_step_ns = 0;
  Nanos end_ns = 0;
  Nanos delay_ns = 0;
  Nanos cpu_ns = 0;  // that its steps ask for, by step_cpu_ns()
  Waits waits;
  HoldTotals holds;
  std::uint64_t pack = 0;  // from 1, if it is a pack of the TPump job at `position`
  std::uint32_t workload = 0;
  std::uint16_t serial_steps = 0;  // those sent together count once
  std::uint16_t moved_table = 0;   // if it was the move of one
  Status status = Status::kCompleted;

  [[nodiscard]] Nanos response_ns() const { return end_ns - start_ns; }
  bool operator==(const RequestResult&) const = default;
};

// A request's use of each AMP, summed up. It costs time, so it is worked out only for observers that ask.
struct AmpUsage {
  WideNanos cpu_ns = 0;
  WideNanos busiest_cpu_ns = 0;
  int active_amps = 0;
  int longest_held_amp = 0;  // these two are the lowest, if several tie
  int busiest_amp = 0;

  bool operator==(const AmpUsage&) const = default;
};

struct RequestDetail {
  std::string_view labels;
  AmpUsage usage;
};

// One AMP in one period. Levels are those at the period's end.
struct AmpSample {
  std::array<std::int16_t, kWorkTypes> inuse{};
  std::array<std::int16_t, kWorkTypes> type_max{};
  std::int16_t inuse_max = 0;
  std::int16_t available = 0;
  std::int16_t available_min = 0;
  bool flow_controlled = false;
  std::int32_t queued = 0;
  std::int32_t queued_max = 0;
  std::int64_t flow_control_entries = 0;
  Nanos flow_control_ns = 0;
  Nanos saturated_ns = 0;

  // Makes this the sample of both times together.
  void include_earlier(const AmpSample& earlier) {
    for (int type = 0; type < kWorkTypes; ++type)
      type_max[type] = std::max(type_max[type], earlier.type_max[type]);
    inuse_max = std::max(inuse_max, earlier.inuse_max);
    available_min = std::min(available_min, earlier.available_min);
    queued_max = std::max(queued_max, earlier.queued_max);
    flow_control_entries += earlier.flow_control_entries;
    flow_control_ns += earlier.flow_control_ns;
    saturated_ns += earlier.saturated_ns;
  }
  bool operator==(const AmpSample&) const = default;
};

// One node in one period.
struct NodeSample {
  std::array<WideNanos, kResources> used{};  // rates times nanoseconds
  int amps = 0;                              // that it runs at the period's end
  int awts_inuse = 0;                        // on all of those
  int awts_inuse_max = 0;

  [[nodiscard]] double cpu_s() const { return to_seconds(used[kCpu]) / kWholeCorePpm; }
  [[nodiscard]] double kb(Resource resource) const { return to_seconds(used[resource]); }
  void include_earlier(const NodeSample& earlier) {
    for (int resource = 0; resource < kResources; ++resource) used[resource] += earlier.used[resource];
    awts_inuse_max = std::max(awts_inuse_max, earlier.awts_inuse_max);
  }
  bool operator==(const NodeSample&) const = default;
};

// From the first to the last instant at which some message waited for an AWT.
struct SaturatedSpan {
  Nanos from_ns = kNever;
  Nanos to_ns = 0;

  [[nodiscard]] bool empty() const { return from_ns == kNever; }
  void add(const SaturatedSpan& more) {
    from_ns = std::min(from_ns, more.from_ns);
    to_ns = std::max(to_ns, more.to_ns);
  }
  bool operator==(const SaturatedSpan&) const = default;
};

// Counts since the replay began.
struct Tally {
  std::uint64_t retries = 0;
  std::uint64_t deadlocks = 0;
};

struct Period {
  Nanos start_ns = 0;
  Nanos length_ns = 0;  // less than the interval if it was cut
  // Periods in which nothing happens are all alike, and come as one.
  std::int64_t repeats = 1;
  SaturatedSpan saturated;  // over all the repeats
  std::span<const AmpSample> amps;
  std::span<const NodeSample> nodes;
  Tally so_far{};
  Nanos next_event_ns = 0;  // nothing happens between its end and then
};

class Observer {
 public:
  virtual ~Observer() = default;
  [[nodiscard]] virtual bool wants_detail() const { return false; }
  // RequestDetail::labels alone, which costs much less.
  [[nodiscard]] virtual bool wants_labels() const { return wants_detail(); }
  // In order of completion, then position. `detail` is filled in only as far as some observer wants it.
  virtual void request_ended(const RequestResult& /*result*/, const RequestDetail& /*detail*/) {}
  virtual void period_ended(const Period& /*period*/) {}
  // From System::looks_from_ns on. A period's sightings come before its end, in no fixed order.
  virtual void amp_seen(const Sighting& /*sighting*/) {}

  // Where the period that runs after `after_ns` is to be cut short. Every observer then gets it in pieces.
  virtual Nanos next_cut_ns(Nanos /*after_ns*/) { return kNever; }
  // The replay stops early once no observer wants the time, or the requests, that remain.
  [[nodiscard]] virtual Nanos wanted_until_ns() const { return kNever; }
};

// A time in which the whole system ran nothing.
struct Stop {
  enum class Cause : std::uint8_t { kRestart, kClusterDown };

  Cause cause = Cause::kRestart;
  Nanos from_ns = 0;
  Nanos until_ns = kNever;
  std::uint64_t interrupted = 0;  // requests

  bool operator==(const Stop&) const = default;
};

// An AMP that has come back, making the writes that it missed.
struct CatchUp {
  int amp = 0;
  Nanos from_ns = 0;
  Nanos until_ns = 0;
  HoldTotals holds;

  bool operator==(const CatchUp&) const = default;
};

struct Outcome {
  // The backlog passed its limit, or the clock did, and the replay was given up at `end_ns`.
  bool overloaded = false;
  std::uint64_t arrived = 0;
  std::uint64_t retries = 0;
  std::uint64_t deadlocks = 0;
  int load_jobs_max = 0;
  int load_awts_max = 0;
  Nanos first_arrival_ns = 0;
  Nanos end_ns = 0;  // the last response
  std::vector<Stop> stops{};
  std::vector<CatchUp> catch_ups{};  // in order of their end

  bool operator==(const Outcome&) const = default;
};

}  // namespace ampflow
