#include "traces/trace_csv.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/cpu_tally.h"
#include "traces/name_numbers.h"
#include "traces/record_sorter.h"
#include "traces/repeated_ids.h"
#include "traces/settings/key_file.h"
#include "traces/step_rules.h"
#include "traces/text/table_reader.h"

namespace ampflow::traces {
namespace {

// clang-format off
enum : std::uint8_t {
  kRequest, kAt, kSession, kWorkload, kThink, kParse, kStep, kKind, kEach, kTotal, kHot, kCpu, kAmp, kKey, kAmps,
  kTable, kRows, kLockMode, kTables, kSessions, kPack, kSerialize, kKeys, kZipf, kRate, kDelay, kIo, kBynet,
  kUser, kApp, kQueryBand, kAccount, kStatement, kOriginDate
};
using enum Column::Type;
constexpr auto kColumns = std::to_array<Column>({
    {"request", kText, true}, {"at_s", kNumber, true}, {"session"}, {"workload"}, {"think_s", kNumber},
    {"parse_s", kNumber}, {"step", kInteger}, {"kind"}, {"each_s", kNumber}, {"total_s", kNumber},
    {"hot_s", kNumber}, {"cpu", kNumber}, {"amp", kInteger}, {"key"}, {"amps", kInteger}, {"table"},
    {"rows", kInteger}, {"lock"}, {"tables", kInteger}, {"sessions", kInteger}, {"pack", kInteger}, {"serialize"},
    {"keys", kInteger}, {"zipf", kNumber}, {"rate", kNumber}, {"delay_s", kNumber}, {"io_mb", kNumber},
    {"bynet_mb", kNumber}, {"user"}, {"app"}, {"query_band"}, {"account"}, {"statement"}, {"origin_date"}});
// clang-format on

// The kind in the only row of a request that never reaches an AMP.
constexpr std::string_view kNoStepKind = "none";
// That of a single step with Step::lock_wait.
constexpr std::string_view kBlockedKind = "blocked";

bool is_word(std::string_view cell, std::string_view word) {
  return cell.size() == word.size() && equal_ignoring_case(cell, word);
}

// The index of the cell's word, or 0 for an empty cell.
std::size_t read_choice(const Row& row, int column, std::span<const std::string_view> words) {
  if (!row.has(column)) return 0;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (is_word(row.raw(column), words[index])) return index;
  }
  row.fail(column, "this is not one of the column's values", fmt::format("use {}", fmt::join(words, ", ")));
}

StreamJob read_stream(const Row& row) {
  static constexpr auto kFlags = std::to_array<std::string_view>({"false", "true", "no", "yes", "0", "1"});
  const StreamJob usual;
  StreamJob job{.name = std::string(row.name(kRequest)),
                .sessions = static_cast<std::uint32_t>(
                    row.integer(kSessions, 1, limits::kStreamSessions, usual.sessions)),
                .pack = static_cast<std::uint32_t>(row.integer(kPack, 1, limits::kPackRows, usual.pack)),
                .serialize = read_choice(row, kSerialize, kFlags) % 2 == 1,
                .keys = static_cast<std::uint64_t>(row.integer(kKeys, 0, limits::kKeys)),
                .zipf = row.number(kZipf, limits::kZipf),
                .rows_per_min = row.number(kRate, kStreamRowsPerMinMax)};
  if (job.zipf > 0 && job.keys == 0)
    row.fail(kZipf, "zipf needs a number of keys to draw from", "give it in the column keys");
  return job;
}

void read_place(const Row& row, NameNumbers& numbers, Step& step) {
  if (step.kind == StepKind::kStream) {
    if (numbers.names().streams.size() == limits::kStreams)
      row.fail(kKind, fmt::format("more than {} streams", limits::kStreams), "replay a shorter period");
    step.place = numbers.add_stream(read_stream(row));
  } else if (row.raw(kKey).empty()) {
    step.place = static_cast<std::uint32_t>(row.integer(kAmp, 0, std::numeric_limits<std::uint32_t>::max()));
  } else {
    if (row.has(kAmp)) row.fail(kKey, "the row has both an amp and a key", "leave one of them empty");
    step.place = key_word_of(row, kKey);
    step.by_key = true;
  }
}

// In place, since copying a step that has just been written stalls the processor.
void read_step(const Row& row, NameNumbers& numbers, Step& step) {
  using enum StepKind;
  step.each_ns = row.seconds(kEach);
  step.total_ns = row.seconds(kTotal);
  step.hot_ns = row.seconds(kHot);
  step.rows = static_cast<std::uint64_t>(row.integer(kRows, 0, limits::kRows));
  step.io_mb = static_cast<float>(row.number(kIo, limits::kStepDataMb));
  step.bynet_mb = static_cast<float>(row.number(kBynet, limits::kStepDataMb));
  step.cpu_ppm = static_cast<std::uint32_t>(round_nanos(row.number(kCpu, 1) * kWholeCorePpm));
  step.amps = static_cast<std::uint16_t>(row.integer(kAmps, 1, limits::kAmps));
  step.table = numbers.table(row, kTable);
  step.lock_wait = is_word(row.raw(kKind), kBlockedKind);
  step.kind = step.lock_wait ? kSingle : static_cast<StepKind>(read_choice(row, kKind, kStepKindNames));
  read_place(row, numbers, step);
  if (step.kind == kLock) step.lock = static_cast<LockMode>(read_choice(row, kLockMode, kLockModeNames));
  if (step.kind == kMultiloadAcquire || step.kind == kMultiloadApply)
    step.target_tables = static_cast<std::uint8_t>(row.integer(kTables, 1, limits::kTargetTables, 1));
}

class TraceCsv final : public TableTrace {
 public:
  void add_file(ByteStream& text, const Header& header, const Spelling& spelling) override {
    check_other_columns(header);
    RepeatedIds ids;
    read_rows(text, header, {spelling, true}, [&](const Row& row) {
      const bool begins = labels_.empty() || row.raw(kRequest) != std::string_view(labels_.data(), id_bytes_);
      if (begins) {
        store_request(header);
        begin_request(row);
        ids.add(row.raw(kRequest), row.line());
      }
      const bool stepless = is_word(row.raw(kKind), kNoStepKind);
      if (!begins && (stepless || steps_.empty())) {
        row.fail(kKind, "a row of kind none must be the only row of its request", "remove that row");
      }
      if (!stepless) add_step(row);
    });
    if (steps_.size() == 1 && facts_.requests > 0) refuse_totals(header);
    store_request(header);
    if (const auto repeat = ids.find()) {
      throw InputError(
          {.where = header.place(repeat->line, header.field_of[kRequest]),
           .what = fmt::format("this request began on line {}, and others lie between", repeat->first_line),
           .fix = "keep each request's rows together, and give different requests different ids"});
    }
  }

