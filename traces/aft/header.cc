#include "traces/aft/header.h"

#include <cctype>

namespace ampflow::traces::aft {
namespace {

constexpr std::size_t kSentencesMax = 1'000'000;

void read_names(ColumnReader& columns, TraceNames& names) {
  names.workloads = columns.read_texts(kWorkloadsColumn, limits::kWorkloads);
  columns.require(!names.workloads.empty(), kWorkloadsColumn);
  for (std::string& table : columns.read_texts(kTablesColumn, limits::kTables - 1))
    names.tables.push_back(std::move(table));
  for (std::string& stream : columns.read_texts(kStreamNamesColumn, limits::kStreams))
    names.streams.push_back({std::move(stream)});
  visit_stream(columns.members_of<StreamJob>(names.streams));
}

void read_log(ColumnReader& columns, const TraceNames& names, TraceFacts& facts) {
  LogFacts& log = facts.log.emplace();
  log.settings = columns.read_texts(kLogSettingsColumn, kSentencesMax);
  log.own_notes = facts.notes.size();
  visit_log(columns.members_of_one(log));
  visit_evidence(columns.members_of_one(log.evidence));
  visit_reliance(columns.members_of_one(log.reliance));
  LogSize size;
  visit_log_size(names, columns.members_of_one(size));
  log.workloads.resize(size.workloads);
  log.awt_periods.resize(size.periods);
  visit_logged_workload(columns.members_of<LoggedWorkload>(log.workloads));
  visit_awt_period(columns.members_of<LoggedAwtPeriod>(log.awt_periods));

  LoggedResponses& responses = log.responses;
  visit_responses(columns.members_of_one(responses));
  responses.percentiles_s = columns.read_doubles(kLogPercentilesColumn, LoggedResponses::kPercentiles);
  columns.require(responses.percentiles_s.size() == LoggedResponses::kPercentiles, kLogPercentilesColumn);
}

}  // namespace

void add_header(const TraceNames& names, const TraceFacts& facts, ColumnWriter& columns) {
  columns.add_texts(kWorkloadsColumn, names.workloads);
  columns.add_texts(kTablesColumn, std::span(names.tables).subspan(1));
  std::string stream_names;
  for (const StreamJob& stream : names.streams) append_label(stream_names, stream.name);
  columns.add_text(kStreamNamesColumn, stream_names);
  visit_stream(columns.members_of<StreamJob>(names.streams));

  visit_facts(columns.members_of_one(facts));
  columns.add_texts(kNotesColumn,
                    std::span(facts.notes).first(facts.log ? facts.log->own_notes : facts.notes.size()));
  if (!facts.log) return;
  columns.add_texts(kLogSettingsColumn, facts.log->settings);
  visit_log(columns.members_of_one(*facts.log));
  visit_evidence(columns.members_of_one(facts.log->evidence));
  visit_reliance(columns.members_of_one(facts.log->reliance));
  const LogSize size{facts.log->workloads.size(), facts.log->awt_periods.size()};
  visit_log_size(names, columns.members_of_one(size));
  visit_logged_workload(columns.members_of<LoggedWorkload>(facts.log->workloads));
  visit_awt_period(columns.members_of<LoggedAwtPeriod>(facts.log->awt_periods));
  visit_responses(columns.members_of_one(facts.log->responses));
  columns.add_doubles(kLogPercentilesColumn, facts.log->responses.percentiles_s);
}

void read_header(ColumnReader& columns, TraceNames& names, TraceFacts& facts) {
  read_names(columns, names);
  visit_facts(columns.members_of_one(facts));
  facts.notes = columns.read_texts(kNotesColumn, kSentencesMax);
  const auto steers_terminal = [](unsigned char c) { return std::iscntrl(c) != 0; };
  for (const std::string& note : facts.notes)
    columns.require(std::ranges::none_of(note, steers_terminal), kNotesColumn);
  if (columns.has(kLogSettingsColumn)) read_log(columns, names, facts);
}

}  // namespace ampflow::traces::aft
