#include "traces/log/dbql_log.h"

#include <fmt/format.h>

#include <numeric>

#include "core/input_error.h"
#include "traces/log/kept_settings.h"
#include "traces/log/log_notes.h"
#include "traces/log/rows/ordering.h"
#include "traces/log/settling.h"

namespace ampflow::traces {
namespace {

class DbqlLog final : public TableTrace {
 public:
  void add_file(ByteStream& text, const Header& header, const Spelling& spelling) override {
    switch (const LogTable table = log_table(header.schema)) {
      case LogTable::kRequests:
        rows_.read_requests(text, header, spelling);
        break;
      case LogTable::kSteps:
        rows_.read_steps(text, header, spelling);
        break;
      case LogTable::kUtilities:
        rows_.read_utilities(text, header, spelling);
        break;
      default:
        usage_.read(table, text, header, spelling);
    }
    last_file_ = header.file;
  }
  void add_note(std::string sentence) override { facts_.notes.push_back(std::move(sentence)); }

  void finish() override {
    rows_.finish();
    log_.streams = put_in_order(rows_, log_.log);
    if (log_.log.next_position() == 0) refuse_empty();
    names_.workloads = rows_.workloads;
    for (const LoggedStream& stream : log_.streams) names_.streams.push_back(stream.job);
    log_.system.workloads_logged = names_.workloads != std::vector<std::string>{"default"};
    if (rows_.days.span_ns() >= limits::kArrivalNs - kDay) refuse_too_long();
    survey_log();
    note_tables();
  }

  void settle_system(Settings& described, bool what_if) override {
    facts_.notes.resize(reading_notes_);
    Settling(*survey_, names_, described, facts_, log_).settle(usage_, rows_, what_if);
    facts_.assumptions = assumptions_of(*facts_.log, described);
  }

  [[nodiscard]] const TraceFacts& facts() const override { return facts_; }
  [[nodiscard]] const TraceNames& names() const override { return names_; }
  [[nodiscard]] std::unique_ptr<RequestSource> requests(bool with_labels) override {
    return make_log_source(log_, with_labels);
  }

 private:
  [[noreturn]] void refuse_empty() const {
    if (rows_.request_file.empty()) {
      throw InputError(
          {.where = last_file_,
           .what = "no request log is among the inputs, and this table only adds to one",
           .fix = "give an export of DBC.DBQLogTbl with it; `ampflow export-sql` prints the SQL"});
    }
    throw InputError({.where = rows_.request_file,
                      .what = "no requests: FirstRespTime is empty in every row",
                      .fix = "export requests that have ended"});
  }

  [[noreturn]] void refuse_too_long() const {
    throw InputError(
        {.where = rows_.request_file,
         .what = fmt::format("the requests span more than {} years", limits::kArrivalNs / limits::kYear),
         .fix = "correct or remove the rows with a wrong StartTime"});
  }

  // Results are dated on the clock of the first request, which is taken to be the system's.
  void survey_log() {
    const Timestamp first = rows_.days.first_start();
    facts_.origin_day = first.local_ns / kDay;
    const Nanos midnight_ns = facts_.origin_day * kDay;
    log_.system.origin_ns = midnight_ns - first.offset_ns;
    log_.background = Background(usage_, first.offset_ns);
    Survey& survey =
        survey_.emplace(log_.log, names_.workloads.size(), log_.system.origin_ns, log_.background);
    log_.background.finish(log_.log, survey.covered, names_.workloads);

    const CoveredTime locally_covered = survey.covered.shifted(first.offset_ns);
    survey.facts.awt_periods = usage_.awt_periods(locally_covered, midnight_ns);
    usage_.note_gaps(locally_covered, facts_.notes);
    survey.facts.reliance.io = rows_.io_source;
    facts_.requests = survey.facts.responses.count();
    facts_.cpu_s = survey.facts.cpu_s;
    facts_.first_arrival_ns = survey.facts.first_start_ns;
    facts_.last_arrival_ns = survey.facts.last_start_ns;
  }

  void note_tables() {
    RowCounts& counts = rows_.counts;
    counts.skipped[kRepeatedUsage] = usage_.repeated_rows;
    counts.skipped[kStrayDate] += usage_.count_stray_rows(rows_.days);
    facts_.rows_skipped = std::accumulate(counts.skipped.begin(), counts.skipped.end(), std::uint64_t{0});
    note_rows(counts, facts_.notes);
    if (counts.steps > 0) {
      facts_.notes.push_back(fmt::format("Requests that replay with their logged steps: {} of {}.",
                                         survey_->with_steps, facts_.requests));
    }
    if (survey_->utility_jobs > 0)
      facts_.notes.push_back(
          fmt::format("Load and export jobs, which count as requests: {}.", survey_->utility_jobs));
    if (!rows_.file_without_amps.empty()) {
      facts_.notes.emplace_back(
          "With no NumOfActiveAMPs, a request is taken to run on one AMP or on all, going by "
          "its CPU time. Export that column to be sure.");
    }
    if (rows_.lacks_lock_delays) {
      facts_.notes.emplace_back("With no LockDelay in the export, any wait for a lock counts as work.");
    }
    note_streams(log_.streams, facts_.notes);
    reading_notes_ = facts_.notes.size();
  }

  QueryRows rows_;
  UsageTables usage_;
  CalibratedLog log_;
  std::optional<Survey> survey_;
  TraceNames names_;
  TraceFacts facts_;
  std::size_t reading_notes_ = 0;
  std::string last_file_;
};

}  // namespace

std::unique_ptr<TableTrace> make_dbql_log() { return std::make_unique<DbqlLog>(); }

}  // namespace ampflow::traces
