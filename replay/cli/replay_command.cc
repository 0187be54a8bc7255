#include "replay/cli/replay_command.h"

#include <sys/resource.h>
#include <tbb/global_control.h>

#include <chrono>
#include <optional>

#include "replay/analysis/scorecard.h"
#include "replay/cli/scenario.h"
#include "replay/engine/engine.h"
#include "replay/engine/simd_target.h"
#include "replay/report/progress_bar.h"
#include "replay/report/requests_csv.h"
#include "replay/report/sawt_csv.h"
#include "replay/report/spma_csv.h"
#include "replay/report/summary.h"
#include "traces/work/work.h"

namespace ampflow::cli {
namespace {

double peak_rss_mb() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

// 0 for a trace that has yet to be read.
Nanos known_span_ns(const traces::TraceFacts& facts, const System& system) {
  if (facts.requests == 0) return 0;
  return round_nanos(static_cast<double>(facts.last_arrival_ns - facts.first_arrival_ns) /
                     system.arrival_rate);
}

// What --out writes.
class ResultFiles {
 public:
  ResultFiles(const Options& options, const System& system, const traces::Trace& trace,
              const TraceNames& names)
      : inputs_(options.files_read()),
        folder_(options.out, inputs_),
        requests_(folder_.add("requests.csv"), names, trace.facts().origin_day),
        sawt_(folder_.add("sawt.csv"), system, trace.facts().origin_day,
              known_span_ns(trace.facts(), system)),
        spma_(folder_.add("spma.csv"), system, trace.facts().origin_day),
        summary_(folder_.add("summary.json")) {}

  void observe(std::vector<Observer*>& observers) {
    observers.insert(observers.end(), {&requests_, &sawt_, &spma_});
  }

  void commit(const std::string& summary_json) {
    requests_.finish();
    sawt_.finish();
    spma_.finish();
    summary_.write(summary_json);
    folder_.commit();
  }

 private:
  std::vector<std::string> inputs_;
  report::OutputFolder folder_;
  report::RequestsCsv requests_;
  report::SawtCsv sawt_;
  report::SpmaCsv spma_;
  report::OutputFile& summary_;
};

}  // namespace

void add_result_options(OptionList& list, Options& options) {
  list.add({"--out", "DIR", "Write summary.json and the CSV files here"}, options.out);
  add_json(list, options);
}

std::string replay_and_report(const Options& options, const OpenTrace& open_trace) {
  const auto started = std::chrono::steady_clock::now();
  const std::string simd = engine::choose_simd_target(options.host.simd);
  const numa::Topology topology = load_topology(options.host);
  const Scenario scenario(options);
  std::optional<tbb::global_control> sorting_threads;
  if (options.host.threads > 0)
    sorting_threads.emplace(tbb::global_control::max_allowed_parallelism, options.host.threads);

  report::ProgressBar bar;
  std::string_view activity = "Reading";
  const std::unique_ptr<traces::Trace> trace = open_trace([&](double done) { bar.show(activity, done); });
  activity = "Replaying";  // a binary trace is read as it is replayed, and its bytes are the measure
  const Settings settings = scenario.settle(trace.get());
  const traces::Work work(*trace, settings);
  const System system(settings, work.names(), trace->facts().origin_day);

  analysis::Scorecard scorecard(system);
  report::ReplayProgress progress(bar, trace->facts().requests);
  std::optional<ResultFiles> files;
  std::vector<Observer*> observers = {&scorecard};
  if (bar.wanted() && trace->facts().requests > 0) observers.push_back(&progress);
  if (!options.out.empty()) files.emplace(options, system, *trace, work.names()).observe(observers);

  const engine::Run run = engine::replay(system, *work.requests(files.has_value()), observers, topology,
                                         {.threads = options.host.threads});
  trace->read_to_end();

  const analysis::Score score = std::move(scorecard).finish(run.outcome);
  const std::vector<std::string> what_ifs = scenario.what_ifs();
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - started;
  const report::Summary summary{trace->facts(),
                                work.names(),
                                settings,
                                system,
                                what_ifs,
                                score,
                                {wall.count(), run.threads_used, simd, peak_rss_mb()}};
  const std::string json = report::summary_json(summary);
  if (files) files->commit(json);
  return options.json ? json : report::summary_text(summary);
}

namespace {

std::string run_replay(const Options& options) {
  return replay_and_report(options, [&](const traces::ReadProgress& progress) {
    return traces::read_trace(options.inputs, {options.encoding, options.spelling, progress});
  });
}

class ReplayCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    add_result_options(list, options_);
    add_reading_options(list, options_);
    add_system_options(list, options_.system);
    add_what_if_options(list, options_.system);
    add_host_options(list, options_.host);
  }
  Answer run() override { return {run_replay(options_)}; }

 private:
  Options options_;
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
