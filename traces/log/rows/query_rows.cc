#include "traces/log/rows/query_rows.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/log/rows/cells.h"
#include "traces/log/tables.h"

namespace ampflow::traces {
namespace {

using namespace request_column;
using Role = LoggedRequest::Role;

constexpr double kKbMax = 1e13;
constexpr std::int64_t kCountMax = 0xFFFF'FFFF;

template <class Narrow>
Narrow count_of(const Row& row, int column) {
  return static_cast<Narrow>(
      std::min<std::int64_t>(row.integer(column, 0, kCountMax), std::numeric_limits<Narrow>::max()));
}

// DBC.QryLogV has ElapsedTime as an interval, 0:01:02.5, and other views as seconds.
Nanos elapsed_time(const Row& row) {
  std::string text(row.raw(kElapsedTime));
  if (text.find(':') == std::string::npos) return row.seconds(kElapsedTime, limits::kClockNs);
  std::ranges::replace(text, ',', '.');
  Nanos elapsed_ns = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view part = rest.substr(0, rest.find(':'));
    const std::optional<Nanos> part_ns = parse_seconds(part, DecimalMark::kPoint, kDay);
    if (!part_ns || elapsed_ns > limits::kDurationNs / 60)
      row.fail(kElapsedTime, "cannot read this as a length of time",
               "write it as H:MM:SS.ffffff, or as seconds");
    elapsed_ns = 60 * elapsed_ns + *part_ns;
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
  }
  return elapsed_ns;
}

std::optional<Nanos> response_time(const Row& row, Nanos start_ns) {
  if (row.has(kFirstRespTime)) return end_after(row, kFirstRespTime, start_ns, "the response", "StartTime");
  const int column = row.has(kTotalFirstRespTime) ? kTotalFirstRespTime : kElapsedTime;
  if (!row.has(column)) return std::nullopt;
  const Nanos elapsed_ns = column == kElapsedTime ? elapsed_time(row) : row.seconds(column, limits::kClockNs);
  if (elapsed_ns > kLoggedLengthMaxNs) throw StrayDate{column};
  return start_ns + elapsed_ns;
}

LoggedWork work_of(const Row& row, const Header& header) {
  LoggedWork work{
      .cpu_ns = row.seconds(kCpuTime),
      .busiest_cpu_ns = row.seconds(kMaxCpuTime),
      .awt_s = static_cast<float>(row.number(kAwtTime, 1e15)),
      .io_mb = static_cast<float>(row.number(row.has(kPhysicalKb) ? kPhysicalKb : kLogicalKb, kKbMax) / 1024),
      .amps = static_cast<std::uint16_t>(row.integer(kActiveAmps, 0, limits::kAmps)),
      .busiest_amp = amp_number(row, kMaxCpuAmp)};
  if (header.has(kActiveAmps)) return work;
  work.amps = likely_amps(work.cpu_ns);
  if (work.busiest_cpu_ns > 0) work.amps = work.busiest_cpu_ns >= work.cpu_ns ? 1 : kEveryAmp;
  return work;
}

// MaxStepsInPar is a peak. It is taken to last for the steps that had parallel ones, or else for half.
float parallel_steps(const Row& row, int steps) {
  constexpr float kMost = 20;
  if (!row.has(kMaxStepsInParallel)) return 0;
  const float peak = std::clamp<float>(count_of<std::uint8_t>(row, kMaxStepsInParallel), 1, kMost);
  if (steps <= 1) return peak;
  const int parallel =
      row.has(kNumStepsWithParallel) ? count_of<std::uint16_t>(row, kNumStepsWithParallel) : (steps + 1) / 2;
  return 1 + (peak - 1) * static_cast<float>(std::clamp(parallel, 1, steps)) / static_cast<float>(steps);
}

Role role_of(const Row& row) {
  const std::string_view statement = row.has(kStatementType) ? row.raw(kStatementType) : "";
  if (equal_ignoring_case(statement, "call")) return Role::kCall;
  // TPT's Stream operator is TPump under another name.
  const bool from_tpump = mentions(row.raw(kAppId), "tpump") || mentions(row.raw(kAppId), "tptstr") ||
                          mentions(row.raw(kQueryBand), "=tpump") || mentions(row.raw(kQueryBand), "=tptstr");
  if (!from_tpump) return Role::kQuery;
  const auto is = [&](std::string_view word) { return mentions(statement, word); };
  const bool writes =
      statement.empty() ||
      std::ranges::any_of(
          std::to_array<std::string_view>({"insert", "update", "upsert", "delete", "merge", "exec"}), is);
  return writes ? Role::kPack : Role::kQuery;
}

}  // namespace

