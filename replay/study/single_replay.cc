#include "replay/study/single_replay.h"

#include <sys/resource.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "core/input_error.h"
#include "core/text.h"
#include "replay/planning/goals.h"
#include "replay/report/progress_bar.h"
#include "replay/report/result_files.h"
#include "replay/report/validation_report.h"
#include "replay/study/host.h"
#include "replay/study/scenario.h"
#include "traces/work/work.h"

namespace ampflow::study {
namespace {

double peak_rss_mb() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

// With a progress bar, and with the trace read to its end.
analysis::Replayed replay_in_sight(traces::Trace& trace, const Settings& settings, const Host& host,
                                   analysis::ReplayOptions replay, report::ProgressBar& bar) {
  report::ReplayProgress progress(bar, trace.facts().requests);
  if (bar.wanted() && trace.facts().requests > 0) replay.observers.push_back(&progress);
  analysis::Replayed replayed = analysis::replay_and_score(trace, settings, host.topology, replay);
  trace.read_to_end();
  return replayed;
}

Answer answer(const Options& options, const planning::Goals& goals, const report::Summary& summary,
              std::optional<report::ResultFiles>& files) {
  report::Json json = report::summary_json(summary);
  if (!goals.empty()) json["goals"] = goals.judge(json["result"]);
  if (files) files->commit(summary, json);
  const bool passed = goals.empty() || json["goals"]["met"].get<bool>();
  if (options.json) return {report::json_text(json), passed};

  const std::string text = report::summary_text(summary) + (files ? files->text() : "");
  return {goals.empty() ? text : text + "\n" + planning::goals_text(json["goals"]), passed};
}

report::Validation compare_with_log(traces::Trace& trace, const Options& as_logged, const Host& host,
                                    report::ProgressBar& bar) {
  Settings settings = Scenario(as_logged).settle(&trace);
  const traces::TraceFacts& facts = trace.facts();
  if (!facts.log) {
    throw InputError({.where = printable(as_logged.inputs.front()),
                      .what = "a trace has no logged times to compare with",
                      .fix = "give a DBQL export, or an .aft file that was imported from one"});
  }
  const analysis::Window window = as_logged.window(facts);
  const TraceNames names = traces::names_of_work(trace.names(), settings);
  analysis::LogComparer comparer(*facts.log, names, std::max(window.from_ns, facts.log->first_start_ns),
                                 std::min(window.to_ns, facts.log->last_start_ns));
  if (comparer.interval_s() > 0) settings.replay.interval_s = comparer.interval_s();

  const analysis::Replayed replayed =
      replay_in_sight(trace, settings, host,
                      {.threads = as_logged.host.threads, .diagnose = false, .observers = {&comparer}}, bar);
  bar.wipe();
  const analysis::LogComparison comparison = comparer.finish(replayed.score.outcome);
  return {facts, comparison, analysis::judge_trust(comparison, *facts.log)};
}

}  // namespace

Answer replay_and_report(const Options& options, const OpenTrace& open_trace) {
  const engine::Stopwatch watch;
  const Host host(options.host);
  const Scenario scenario(options);
  const planning::Goals goals(options.goals);
  std::optional<report::ResultFiles> files;
  if (!options.out.empty()) files.emplace(options.out, options.files_read());

  report::ProgressBar bar;
  std::string_view activity = "Reading";
  const std::unique_ptr<traces::Trace> trace = open_trace([&](double done) { bar.show(activity, done); });
  const Settings settings = scenario.settle(trace.get());
  const traces::TraceFacts& facts = trace->facts();
  const TraceNames names = traces::names_of_work(trace->names(), settings);
  if (!goals.empty()) goals.check_fields(report::blank_result(settings, names));

  const bool piped = !std::ranges::all_of(options.inputs, is_repeatable);
  const bool can_read_again = !piped || facts.requests > 0;  // text has been read and kept
  analysis::ReplayOptions replay{
      .window = options.window(facts), .threads = options.host.threads, .with_labels = piped};
  if (files) files->observe(*trace, can_read_again, settings, names, replay);
  const double input_s = watch.seconds();

  // A binary trace is read as it is replayed. Until its requests are counted, its bytes are the measure.
  activity = "Replaying";
  const analysis::Replayed replayed = replay_in_sight(*trace, settings, host, replay, bar);
  std::optional<analysis::Replayed> doubled;
  if (facts.log && facts.log->reliance.awts == traces::AwtSource::kAssumed && can_read_again) {
    doubled = analysis::replay_and_score(
        *trace, settings, host.topology,
        {.window = replay.window, .threads = replay.threads, .diagnose = false, .two_awts = true});
  }

  const std::vector<std::string> what_ifs = scenario.what_ifs();
  const report::HostRun run{watch.seconds(), input_s, host.simd, peak_rss_mb()};
  return answer(options, goals, {facts, settings, what_ifs, replayed, doubled ? &*doubled : nullptr, run},
                files);
}

Answer validate_log(const Options& options) {
  const Host host(options.host);
  const bool has_what_if = !Scenario(options).what_ifs().empty();
  Options as_logged = options;
  as_logged.system.set.clear();
  as_logged.system.change_file.clear();

  report::ProgressBar bar;
  std::unique_ptr<traces::Trace> trace = options.read_inputs([&](double done) { bar.show("Reading", done); });
  const report::Validation validation = compare_with_log(*trace, as_logged, host, bar);
  report::Json json = report::validation_json(validation);
  const std::string text = report::validation_text(validation);
  if (!has_what_if && options.out.empty() && options.goals.empty())
    return {options.json ? report::json_text(json) : text};

  // These options are about a replay, which is then given with the verdict on it.
  const Answer replay =
      replay_and_report(options, [&](const traces::ReadProgress&) { return std::move(trace); });
  if (!options.json) return {replay.text + "\nThe log, replayed on its own system\n\n" + text, replay.passed};
  json["replay"] = report::Json::parse(replay.text);
  return {report::json_text(json), replay.passed};
}

}  // namespace ampflow::study