  void add_note(std::string sentence) override { facts_.notes.push_back(std::move(sentence)); }
  void finish() override { sorter_.finish(); }

  void settle_system(Settings& described, bool /*what_if*/) override {
    facts_.cpu_s = cpu_.seconds_on(described.amps());
  }

  [[nodiscard]] const TraceFacts& facts() const override { return facts_; }
  [[nodiscard]] const TraceNames& names() const override { return numbers_.names(); }
  [[nodiscard]] std::unique_ptr<RequestSource> requests(bool /*with_labels*/) override {
    return std::make_unique<Source>(sorter_);
  }

 private:
  class Source final : public RequestSource {
   public:
    explicit Source(const RecordSorter& sorter) : records_(sorter) {}

    void read(RequestBatch& batch) override {
      batch.clear();
      while (std::max(batch.requests.size(), batch.steps.size()) < kBatchRows) {
        std::span<const std::byte> record = records_.next();
        if (record.empty()) break;
        const Request& request = batch.requests.emplace_back(take_value<Request>(record));
        for (std::uint32_t i = 0; i < request.step_count; ++i)
          batch.steps.push_back(take_value<Step>(record));
        batch.labels += as_text(record);
      }
    }

   private:
    RecordSorter::Reader records_;
  };

  // Rows with the same number go together. One with none follows the row before it.
  struct NumberedStep {
    std::pair<std::int64_t, int> number;
    Step step;
    std::size_t line;
  };

  // A misspelt column would silently take its default.
  void check_other_columns(const Header& header) {
    for (std::size_t field = 0; field < header.names.size(); ++field) {
      const std::string key = column_key(header.names[field]);
      if (key.empty() || std::ranges::count(header.field_of, static_cast<int>(field)) > 0) continue;
      for (int column = 0; column <= kOriginDate; ++column) {
        const std::string known = column_key(kColumns[column].name);
        const bool near =
            key.starts_with(known) ||
            (key[0] == known[0] && edit_distance(key, known) <= (known.size() > 6 ? 2U : 1U)) ||
            (kColumns[column].name.ends_with("_s") && key.starts_with(known.substr(0, known.size() - 1)));
        // Columns such as `application` or `user_id` are no slips of these.
        if (header.has(column) || !near || (column >= kUser && column <= kStatement)) continue;
        throw InputError(
            {.where = header.place(header.line, field),
             .what = "a trace has no such column",
             .fix = fmt::format("name it {} if that is meant, or else remove it", kColumns[column].name)});
      }
      facts_.notes.push_back(fmt::format("The column {} of {} is not part of a trace, and was ignored.",
                                         excerpt(header.names[field]), header.file));
    }
  }

