#include "replay/cli/replay_command.h"

#include <sys/resource.h>
#include <tbb/global_control.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>

#include "core/text.h"
#include "replay/cli/scenario.h"
#include "replay/engine/simd_target.h"
#include "replay/planning/goals.h"
#include "replay/report/pages.h"
#include "replay/report/progress_bar.h"
#include "replay/report/requests_csv.h"
#include "replay/report/sawt_csv.h"
#include "replay/report/spma_csv.h"
#include "traces/work/work.h"

namespace ampflow::cli {
namespace {

double peak_rss_mb() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

bool is_read_only_once(const std::string& input) {
  std::error_code missing;
  return input == "-" || std::filesystem::is_other(input, missing);
}

// Of the arrivals that are scored; 0 for a trace that has yet to be read.
Nanos known_span_ns(const traces::TraceFacts& facts, const System& system, const analysis::Window& window) {
  if (facts.requests == 0) return 0;
  const Nanos span_ns =
      round_nanos(static_cast<double>(facts.last_arrival_ns - facts.first_arrival_ns) / system.arrival_rate);
  return std::max<Nanos>(0, std::min(facts.first_arrival_ns + span_ns, window.to_ns) -
                                std::max(facts.first_arrival_ns, window.from_ns));
}

// What --out writes.
class ResultFiles {
 public:
  ResultFiles(const Options& options, const Settings& settings, const TraceNames& names,
              const traces::TraceFacts& facts, const analysis::Window& window)
      : inputs_(options.files_read()),
        system_(settings, names, facts.origin_day),
        folder_(options.out, inputs_),
        requests_(folder_.add("requests.csv"), names, facts.origin_day),
        sawt_(folder_.add("sawt.csv"), system_, facts.origin_day, known_span_ns(facts, system_, window)),
        spma_(folder_.add("spma.csv"), system_, facts.origin_day),
        timeline_(system_, known_span_ns(facts, system_, window)),
        summary_(folder_.add("summary.json")),
        page_(folder_.add("report.html")) {}

  void observe(analysis::ReplayOptions& replay) {
    replay.observers.insert(replay.observers.end(), {&requests_, &sawt_, &spma_});
    replay.timeline = &timeline_;
  }

  void commit(const report::Summary& summary, const report::Json& json) {
    requests_.finish();
    sawt_.finish();
    spma_.finish();
    summary_.write(report::json_text(json));
    page_.write(report::report_page(summary, json, timeline_));
    folder_.commit();
  }

 private:
  std::vector<std::string> inputs_;
  System system_;
  report::OutputFolder folder_;
  report::RequestsCsv requests_;
  report::SawtCsv sawt_;
  report::SpmaCsv spma_;
  analysis::Timeline timeline_;
  report::OutputFile& summary_;
  report::OutputFile& page_;
};

Answer answer(const Options& options, const planning::Goals& goals, const report::Summary& summary,
              std::optional<ResultFiles>& files) {
  report::Json json = report::summary_json(summary);
  if (!goals.empty()) json["goals"] = goals.judge(json["result"]);
  if (files) files->commit(summary, json);
  const bool passed = goals.empty() || json["goals"]["met"].get<bool>();
  if (options.json) return {report::json_text(json), passed};

  std::string text = report::summary_text(summary);
  if (files)
    text +=
        "The report is " + printable((std::filesystem::path(options.out) / "report.html").string()) + "\n";
  return {goals.empty() ? text : text + "\n" + planning::goals_text(json["goals"]), passed};
}

}  // namespace

void add_result_options(OptionList& list, Options& options, Questions& questions) {
  list.add({"--out", "DIR", "Write report.html, summary.json and the CSV files here"}, options.out);
  add_json(list, options);
  add_window_options(list, questions.window);
  list.add({"--goal", "GOAL", "Such as \"response_s.p95<=10\"; the exit status is 1 unless all are met"},
           questions.goals);
}

Answer replay_and_report(const Options& options, const Questions& questions, const OpenTrace& open_trace) {
  const engine::Stopwatch watch;
  const std::string simd = engine::choose_simd_target(options.host.simd);
  const numa::Topology topology = load_topology(options.host);
  const Scenario scenario(options);
  const planning::Goals goals(questions.goals);
  std::optional<tbb::global_control> sorting_threads;
  if (options.host.threads > 0)
    sorting_threads.emplace(tbb::global_control::max_allowed_parallelism, options.host.threads);

  report::ProgressBar bar;
  std::string_view activity = "Reading";
  const std::unique_ptr<traces::Trace> trace = open_trace([&](double done) { bar.show(activity, done); });
  activity = "Replaying";  // a binary trace is read as it is replayed, and its bytes are the measure
  const Settings settings = scenario.settle(trace.get());
  const traces::TraceFacts& facts = trace->facts();
  const TraceNames names = traces::names_of_work(trace->names(), settings);
  if (!goals.empty()) goals.check_fields(report::blank_result(settings, names));

  analysis::ReplayOptions replay{.window = window_of(questions.window, facts),
                                 .threads = options.host.threads,
                                 .with_labels = std::ranges::any_of(options.inputs, is_read_only_once)};
  report::ReplayProgress progress(bar, facts.requests);
  if (bar.wanted() && facts.requests > 0) replay.observers.push_back(&progress);
  std::optional<ResultFiles> files;
  if (!options.out.empty()) files.emplace(options, settings, names, facts, replay.window).observe(replay);
  const bool can_read_again = !replay.with_labels || facts.requests > 0;  // text has been read and kept
  const double input_s = watch.seconds();
  const analysis::Replayed replayed = analysis::replay_and_score(*trace, settings, topology, replay);
  trace->read_to_end();
  std::optional<analysis::Replayed> doubled;
  if (facts.log && facts.log->reliance.awts == traces::AwtSource::kAssumed && can_read_again) {
    doubled = analysis::replay_and_score(
        *trace, settings, topology,
        {.window = replay.window, .threads = replay.threads, .diagnose = false, .two_awts = true});
  }

  const std::vector<std::string> what_ifs = scenario.what_ifs();
  return answer(options, goals,
                {facts,
                 settings,
                 what_ifs,
                 replayed,
                 doubled ? &*doubled : nullptr,
                 {watch.seconds(), input_s, simd, peak_rss_mb()}},
                files);
}

namespace {

class ReplayCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    add_result_options(list, options_, questions_);
    add_reading_options(list, options_);
    add_system_options(list, options_.system);
    add_what_if_options(list, options_.system);
    add_host_options(list, options_.host);
  }
  Answer run() override {
    return replay_and_report(options_, questions_, [&](const traces::ReadProgress& progress) {
      return traces::read_trace(options_.inputs, {options_.encoding, options_.spelling, progress});
    });
  }

 private:
  Options options_;
  Questions questions_;
};

const Registered kCommand({.place = 20,
                           .name = "replay",
                           .purpose = "Replay a DBQL export or a trace",
                           .examples = "  ampflow replay dbql.csv\n"
                                       "  ampflow replay dbql.csv --logged system.nodes=4 --logged "
                                       "system.cores_per_node=24 --set awt.total=120",
                           .make = make_command<ReplayCommand>});

}  // namespace
}  // namespace ampflow::cli
