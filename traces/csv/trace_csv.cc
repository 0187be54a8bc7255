#include "traces/csv/trace_csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "core/input_error.h"
#include "traces/cpu_tally.h"
#include "traces/csv/columns.h"
#include "traces/csv/repeated_ids.h"
#include "traces/csv/step_cells.h"
#include "traces/name_numbers.h"
#include "traces/record_sorter.h"
#include "traces/step_rules.h"
#include "traces/text/table_reader.h"

namespace ampflow::traces {
namespace {

using namespace trace_column;

class TraceCsv final : public TableTrace {
 public:
  void add_file(ByteStream& text, const Header& header, const Spelling& spelling) override {
    note_other_columns(header, facts_.notes);
    RepeatedIds ids;
    read_rows(text, header, {spelling, true}, [&](const Row& row) {
      const bool begins = labels_.empty() || row.raw(kRequest) != std::string_view(labels_.data(), id_bytes_);
      if (begins) {
        store_request(header);
        begin_request(row);
        ids.add(row.raw(kRequest), row.line());
      }
      const bool stepless = is_stepless(row);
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
    const auto column =
        std::ranges::find(header.schema, fault->column, &Column::name) - header.schema.begin();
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

std::unique_ptr<TableTrace> make_trace_csv() { return std::make_unique<TraceCsv>(); }

}  // namespace ampflow::traces