  // A spreadsheet's sums would pass for one more request.
  void refuse_totals(const Header& header) const {
    const std::string id = column_key(std::string_view(labels_).substr(0, id_bytes_));
    if (id != "total" && id != "totals" && id != "grandtotal" && id != "sum") return;
    throw InputError({.where = header.place_of(steps_.front().line, kRequest),
                      .what = "the last row looks like a row of totals",
                      .fix = "remove it, or give the request another id"});
  }

  void begin_request(const Row& row) {
    if (row.raw(kRequest).empty())
      row.fail(kRequest, "the row has no request id", "give every row its request's id");
    if (!row.has(kAt)) row.fail(kAt, "the request has no arrival time", "give at_s in its first row");
    const std::string_view session = row.has(kSession) ? row.name(kSession) : "";
    request_ = {.at_ns = row.seconds(kAt, limits::kArrivalNs),
                .think_ns = row.seconds(kThink),
                .parse_ns = row.seconds(kParse),
                .delay_ns = row.seconds(kDelay),
                .session = numbers_.session(session),
                .workload = numbers_.workload(row, kWorkload)};
    if (row.has(kOriginDate)) read_origin(row);
    append_label(labels_, row.name(kRequest));
    id_bytes_ = labels_.size() - 1;
    append_label(labels_, session);
    for (int column = kUser; column <= kStatement; ++column)
      append_label(labels_, row.has(column) ? row.name(column) : "");
    labels_.resize(labels_.find_last_not_of('\0') + 2);
  }

  void read_origin(const Row& row) {
    const auto midnight =
        parse_timestamp(fmt::format("{} 00:00:00", row.raw(kOriginDate)), DateOrder::kUnknown);
    if (!midnight) row.fail(kOriginDate, "cannot read this date", "write it as YYYY-MM-DD");
    const std::int64_t day = midnight->local_ns / kDay;
    if (std::exchange(dated_, true) && day != facts_.origin_day) {
      row.fail(kOriginDate, "an earlier row gives another origin_date",
               "count every at_s from the midnight of one date");
    }
    facts_.origin_day = day;
  }

  void add_step(const Row& row) {
    if (steps_.size() == limits::kStepsPerRequest) {
      row.fail(kRequest, fmt::format("the request has more than {} steps", limits::kStepsPerRequest),
               "split it into several requests of one session");
    }
    std::pair<std::int64_t, int> number =
        steps_.empty() ? std::pair<std::int64_t, int>(-1, 0) : steps_.back().number;
    ++number.second;
    if (row.has(kStep)) number = {row.integer(kStep, 0, std::numeric_limits<std::int32_t>::max()), 0};
    NumberedStep& added = steps_.emplace_back();
    added.number = number;
    added.line = row.line();
    read_step(row, numbers_, added.step);
    cpu_.add(added.step);
  }

  void check_steps(const Header& header) const {
    const std::optional<StepFault> fault = find_step_fault(ordered_);
    if (!fault) return;
    const auto column = std::ranges::find(kColumns, fault->column, &Column::name) - kColumns.begin();
    throw InputError({.where = header.place_of(steps_[fault->step].line, static_cast<int>(column)),
                      .what = std::string(fault->what),
                      .fix = std::string(fault->fix)});
  }

  void store_request(const Header& header) {
    if (labels_.empty()) return;
    if (!std::ranges::is_sorted(steps_, {}, &NumberedStep::number))
      std::ranges::stable_sort(steps_, {}, &NumberedStep::number);
    ordered_.clear();
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      ordered_.emplace_back(steps_[i].step).joins_previous =
          i > 0 && steps_[i].number == steps_[i - 1].number;
    }
    check_steps(header);
    steps_.clear();
    request_.step_count = static_cast<std::uint32_t>(ordered_.size());
    request_.label_bytes = static_cast<std::uint32_t>(labels_.size());
    sorter_.add(request_.at_ns,
                {bytes_of(request_), std::as_bytes(std::span(ordered_)), std::as_bytes(std::span(labels_))});
    labels_.clear();
    ++facts_.requests;
    facts_.first_arrival_ns = std::min(facts_.first_arrival_ns, request_.at_ns);
    facts_.last_arrival_ns = std::max(facts_.last_arrival_ns, request_.at_ns);
  }

  NameNumbers numbers_;
  RecordSorter sorter_;
  TraceFacts facts_;
  CpuTally cpu_;
  bool dated_ = false;

  Request request_;
  std::string labels_;  // empty between requests
  std::size_t id_bytes_ = 0;
  std::vector<NumberedStep> steps_;
  std::vector<Step> ordered_;
};

}  // namespace

Schema trace_csv_schema() { return kColumns; }
std::unique_ptr<TableTrace> make_trace_csv() { return std::make_unique<TraceCsv>(); }

}  // namespace ampflow::traces
