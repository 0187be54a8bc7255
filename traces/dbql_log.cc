#include "traces/dbql_log.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "core/input_error.h"
#include "traces/calibration.h"
#include "traces/logged_hardware.h"
#include "traces/name_numbers.h"
#include "traces/record_sorter.h"
#include "traces/text/table_reader.h"

namespace ampflow::traces {
namespace {

// QueryText is not among them, so SQL is dropped as the row is split.
// clang-format off
enum : std::uint8_t {
  kStartTime, kFirstRespTime, kActiveAmps, kCpuTime, kFirstStepTime, kDelayTime, kMaxCpuTime, kMaxCpuAmp, kNumSteps,
  kQueryId, kSessionId, kUserName, kAppId, kQueryBand, kWdName, kWdId
};
using enum Column::Type;
constexpr auto kColumns = std::to_array<Column>({
    {"StartTime", kTimestamp, true}, {"FirstRespTime", kTimestamp, true}, {"NumOfActiveAMPs", kInteger, true},
    {"AMPCPUTime", kNumber, true}, {"FirstStepTime", kTimestamp}, {"DelayTime", kNumber}, {"MaxAMPCPUTime", kNumber},
    {"MaxCPUAmpNumber", kInteger}, {"NumSteps", kInteger}, {"QueryID"}, {"SessionID"}, {"UserName"}, {"AppID"},
    {"QueryBand"}, {"WDName"}, {"WDID"}});
// clang-format on

bool is_exact_id(std::string_view id) {
  return !id.empty() && id.find_first_not_of("0123456789") == std::string_view::npos;
}

// BTEQ writes thousands marks even in ids. Without them, exports of one log agree.
std::string plain_id(const Row& row, int column) {
  if (!row.has(column)) return "";
  std::string id(row.name(column));
  if (id.ends_with('.')) id.pop_back();
  if (id.find_first_not_of("0123456789,") == std::string::npos) std::erase(id, ',');
  return id;
}

// The sorted log, less the rows that repeat a request, as overlapping exports and joins to the SQL table do.
class DistinctRequests {
 public:
  explicit DistinctRequests(const RecordSorter& sorter) : records_(sorter) {}

  bool next() {
    for (std::span<const std::byte> record = records_.next(); !record.empty(); record = records_.next()) {
      const Nanos previous_start_ns = request_.start_ns;
      request_ = take_value<LoggedRequest>(record);
      labels_ = as_text(record);
      if (request_.start_ns != previous_start_ns && !ids_.empty()) ids_ = {};
      // A spreadsheet keeps 15 of an id's 18 digits, so the rest of the row has to agree too.
      if (!is_exact_id(split_labels(labels_)[kQueryIdLabel]) ||
          ids_.insert(XXH3_64bits_withSeed(labels_.data(), labels_.size(),
                                           XXH3_64bits(&request_, sizeof request_)))
              .second) {
        return true;
      }
      ++repeats_;
    }
    return false;
  }

  [[nodiscard]] const LoggedRequest& request() const { return request_; }
  [[nodiscard]] std::string_view labels() const { return labels_; }
  [[nodiscard]] std::uint64_t repeats() const { return repeats_; }

 private:
  static_assert(std::has_unique_object_representations_v<LoggedRequest>, "its bytes are hashed");

  RecordSorter::Reader records_;
  LoggedRequest request_;
  std::string_view labels_;
  std::unordered_set<std::uint64_t> ids_;  // of the requests that share this start
  std::uint64_t repeats_ = 0;
};

class DbqlLog final : public TableTrace {
 public:
  void add_file(ByteStream& text, const Header& header, const Spelling& spelling) override {
    const int workload_column = header.has(kWdName) ? kWdName : kWdId;
    read_rows(text, header, {.spelling = spelling}, [&](const Row& row) { add_row(row, workload_column); });
    last_file_ = header.file;
  }

  void add_note(std::string sentence) override { facts_.notes.push_back(std::move(sentence)); }
  void finish() override {
    sorter_.finish();
    Histogram responses;
    WideNanos cpu_ns = 0;
    DistinctRequests log(sorter_);
    while (log.next()) {
      const LoggedRequest& request = log.request();
      if (facts_.requests++ == 0) set_origin(request.start_ns);
      facts_.last_arrival_ns = request.start_ns - system_.origin_ns;
      cpu_ns += request.cpu_ns;
      responses.add(request.response_ns - request.start_ns);
      hardware_.observe(request);
    }
    if (facts_.requests == 0) {
      throw InputError({.where = last_file_,
                        .what = "no requests: FirstRespTime is empty in every row",
                        .fix = "export requests that have ended"});
    }
    log_.cpu_s = facts_.cpu_s = to_seconds(cpu_ns);
    log_.responses = LoggedResponses::of(responses);
    log_.evidence = hardware_.evidence();
    note_skipped(unanswered_rows_, "have no FirstRespTime");
    note_skipped(log.repeats(), "repeat a request");
    if (unmeasured_rows_ > 0) {
      facts_.notes.push_back(fmt::format(
          "Rows with no AMPCPUTime or no NumOfActiveAMPs, where 0 was taken: {}.", unmeasured_rows_));
    }
    facts_.notes.emplace_back(
        "A request holds one AWT on each of its AMPs for its logged run time, and keeps its logged "
        "DelayTime. Any queueing within that run time counts as work.");
  }