void QueryRows::read_requests(ByteStream& text, const Header& header, const Spelling& spelling) {
  if (!header.has(kFirstRespTime) && !header.has(kTotalFirstRespTime) && !header.has(kElapsedTime)) {
    throw InputError({.where = fmt::format("{}, line {}", header.file, header.line),
                      .what = "the header has no column FirstRespTime",
                      .fix = "add FirstRespTime to the file, or else TotalFirstRespTime or ElapsedTime"});
  }
  grains_ns.push_back(kSecond);
  file_names_.push_back(header.file);
  counts.skipped[kStrayDate] +=
      read_dated_rows(text, header, spelling, [&](const Row& row) { add_request(row, header); });
  request_file = header.file;
  if (!header.has(kActiveAmps)) file_without_amps = header.file;
  lacks_sessions |= !header.has(kSessionId);
  lacks_delays |= !header.has(kDelayTime);
  lacks_lock_delays |= !header.has(kLockDelay);
  if (!header.has(kDelayTime) && !header.has(kFirstStepTime)) file_without_waits = header.file;
  if (header.has(kPhysicalKb) || header.has(kLogicalKb))
    io_source = header.has(kPhysicalKb) ? IoSource::kPhysical : IoSource::kLogical;
}

// Its start, if the row does not say. A FirstStepTime after the response would leave its work no time.
Nanos QueryRows::first_step_of(const Row& row, TimeSpan request) {
  if (!row.has(kFirstStepTime)) return request.from_ns;
  const std::optional<Timestamp> stamp = row.if_timestamp(kFirstStepTime);
  if (stamp && stamp->utc_ns() >= request.from_ns - kSecond && stamp->utc_ns() <= request.to_ns + kSecond)
    return stamp->utc_ns();
  ++counts.stray_first_steps;
  return request.from_ns;
}

// Which clock is the system's, the files do not say; and the rows that only one of them has would be
// misplaced.
void QueryRows::refuse_shifted_copy(const Row& row, std::string_view id, const LoggedRequest& request) {
  const ShiftedCopies::Original* original = shifted_.add(id_key(id), request);
  if (original == nullptr) return;
  const Nanos minutes = (std::abs(request.start_ns - original->start_ns) + kSecond) / (60 * kSecond);
  row.fail(
      kStartTime,
      fmt::format("{} has the same request {}:{:02} hours {}, so the two files are in different time zones",
                  file_names_[original->file], minutes / 60, minutes % 60,
                  original->start_ns < request.start_ns ? "earlier" : "later"),
      "give only one of them, or export both in the system's time zone, or both with their offsets");
}

// The utility log has only the id, so the request log's names for ids are noted.
std::uint16_t QueryRows::workload_of(const Row& row, const Header& header) {
  const auto workload =
      static_cast<std::uint16_t>(numbers_.workload(row, header.has(kWdName) ? kWdName : kWdId));
  if (workload >= has_id_.size()) has_id_.resize(workload + 1);
  if (!has_id_[workload] && row.has(kWdId)) {
    has_id_[workload] = true;
    workloads_by_id_.emplace(without_point(row.name(kWdId)), workload);
  }
  return workload;
}

