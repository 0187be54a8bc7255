#include <fmt/format.h>

#include <optional>

#include "core/input_error.h"
#include "traces/log/rows/cells.h"
#include "traces/log/rows/query_rows.h"
#include "traces/log/tables.h"

// The rows of the utility log.
namespace ampflow::traces {
namespace {

using namespace utility_column;

// TPT's operators and the drivers speak the same three protocols under their own names. MLOADX is plain SQL.
std::optional<StepKind> first_phase_of(std::string_view name) {
  const auto is = [&](std::string_view word) { return mentions(name, word); };
  if (is("mloadx")) return std::nullopt;
  if (is("exp") || is("jdbce")) return StepKind::kFastexportSelect;
  if (is("mult") || is("mload") || is("upd") || is("jdbcm")) return StepKind::kMultiloadAcquire;
  if (is("load") || is("jdbcl")) return StepKind::kFastloadLoad;
  return std::nullopt;
}

void add_phase(const Row& row, int first_column, StepKind kind, Nanos job_start_ns,
               std::vector<LoggedWork>& phases) {
  if (!row.has(first_column + kPhaseStart) || !row.has(first_column + kPhaseEnd)) return;
  const Nanos from_ns = timestamp_of(row, first_column + kPhaseStart).utc_ns();
  if (std::abs(from_ns - job_start_ns) > kLoggedLengthMaxNs) throw StrayDate{first_column + kPhaseStart};
  const std::int64_t awts = row.integer(first_column + kPhaseAwts, 0, 1'000'000);
  phases.push_back(
      {.from_ns = from_ns,
       .to_ns = end_after(row, first_column + kPhaseEnd, from_ns, "the phase's end", "its start"),
       .cpu_ns = row.seconds(first_column + kPhaseCpuTime),
       .busiest_cpu_ns = row.seconds(first_column + kPhaseMaxCpuTime),
       .amps = kEveryAmp,
       .busiest_amp = amp_number(row, first_column + kPhaseMaxCpuAmp),
       .kind = kind,
       .target_tables = static_cast<std::uint8_t>(std::clamp<std::int64_t>(
           kind == StepKind::kMultiloadApply ? awts : 1, 1, limits::kTargetTables))});
}

}  // namespace

void QueryRows::read_utilities(ByteStream& text, const Header& header, const Spelling& spelling) {
  grains_ns.push_back(0);
  file_names_.push_back(header.file);
  counts.skipped[kStrayDate] +=
      read_dated_rows(text, header, spelling, [&](const Row& row) { add_utility(row); });
}

void QueryRows::add_utility(const Row& row) {
  Job job;
  std::vector<LoggedWork>& phases = job.entry.steps;
  Timestamp start;
  if (const std::optional<StepKind> first = first_phase_of(row.raw(kName)); first && row.has(kEndTime)) {
    start = start_of(row, kStartTime);
    add_phase(row, kPhase1, *first, start.utc_ns(), phases);
    add_phase(row, kPhase2, static_cast<StepKind>(static_cast<int>(*first) + 1), start.utc_ns(), phases);
  }
  if (phases.empty()) {
    ++counts.skipped[kOtherUtility];
    return;
  }
  LoggedRequest& request = job.entry.request;
  request.start_ns = start.utc_ns();
  request.delay_ns = row.seconds(kDelayTime);
  request.work.to_ns = end_after(row, kEndTime, request.start_ns, "the job's end", "JobStartTime");
  request.work.from_ns = std::clamp(phases.front().from_ns, request.start_ns, request.work.to_ns);
  request.work.amps = kEveryAmp;
  for (const LoggedWork& phase : phases) request.work.cpu_ns += phase.cpu_ns;
  request.file = file();
  request.role = LoggedRequest::Role::kUtility;

  request.lsn = static_cast<std::uint32_t>(row.integer(kLsn, 0, 0xFFFF'FFFF));
  if (request.lsn > 0) jobs_by_lsn.emplace(request.lsn, TimeSpan{request.start_ns, request.work.to_ns});
  append_label(job.labels,
               std::string(row.name(kName)) + (request.lsn > 0 ? "-" + std::to_string(request.lsn) : ""));
  append_id(job.labels, row, kSessionId);
  append_names(job.labels, row, {kUserName, kAppId, kQueryBand, kAccount, kName});
  job.workload_id = row.has(kWdId) ? without_point(row.name(kWdId)) : "default";
  jobs_.push_back(std::move(job));
  days.add(start);
}

// Only when all files are read are the names of the jobs' workloads known.
void QueryRows::add_jobs() {
  for (Job& job : jobs_) {
    const auto [known, is_new] = workloads_by_id_.try_emplace(job.workload_id, 0);
    if (is_new) {
      known->second =
          static_cast<std::uint16_t>(std::ranges::find(workloads, job.workload_id) - workloads.begin());
      if (known->second == workloads.size()) workloads.push_back(job.workload_id);
    }
    if (workloads.size() > limits::kWorkloads) {
      throw InputError({.where = file_names_[job.entry.request.file],
                        .what = fmt::format("with the WDIDs of its jobs, the log has more than {} workloads",
                                            limits::kWorkloads),
                        .fix = "group them under fewer, or leave the column out"});
    }
    job.entry.request.workload = known->second;
    job.entry.labels = job.labels;
    add_record(requests, start_key(job.entry.request), job.entry);
  }
}

}  // namespace ampflow::traces
