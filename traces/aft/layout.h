#pragma once
#include <bit>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

#include "core/limits.h"
#include "core/request.h"
#include "traces/trace.h"

// The columns of the binary trace, for its writer and its reader alike. Each function calls
// visit(name, member, range) for the columns that hold one kind of record. A column's default is the
// member's.
namespace ampflow::traces::aft {

// Every number is stored as a word. Doubles that are not negative keep their order.
template <class Value>
constexpr std::uint64_t to_word(Value value) {
  if constexpr (std::is_floating_point_v<Value>) {
    using Bits = std::conditional_t<sizeof value == 4, std::uint32_t, std::uint64_t>;
    return value == 0 ? 0 : std::bit_cast<Bits>(value);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <class Value>
constexpr Value from_word(std::uint64_t word) {
  if constexpr (std::is_floating_point_v<Value>) {
    return std::bit_cast<Value>(
        static_cast<std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t>>(word));
  } else {
    return static_cast<Value>(word);
  }
}

struct Range {
  std::uint64_t min = 0;
  std::uint64_t max = 0;
};
template <class Value>
constexpr Range up_to(Value max) {
  return {0, to_word(max)};
}

inline constexpr Range kDurationRange = up_to(limits::kDurationNs);
inline constexpr Range kWordRange = up_to(std::numeric_limits<std::uint32_t>::max());
inline constexpr Range kCountRange = up_to(std::numeric_limits<std::int64_t>::max());
inline constexpr Range kFiniteRange = up_to(1e100);
inline constexpr Range kAmpsRange = {1, limits::kAmps};

// Of one column, unpacked.
inline constexpr std::size_t kTextBytesMax = limits::kAllNamesBytes;

inline constexpr std::string_view kWorkloadsColumn = "workloads";
inline constexpr std::string_view kTablesColumn = "tables";
inline constexpr std::string_view kStreamNamesColumn = "stream.name";
inline constexpr std::string_view kNotesColumn = "notes";
inline constexpr std::string_view kLogSettingsColumn = "log.settings";
inline constexpr std::string_view kLogPercentilesColumn = "log.response_percentiles_s";
inline constexpr std::string_view kCpuColumn = "cpu_ns_by_amps";
// In the order of Label.
inline constexpr std::array<std::string_view, kLabels> kLabelColumns = {
    "id", "session_name", "user", "app", "query_band", "account", "statement"};
// Ids that are all plain numbers: each plus the requests after it in its block, so that a count is a
// constant.
inline constexpr std::string_view kIdNumberColumn = "id_number";

struct BlockSize {
  std::size_t requests = 0;
  std::size_t steps = 0;
};

struct Totals {
  std::uint64_t requests = 0;
  std::uint64_t steps = 0;
  Nanos first_arrival_ns = 0;
  Nanos last_arrival_ns = 0;

  bool operator==(const Totals&) const = default;
};

// A request as it is stored: at_ns counts from the request before, and sessions from 1, with 0 for none.
struct StoredRequest : Request {
  constexpr StoredRequest() : Request{.session = 0} {}
};

void visit_facts(auto visit) {
  constexpr std::int64_t kLastOriginDay = 47'481;  // 2099-12-31
  visit("origin_day", &TraceFacts::origin_day, up_to(kLastOriginDay));
  visit("rows_skipped", &TraceFacts::rows_skipped, kCountRange);
}

void visit_log(auto visit) {
  visit("log.all_amps", &LogFacts::all_amps, kAmpsRange);
  visit("log.cpu_s", &LogFacts::cpu_s, kFiniteRange);
  visit("log.first_start_ns", &LogFacts::first_start_ns, up_to(limits::kArrivalNs));
  visit("log.last_start_ns", &LogFacts::last_start_ns, up_to(limits::kArrivalNs));
  visit("log.cores_peak", &LogFacts::cores_peak, kFiniteRange);
  visit("log.awts_peak", &LogFacts::awts_peak, kFiniteRange);
}

// How many there are of the log's records below.
struct LogSize {
  std::size_t workloads = 0;
  std::size_t periods = 0;
};

void visit_log_size(const TraceNames& names, auto visit) {
  visit("log.workloads", &LogSize::workloads, up_to(names.workloads.size()));
  visit("log.periods", &LogSize::periods, up_to(1 << 22));
}

void visit_logged_workload(auto visit) {
  visit("log.workload.requests", &LoggedWorkload::requests, kCountRange);
  visit("log.workload.mean_s", &LoggedWorkload::mean_s, kFiniteRange);
  visit("log.workload.p50_s", &LoggedWorkload::p50_s, kFiniteRange);
  visit("log.workload.p95_s", &LoggedWorkload::p95_s, kFiniteRange);
  visit("log.workload.max_s", &LoggedWorkload::max_s, kFiniteRange);
  visit("log.workload.awt_requests", &LoggedWorkload::awt_requests, kCountRange);
  visit("log.workload.awt_s", &LoggedWorkload::awt_s, kFiniteRange);
}

void visit_awt_period(auto visit) {
  visit("log.period.end_ns", &LoggedAwtPeriod::end_ns, up_to(limits::kClockNs));
  visit("log.period.length_ns", &LoggedAwtPeriod::length_ns, kDurationRange);
  visit("log.period.inuse_max", &LoggedAwtPeriod::inuse_max, kFiniteRange);
  visit("log.period.inuse_mean", &LoggedAwtPeriod::inuse_mean, kFiniteRange);
  visit("log.period.queued_max", &LoggedAwtPeriod::queued_max, kFiniteRange);
  visit("log.period.flow_control_count", &LoggedAwtPeriod::flow_control_count, kFiniteRange);
  visit("log.period.flow_control_s", &LoggedAwtPeriod::flow_control_s, kFiniteRange);
}

void visit_reliance(auto visit) {
  visit("log.awt_wait_share", &Reliance::awt_wait_share, kFiniteRange);
  visit("log.cpu_wait_share", &Reliance::cpu_wait_share, kFiniteRange);
  visit("log.borrowed_share", &Reliance::borrowed_share, kFiniteRange);
  visit("log.guessed_share", &Reliance::guessed_share, kFiniteRange);
  visit("log.kept_delay_share", &Reliance::kept_delay_share, kFiniteRange);
  visit("log.lock_share", &Reliance::lock_share, kFiniteRange);
  visit("log.cpu_logged_share", &Reliance::cpu_logged_share, kFiniteRange);
  visit("log.awts", &Reliance::awts, up_to(kAwtSourceNames.size() - 1));
  visit("log.delays", &Reliance::delays, up_to(kDelayTreatmentNames.size() - 1));
  visit("log.io", &Reliance::io, up_to(kIoSourceNames.size() - 1));
  visit("log.awts_contradicted", &Reliance::awts_contradicted, up_to(true));
}

void visit_evidence(auto visit) {
  visit("log.active_amps_max", &HardwareEvidence::active_amps_max, kAmpsRange);
  visit("log.amps_min", &HardwareEvidence::amps_min, kAmpsRange);
  visit("log.cores_min", &HardwareEvidence::cores_min, kFiniteRange);
  visit("log.mostly_waits", &HardwareEvidence::mostly_waits, up_to(true));
  visit("log.has_all_amp_work", &HardwareEvidence::has_all_amp_work, up_to(true));
}

void visit_responses(auto visit) {
  visit("log.requests", &LoggedResponses::requests, kCountRange);
  visit("log.response_mean_s", &LoggedResponses::average_s, kFiniteRange);
}

void visit_stream(auto visit) {
  visit("stream.sessions", &StreamJob::sessions, Range{1, limits::kStreamSessions});
  visit("stream.pack", &StreamJob::pack, Range{1, limits::kPackRows});
  visit("stream.serialize", &StreamJob::serialize, up_to(true));
  visit("stream.keys", &StreamJob::keys, up_to(limits::kKeys));
  visit("stream.zipf", &StreamJob::zipf, up_to(limits::kZipf));
  visit("stream.rate", &StreamJob::rows_per_min, up_to(limits::kStreamRowsPerMin));
}

void visit_block_size(auto visit) {
  visit("requests", &BlockSize::requests, Range{1, 1 << 16});
  visit("steps", &BlockSize::steps, up_to(1 << 17));
}

void visit_request(const TraceNames& names, auto visit) {
  visit("gap_ns", &Request::at_ns, up_to(limits::kArrivalNs));
  visit("think_ns", &Request::think_ns, kDurationRange);
  visit("parse_ns", &Request::parse_ns, kDurationRange);
  visit("delay_ns", &Request::delay_ns, kDurationRange);
  visit("session", &Request::session, kWordRange);
  visit("workload", &Request::workload, up_to(names.workloads.size() - 1));
  visit("step_count", &Request::step_count, up_to(limits::kStepsPerRequest));
}

void visit_step(const TraceNames& names, auto visit) {
  visit("each_ns", &Step::each_ns, kDurationRange);
  visit("total_ns", &Step::total_ns, kDurationRange);
  visit("hot_ns", &Step::hot_ns, kDurationRange);
  visit("rows", &Step::rows, up_to(limits::kRows));
  visit("io_mb", &Step::io_mb, up_to(static_cast<float>(limits::kStepDataMb)));
  visit("bynet_mb", &Step::bynet_mb, up_to(static_cast<float>(limits::kStepDataMb)));
  visit("cpu_ppm", &Step::cpu_ppm, up_to(kWholeCorePpm));
  visit("place", &Step::place, kWordRange);
  visit("amps", &Step::amps, up_to(limits::kAmps));
  visit("table", &Step::table, up_to(names.tables.size() - 1));
  visit("kind", &Step::kind, up_to(kStepKindNames.size() - 1));
  visit("lock", &Step::lock, up_to(kLockModeNames.size() - 1));
  visit("target_tables", &Step::target_tables, Range{1, limits::kTargetTables});
  visit("by_key", &Step::by_key, up_to(true));
  visit("joins_previous", &Step::joins_previous, up_to(true));
  visit("lock_wait", &Step::lock_wait, up_to(true));
}

void visit_totals(auto visit) {
  visit("requests", &Totals::requests, Range{1, kCountRange.max});
  visit("steps", &Totals::steps, kCountRange);
  visit("first_arrival_ns", &Totals::first_arrival_ns, up_to(limits::kArrivalNs));
  visit("last_arrival_ns", &Totals::last_arrival_ns, up_to(limits::kArrivalNs));
}

}  // namespace ampflow::traces::aft