void QueryRows::add_request(const Row& row, const Header& header) {
  constexpr Nanos kLockDelayUnitsPerSecond = 100;
  const Timestamp start = start_of(row, kStartTime);
  const Nanos start_ns = start.utc_ns();
  const std::optional<Nanos> response_ns = response_time(row, start_ns);
  if (!response_ns) {
    ++counts.skipped[kUnanswered];
    return;
  }
  if (!row.has(kCpuTime) || (header.has(kActiveAmps) && !row.has(kActiveAmps))) ++counts.unmeasured;
  Nanos& grain_ns = grains_ns.back();
  while (start_ns % grain_ns != 0) grain_ns /= 10;
  LogEntry entry;
  LoggedRequest& request = entry.request;
  request = {
      .work = work_of(row, header),
      .start_ns = start_ns,
      .delay_ns = std::min(row.seconds(kDelayTime), *response_ns - start_ns),
      .lock_ns = row.seconds(kLockDelay) / kLockDelayUnitsPerSecond,
      .parser_cpu_s = static_cast<float>(to_seconds(row.seconds(kParserCpuTime))),
      .number = count_of<std::uint32_t>(row, kRequestNum),
      .lsn = count_of<std::uint32_t>(row, kLsn),
      .workload = workload_of(row, header),
      .steps = count_of<std::uint16_t>(row, kNumSteps),
      .rows = std::max(count_of<std::uint16_t>(row, kStatements), count_of<std::uint16_t>(row, kIterations)),
      .file = file(),
      .nesting = count_of<std::uint8_t>(row, kNestingLevel),
      .role = role_of(row),
      .first_step_has_all_cpu = row.integer(kCollectAlg, 0, kCountMax) == 1};
  request.parallel_steps = parallel_steps(row, request.steps);
  if (request.role == Role::kPack && request.work.amps == 0) request.role = Role::kQuery;
  const Nanos first_step_ns = first_step_of(row, {start_ns, *response_ns});
  request.work.to_ns = *response_ns;
  request.work.from_ns = std::min(std::max(first_step_ns, start_ns + request.delay_ns), *response_ns);

  labels_.clear();
  const std::string_view id = append_id(labels_, row, kQueryId);
  request.has_exact_id = is_exact_id(id);
  if (request.has_exact_id) refuse_shifted_copy(row, id, request);
  // A join to the SQL table repeats a request for each piece of its text, which such an id cannot show.
  if (!request.has_exact_id && row.integer(kSqlRow, 0, kCountMax) > 1) {
    ++counts.skipped[kRepeated];
    return;
  }
  request.session = numbers_.session(append_id(labels_, row, kSessionId));
  const std::size_t sender_offset = labels_.size();
  append_names(labels_, row, {kUserName, kAppId});
  request.sender = static_cast<std::uint16_t>(id_key(std::string_view(labels_).substr(sender_offset)));
  append_names(labels_, row, {kQueryBand, kAccount, kStatementType});
  entry.labels = labels_;
  days.add(start);
  add_record(requests, start_key(request), entry);
}

void QueryRows::finish() {
  workloads = numbers_.names().workloads;
  add_jobs();
  days.finish();
  requests.finish();
  steps.finish();
}

void add_record(RecordSorter& sorter, std::uint64_t key, const LogEntry& entry) {
  LoggedRequest request = entry.request;
  request.logged_steps = static_cast<std::uint16_t>(entry.steps.size());
  sorter.add(key, {bytes_of(request), std::as_bytes(std::span(entry.steps)),
                   std::as_bytes(std::span(entry.labels))});
}

void read_record(std::span<const std::byte> record, LogEntry& entry) {
  entry.request = take_value<LoggedRequest>(record);
  entry.steps.resize(entry.request.logged_steps);
  for (LoggedWork& step : entry.steps) step = take_value<LoggedWork>(record);
  entry.labels = as_text(record);
}

// A sorter has no room for the highest key.
std::uint64_t id_key(std::string_view query_id) { return XXH3_64bits(query_id.data(), query_id.size()) >> 1; }

}  // namespace ampflow::traces