  void settle_system(Settings& described, bool what_if) override {
    log_.own_notes = facts_.notes.size();
    log_.all_amps = system_.all_amps = log_.evidence.settle(described, what_if, facts_.notes);
    log_.settings = settings_to_keep(described);
    facts_.log = log_;
    system_.latency_ns = round_nanos(described.bynet.latency_us * kMicrosecond);
    system_.cpu_speed = described.system.cpu_speed;
  }

  [[nodiscard]] const TraceFacts& facts() const override { return facts_; }
  [[nodiscard]] const TraceNames& names() const override { return numbers_.names(); }
  [[nodiscard]] std::unique_ptr<RequestSource> requests(bool /*with_labels*/) override {
    return std::make_unique<Source>(sorter_, system_);
  }

 private:
  class Source final : public RequestSource {
   public:
    Source(const RecordSorter& sorter, const LoggedSystem& system) : log_(sorter), calibration_(system) {}

    void read(RequestBatch& batch) override {
      batch.clear();
      while (batch.requests.size() + batch.steps.size() < kBatchRows && log_.next()) {
        calibration_.add(log_.request(), batch).label_bytes =
            static_cast<std::uint32_t>(log_.labels().size());
        batch.labels += log_.labels();
      }
    }

   private:
    DistinctRequests log_;
    Calibration calibration_;
  };

  void add_row(const Row& row, int workload_column) {
    if (!row.has(kStartTime))
      row.fail(kStartTime, "the request has no start", "remove the row, or export it again");
    const Timestamp start = row.timestamp(kStartTime);
    if (!row.has(kFirstRespTime)) {
      ++unanswered_rows_;
      return;
    }
    if (!row.has(kActiveAmps) || !row.has(kCpuTime)) ++unmeasured_rows_;
    LoggedRequest request{
        .start_ns = start.utc_ns(),
        .response_ns = row.timestamp(kFirstRespTime).utc_ns(),
        .delay_ns = row.seconds(kDelayTime),
        .cpu_ns = row.seconds(kCpuTime),
        .busiest_cpu_ns = row.seconds(kMaxCpuTime),
        .workload = numbers_.workload(row, workload_column),
        .amps = static_cast<std::uint16_t>(row.integer(kActiveAmps, 0, limits::kAmps)),
        .busiest_amp = static_cast<std::uint16_t>(row.integer(kMaxCpuAmp, 0, limits::kAmps - 1)),
        .steps = static_cast<std::uint32_t>(row.integer(kNumSteps, 0, 1'000'000'000, 1))};
    // Each node stamps by its own clock, so a response may seem a moment early.
    const Nanos elapsed_ns = request.response_ns - request.start_ns;
    if (elapsed_ns < -kSecond || elapsed_ns > limits::kDurationNs) {
      row.fail(kFirstRespTime,
               elapsed_ns < 0 ? "the response is before StartTime" : "the response is years after StartTime",
               "correct or remove the row; if the clocks went back that night, export the times in UTC");
    }
    request.response_ns = std::max(request.response_ns, request.start_ns);
    const Nanos first_step_ns = row.has(kFirstStepTime) ? row.timestamp(kFirstStepTime).utc_ns() : 0;
    request.first_step_ns =
        std::min(std::max(first_step_ns, request.start_ns + request.delay_ns), request.response_ns);

    const std::string session = plain_id(row, kSessionId);
    request.session = numbers_.session(session);
    labels_.clear();
    append_label(labels_, plain_id(row, kQueryId));
    append_label(labels_, session);
    for (const int column : {kUserName, kAppId, kQueryBand})
      append_label(labels_, row.has(column) ? row.name(column) : "");

    if (start.utc_ns() < earliest_.utc_ns()) earliest_ = start;
    sorter_.add(request.start_ns + kDay, {bytes_of(request), std::as_bytes(std::span(labels_))});
  }

  // Results are dated on the clock of the first request.
  void set_origin(Nanos first_start_ns) {
    facts_.origin_day = earliest_.local_ns / kDay;
    system_.origin_ns = facts_.origin_day * kDay - earliest_.offset_ns;
    facts_.first_arrival_ns = first_start_ns - system_.origin_ns;
  }

  void note_skipped(std::uint64_t rows, std::string_view why) {
    facts_.rows_skipped += rows;
    if (rows > 0) facts_.notes.push_back(fmt::format("Rows left out because they {}: {}.", why, rows));
  }

  NameNumbers numbers_;
  RecordSorter sorter_;
  TraceFacts facts_;
  LogFacts log_;
  LoggedHardware hardware_;
  LoggedSystem system_;
  Timestamp earliest_{.local_ns = kNever};
  std::uint64_t unanswered_rows_ = 0;
  std::uint64_t unmeasured_rows_ = 0;
  std::string labels_;
  std::string last_file_;
};

}  // namespace

Schema dbql_schema() { return kColumns; }
std::unique_ptr<TableTrace> make_dbql_log() { return std::make_unique<DbqlLog>(); }

}  // namespace ampflow::traces
