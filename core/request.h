#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.h"

namespace ampflow {

// clang-format off
enum class StepKind : std::uint8_t {
  kAll, kSingle, kGroup, kRedistribute, kDml, kEnd, kMerge, kLock, kStream,
  kFastloadLoad, kFastloadEnd, kMultiloadAcquire, kMultiloadApply, kFastexportSelect, kFastexportSend
};
inline constexpr auto kStepKindNames = std::to_array<std::string_view>({
  "all", "single", "group", "redistribute", "dml", "end", "merge", "lock", "stream",
  "fastload_load", "fastload_end", "multiload_acquire", "multiload_apply", "fastexport_select", "fastexport_send"});
// clang-format on

constexpr bool is_load_phase(StepKind kind) { return kind >= StepKind::kFastloadLoad; }

// From the weakest to the strongest.
enum class LockMode : std::uint8_t { kNone, kAccess, kRead, kWrite, kExclusive };
inline constexpr auto kLockModeNames =
    std::to_array<std::string_view>({"none", "access", "read", "write", "exclusive"});

// CPU is counted in millionths of a core, so that decimal shares add up exactly.
inline constexpr std::uint32_t kWholeCorePpm = 1'000'000;

// One row of a trace. It says nothing of the system, so one trace serves every what-if.
struct Step {
  Nanos each_ns = 0;
  Nanos total_ns = 0;
  Nanos hot_ns = 0;
  std::uint64_t rows = 0;
  float io_mb = 0;  // these two are of the whole step
  float bynet_mb = 0;
  std::uint32_t cpu_ppm = 0;
  // An AMP's number; with `by_key`, a key word (hashmap/row_hash.h); for a stream, its index in TraceNames.
  std::uint32_t place = 0;
  std::uint16_t amps = 0;   // size of the group; 0 if not given
  std::uint16_t table = 0;  // index into TraceNames::tables
  StepKind kind = StepKind::kAll;
  LockMode lock = LockMode::kNone;  // of a lock step
  std::uint8_t target_tables = 1;   // of a MultiLoad
  bool by_key = false;
  bool joins_previous = false;  // sent together with the step before it
  bool lock_wait = false;       // its `each_ns` is a logged wait for a lock whose holder is not known
  bool moves_table = false;     // when its request has ended, the table is in the whole system's map
};

// How many AMPs do the step's demand, or 0 for all that there are.
constexpr int stated_amps(const Step& step) {
  using enum StepKind;
  if (step.kind == kSingle || step.kind == kDml || step.kind == kStream) return 1;
  return step.kind == kGroup || step.kind == kRedistribute || step.kind == kEnd ? step.amps : 0;
}

// Whether the step reaches every AMP of a map of `map_amps`.
constexpr bool is_all_amp(const Step& step, int map_amps) {
  if (step.kind == StepKind::kSingle || step.kind == StepKind::kDml) return false;
  return step.kind == StepKind::kRedistribute || stated_amps(step) == 0 || stated_amps(step) >= map_amps;
}

// A step's demand, over all of its `amps`.
constexpr double summed_demand_ns(const Step& step, int amps) {
  return static_cast<double>(step.each_ns) * amps + static_cast<double>(step.total_ns + step.hot_ns);
}

// The CPU time of a step in a map of `map_amps`, at speed 1 and without a fallback copy.
constexpr double step_cpu_ns(const Step& step, int map_amps) {
  const int amps = stated_amps(step);
  return summed_demand_ns(step, amps > 0 && amps < map_amps ? amps : map_amps) * step.cpu_ppm *
         (1.0 / kWholeCorePpm);
}

inline constexpr std::uint32_t kNoSession = ~std::uint32_t{0};

struct Request {
  Nanos at_ns = 0;
  Nanos think_ns = 0;
  Nanos parse_ns = 0;
  Nanos delay_ns = 0;                  // a logged throttle delay, kept as it was
  std::uint32_t session = kNoSession;  // numbered densely from 0
  std::uint32_t workload = 0;          // index into TraceNames::workloads
  std::uint32_t step_count = 0;
  std::uint32_t label_bytes = 0;
};

// Text that only rules and reports read: the labels in this order, each ended by a NUL.
// Those missing at the end are empty.
enum Label : std::uint8_t {
  kQueryIdLabel,
  kSessionLabel,
  kUserLabel,
  kAppLabel,
  kQueryBandLabel,
  kAccountLabel,
  kStatementLabel,
  kLabels
};

inline void append_label(std::string& labels, std::string_view text) {
  labels.append(text);
  labels.push_back('\0');
}

inline std::array<std::string_view, kLabels> split_labels(std::string_view labels) {
  std::array<std::string_view, kLabels> split;
  for (std::string_view& label : split) {
    label = labels.substr(0, labels.find('\0'));
    labels.remove_prefix(std::min(labels.size(), label.size() + 1));
  }
  return split;
}

// Requests in order of arrival; the steps and labels of each follow those of the one before.
struct RequestBatch {
  std::vector<Request> requests;
  std::vector<Step> steps;
  std::string labels;

  void clear() {
    requests.clear();
    steps.clear();
    labels.clear();
  }
};

// How a TPump job sends its rows. Its request has one step, of kind `stream`, with their number and demand.
struct StreamJob {
  static constexpr int kRowsAtOnce = 20;  // of a pack

  std::string name;  // its request's id
  std::uint32_t sessions = 1;
  std::uint32_t pack = 20;
  bool serialize = false;
  std::uint64_t keys = 0;   // distinct key values; 0 if every row has its own
  double zipf = 0;          // the k-th of them is drawn in proportion to 1 / k^zipf
  double rows_per_min = 0;  // 0 for no limit
};

// Work that a log lacks. It loads the system, and counts in no response time.
inline constexpr std::string_view kUnloggedWorkload = "(unlogged)";
inline constexpr std::string_view kOverheadWorkload = "(overhead)";
constexpr bool is_background(std::string_view workload) {
  return workload == kUnloggedWorkload || workload == kOverheadWorkload;
}

// What a trace's numbers stand for. It is known before the first request.
struct TraceNames {
  std::vector<std::string> workloads;
  std::vector<std::string> tables = {""};  // table 0 stands for none
  std::vector<StreamJob> streams{};
};

// All that the engine knows of an input format.
class RequestSource {
 public:
  virtual ~RequestSource() = default;
  // Replaces `batch` with the next requests. It is left empty at the end of the trace.
  virtual void read(RequestBatch& batch) = 0;
};

}  // namespace ampflow
