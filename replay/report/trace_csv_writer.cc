#include "replay/report/trace_csv_writer.h"

#include <utility>

#include "traces/csv/repeated_ids.h"

namespace ampflow::report {
namespace {

// After the id, a row has three groups of cells.
constexpr std::string_view kRequestColumns =
    "at_s,session,workload,think_s,parse_s,delay_s,origin_date,user,app,query_band,account,statement";
constexpr std::string_view kStepColumns =
    "kind,step,each_s,total_s,hot_s,cpu,amp,key,amps,table,lock,tables,rows,io_mb,bynet_mb";
constexpr std::string_view kStreamColumns = "sessions,pack,serialize,keys,zipf,rate";

constexpr int cells_of(std::string_view columns) {
  return 1 + static_cast<int>(std::ranges::count(columns, ','));
}

}  // namespace

TraceCsvWriter::TraceCsvWriter(OutputFile& file, const TraceNames& names, std::int64_t origin_day)
    : csv_(file),
      names_(names),
      origin_date_(origin_day == kDefaultOriginDay ? "" : WallClock(origin_day, 0).date()) {
  csv_.plain(fmt::format("request,{},{},{}", kRequestColumns, kStepColumns, kStreamColumns));
  csv_.end_row();
}

void TraceCsvWriter::add(const RequestBatch& batch) {
  std::span<const Step> steps = batch.steps;
  std::string_view labels = batch.labels;
  for (const Request& request : batch.requests) {
    add_request(request, steps.first(request.step_count), labels.substr(0, request.label_bytes));
    steps = steps.subspan(request.step_count);
    labels.remove_prefix(request.label_bytes);
  }
}

void TraceCsvWriter::add_request(const Request& request, std::span<const Step> steps,
                                 std::string_view labels) {
  const auto split = split_labels(labels);
  const bool is_stream = !steps.empty() && steps[0].kind == StepKind::kStream;
  choose_id(is_stream ? names_.streams[steps[0].place].name : split[kQueryIdLabel]);
  csv_.text(id_);
  write_request(request, split[kSessionLabel]);
  for (const std::string_view label : std::span(split).subspan(kUserLabel)) csv_.text(label);
  if (steps.empty()) {
    csv_.plain("none");
    skip(cells_of(kStepColumns) + cells_of(kStreamColumns) - 1);
    csv_.end_row();
  }
  int number = 0;
  for (const Step& step : steps) {
    if (number > 0) {
      csv_.text(id_);
      skip(cells_of(kRequestColumns));
    }
    if (number == 0 || !step.joins_previous) ++number;
    write_step(step, number);
    if (is_stream) {
      write_stream(names_.streams[step.place]);
    } else {
      skip(cells_of(kStreamColumns));
    }
    csv_.end_row();
  }
}

// A log may lack ids, and several files may share them, but a trace CSV tells its requests apart by them.
void TraceCsvWriter::choose_id(std::string_view wanted) {
  ++position_;
  std::string id = wanted.empty() ? fmt::to_string(position_) : std::string(wanted);
  const bool checked = position_ <= traces::RepeatedIds::kCheckedMax;
  while (id == id_ || (checked && !id_hashes_.insert(std::hash<std::string>()(id)).second))
    id += fmt::format("#{}", position_);
  id_ = std::move(id);
}

void TraceCsvWriter::write_request(const Request& request, std::string_view session_label) {
  if (request.at_ns == 0) {
    csv_.plain("0");
  } else {
    billionths(request.at_ns);
  }
  if (request.session == kNoSession) {
    skip(1);
  } else if (session_label.empty()) {
    csv_.plain(fmt::format("session#{}", request.session + 1));
  } else {
    csv_.text(session_label);
  }
  csv_.text(names_.workloads[request.workload]);
  for (const Nanos time_ns : {request.think_ns, request.parse_ns, request.delay_ns}) billionths(time_ns);
  csv_.plain(std::exchange(origin_date_, ""));
}

void TraceCsvWriter::write_step(const Step& step, int number) {
  csv_.plain(step.lock_wait ? "blocked" : kStepKindNames[static_cast<std::size_t>(step.kind)]);
  csv_.integer(number);
  for (const Nanos time_ns : {step.each_ns, step.total_ns, step.hot_ns}) billionths(time_ns);
  billionths(step.cpu_ppm * (kSecond / kWholeCorePpm));
  count(step.by_key || step.kind == StepKind::kStream ? 0 : step.place);
  csv_.plain(step.by_key ? fmt::to_string(step.place) : "");
  count(step.amps);
  csv_.text(names_.tables[step.table]);
  csv_.plain(step.lock == LockMode::kNone ? "" : kLockModeNames[static_cast<std::size_t>(step.lock)]);
  count(step.target_tables > 1 ? step.target_tables : 0);
  count(step.rows);
  for (const float mb : {step.io_mb, step.bynet_mb}) csv_.plain(mb > 0 ? fmt::to_string(mb) : "");
}

void TraceCsvWriter::write_stream(const StreamJob& job) {
  csv_.plain(fmt::format("{},{},{}", job.sessions, job.pack, job.serialize));
  count(job.keys);
  csv_.plain(fmt::format("{},{}", job.keys > 0 ? job.zipf : 0, job.rows_per_min));
}

void TraceCsvWriter::billionths(std::int64_t value) {
  if (value == 0) return skip(1);
  const std::string digits = fmt::format("{}.{:09}", value / kSecond, value % kSecond);
  const std::size_t last = digits.find_last_not_of('0');
  csv_.plain(std::string_view(digits).substr(0, digits[last] == '.' ? last : last + 1));
}

void TraceCsvWriter::count(std::uint64_t value) {
  if (value == 0) return skip(1);
  csv_.integer(static_cast<std::int64_t>(value));
}

void TraceCsvWriter::skip(int cells) {
  for (int cell = 0; cell < cells; ++cell) csv_.plain("");
}

}  // namespace ampflow::report
