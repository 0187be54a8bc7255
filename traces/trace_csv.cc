#include "traces/trace_csv.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>

#include "core/input_error.h"
#include "core/text.h"
#include "hashmap/row_hash.h"
#include "traces/name_numbers.h"
#include "traces/record_sorter.h"
#include "traces/repeated_ids.h"
#include "traces/text/table_reader.h"

namespace ampflow::traces {
namespace {

// clang-format off
enum : std::uint8_t {
  kRequest, kAt, kSession, kWorkload, kThink, kParse, kStep, kKind, kEach, kTotal, kHot, kCpu, kAmp, kKey, kAmps,
  kTable, kRows
};
using enum Column::Type;
constexpr auto kColumns = std::to_array<Column>({
    {"request", kText, true}, {"at_s", kNumber, true}, {"session"}, {"workload"}, {"think_s", kNumber},
    {"parse_s", kNumber}, {"step", kInteger}, {"kind"}, {"each_s", kNumber}, {"total_s", kNumber},
    {"hot_s", kNumber}, {"cpu", kNumber}, {"amp", kInteger}, {"key"}, {"amps", kInteger}, {"table"},
    {"rows", kInteger},
    // Part of the format, but of no effect on the kinds of step and the limits that are modelled.
    {"lock"}, {"tables"}, {"sessions"}, {"pack"}, {"serialize"}, {"keys"}, {"io_mb"}, {"bynet_mb"}});
// clang-format on

StepKind read_kind(const Row& row) {
  if (!row.has(kKind)) return StepKind::kAll;
  for (std::size_t kind = 0; kind < kStepKindNames.size(); ++kind) {
    if (equal_ignoring_case(row.raw(kKind), kStepKindNames[kind])) return static_cast<StepKind>(kind);
  }
  row.fail(kKind, "this kind of step is not one that ampflow models",
           fmt::format("use {}", fmt::join(kStepKindNames, ", ")));
}

Step read_step(const Row& row, NameNumbers& numbers) {
  Step step{
      .each_ns = row.seconds(kEach),
      .total_ns = row.seconds(kTotal),
      .hot_ns = row.seconds(kHot),
      .rows = static_cast<std::uint64_t>(row.integer(kRows, 0, 1'000'000'000'000'000)),
      .cpu_ppm = static_cast<std::uint32_t>(round_nanos(row.number(kCpu, 1) * kWholeCorePpm)),
      .place = static_cast<std::uint32_t>(row.integer(kAmp, 0, std::numeric_limits<std::uint32_t>::max())),
      .amps = static_cast<std::uint16_t>(row.integer(kAmps, 1, limits::kAmps)),
      .table = numbers.table(row, kTable),
      .kind = read_kind(row),
      .by_key = !row.raw(kKey).empty()};
  if (step.by_key) {
    if (row.has(kAmp)) row.fail(kKey, "the row has both an amp and a key", "leave one of them empty");
    const std::optional<std::int64_t> number = row.has(kKey) ? row.if_integer(kKey) : 0;  // NULL hashes as 0
    step.place = number ? hashmap::key_word(*number) : hashmap::key_word(row.name(kKey));
  }
  if (step.kind == StepKind::kGroup && step.amps == 0) {
    row.fail(kAmps, "a group step has no size", "give the number of its AMPs in the column amps");
  }
  return step;
}

class TraceCsv final : public TableTrace {
 public:
  void add_file(ByteStream& text, const Header& header, const Spelling& spelling) override {
    check_other_columns(header);
    RepeatedIds ids;
    read_rows(text, header, {spelling, true}, [&](const Row& row) {
      if (steps_.empty() || row.raw(kRequest) != std::string_view(labels_.data(), id_bytes_)) {
        store_request();
        begin_request(row);
        ids.add(row.raw(kRequest), row.line());
      }
      add_step(row);
    });
    store_request();
    if (const auto repeat = ids.find()) {
      throw InputError(
          {.where = header.place(repeat->line, header.field_of[kRequest]),
           .what = fmt::format("this request began on line {}, and others lie between", repeat->first_line),
           .fix = "keep each request's rows together, and give different requests different ids"});
    }
  }

  void finish() override { sorter_.finish(); }

  void settle_system(Settings& described, bool /*what_if*/) override {
    facts_.cpu_s = 0;
    for (std::int64_t amps = 0; amps < std::ssize(cpu_ns_by_amps_); ++amps) {
      const std::int64_t reached = amps == 0 ? described.amps() : std::min(amps, described.amps());
      facts_.cpu_s += cpu_ns_by_amps_[amps] * static_cast<double>(reached) / kSecond;
    }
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
      while (batch.steps.size() < kBatchRows) {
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
  };

  // A misspelt column would silently take its default.
  void check_other_columns(const Header& header) {
    for (std::size_t field = 0; field < header.names.size(); ++field) {
      const std::string key = column_key(header.names[field]);
      if (key.empty() || std::ranges::count(header.field_of, static_cast<int>(field)) > 0) continue;
      for (int column = 0; column <= kRows; ++column) {
        const std::string known = column_key(kColumns[column].name);
        const bool near =
            key.starts_with(known) || edit_distance(key, known) <= (known.size() > 6 ? 2U : 1U) ||
            (kColumns[column].name.ends_with("_s") && key.starts_with(known.substr(0, known.size() - 1)));
        if (header.has(column) || !near) continue;
        throw InputError(
            {.where = header.place(header.line, field),
             .what = "a trace has no such column",
             .fix = fmt::format("name it {} if that is meant, or else remove it", kColumns[column].name)});
      }
      facts_.notes.push_back(fmt::format("The column {} of {} is not part of a trace, and was ignored.",
                                         excerpt(header.names[field]), header.file));
    }
  }

  void begin_request(const Row& row) {
    if (row.raw(kRequest).empty())
      row.fail(kRequest, "the row has no request id", "give every row its request's id");
    if (!row.has(kAt)) row.fail(kAt, "the request has no arrival time", "give at_s in its first row");
    const std::string_view session = row.has(kSession) ? row.name(kSession) : "";
    request_ = {.at_ns = row.seconds(kAt, limits::kArrivalNs),
                .think_ns = row.seconds(kThink),
                .parse_ns = row.seconds(kParse),
                .session = numbers_.session(session),
                .workload = numbers_.workload(row, kWorkload)};
    labels_.clear();
    append_label(labels_, row.name(kRequest));
    id_bytes_ = labels_.size() - 1;
    if (!session.empty()) append_label(labels_, session);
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
    const Step& step = steps_.emplace_back(NumberedStep{number, read_step(row, numbers_)}).step;

    const double cpu = static_cast<double>(step.cpu_ppm) / kWholeCorePpm;
    const auto amps = static_cast<std::size_t>(stated_amps(step));
    if (amps >= cpu_ns_by_amps_.size()) cpu_ns_by_amps_.resize(amps + 1);
    cpu_ns_by_amps_[amps] += cpu * static_cast<double>(step.each_ns);
    cpu_ns_by_amps_[1] += cpu * static_cast<double>(step.total_ns + step.hot_ns);
  }

  void store_request() {
    if (steps_.empty()) return;
    if (!std::ranges::is_sorted(steps_, {}, &NumberedStep::number))
      std::ranges::stable_sort(steps_, {}, &NumberedStep::number);
    ordered_.clear();
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      ordered_.emplace_back(steps_[i].step).joins_previous =
          i > 0 && steps_[i].number == steps_[i - 1].number;
    }
    steps_.clear();
    request_.step_count = static_cast<std::uint32_t>(ordered_.size());
    request_.label_bytes = static_cast<std::uint32_t>(labels_.size());
    sorter_.add(request_.at_ns,
                {bytes_of(request_), std::as_bytes(std::span(ordered_)), std::as_bytes(std::span(labels_))});
    ++facts_.requests;
    facts_.first_arrival_ns = std::min(facts_.first_arrival_ns, request_.at_ns);
    facts_.last_arrival_ns = std::max(facts_.last_arrival_ns, request_.at_ns);
  }

  NameNumbers numbers_;
  RecordSorter sorter_;
  TraceFacts facts_;
  // CPU on each AMP of a step, by how many AMPs it has; 0 stands for all, which only the system can say.
  std::vector<double> cpu_ns_by_amps_ = {0, 0};

  Request request_;
  std::string labels_;
  std::size_t id_bytes_ = 0;
  std::vector<NumberedStep> steps_;
  std::vector<Step> ordered_;
};

}  // namespace

Schema trace_csv_schema() { return kColumns; }
std::unique_ptr<TableTrace> make_trace_csv() { return std::make_unique<TraceCsv>(); }

}  // namespace ampflow::traces
