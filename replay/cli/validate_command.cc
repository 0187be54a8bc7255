#include <nlohmann/json.hpp>

#include "core/input_error.h"
#include "core/text.h"
#include "replay/cli/replay_command.h"
#include "replay/cli/scenario.h"
#include "replay/engine/simd_target.h"
#include "replay/report/progress_bar.h"
#include "replay/report/validation_report.h"
#include "traces/work/work.h"

namespace ampflow::cli {
namespace {

class ValidateCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    add_result_options(list, options_, questions_);
    add_reading_options(list, options_);
    add_system_options(list, options_.system);
    add_what_if_options(list, options_.system);
    add_host_options(list, options_.host);
  }

  Answer run() override {
    engine::choose_simd_target(options_.host.simd);
    const bool has_what_if = !Scenario(options_).what_ifs().empty();
    std::unique_ptr<traces::Trace> trace = read_log();
    const report::Validation validation = validate(*trace);
    report::Json json = report::validation_json(validation);
    const std::string text = report::validation_text(validation);
    if (!has_what_if && options_.out.empty() && questions_.goals.empty())
      return {options_.json ? report::json_text(json) : text};

    // These options are about a replay, which is then given with the verdict on it.
    const Answer replay = replay_and_report(options_, questions_,
                                            [&](const traces::ReadProgress&) { return std::move(trace); });
    if (!options_.json)
      return {replay.text + "\nThe log, replayed on its own system\n\n" + text, replay.passed};
    json["replay"] = report::Json::parse(replay.text);
    return {report::json_text(json), replay.passed};
  }

 private:
  std::unique_ptr<traces::Trace> read_log() {
    return traces::read_trace(options_.inputs, {options_.encoding, options_.spelling,
                                                [this](double done) { bar_.show("Reading", done); }});
  }

  report::Validation validate(traces::Trace& trace) {
    Options as_logged = options_;
    as_logged.system.set.clear();
    as_logged.system.change_file.clear();
    Settings settings = Scenario(as_logged).settle(&trace);
    const traces::TraceFacts& facts = trace.facts();
    if (!facts.log) {
      throw InputError({.where = printable(options_.inputs.front()),
                        .what = "a trace has no logged times to compare with",
                        .fix = "give a DBQL export, or an .aft file that was imported from one"});
    }
    const analysis::Window window = window_of(questions_.window, facts);
    const TraceNames names = traces::names_of_work(trace.names(), settings);
    analysis::LogComparer comparer(*facts.log, names, std::max(window.from_ns, facts.log->first_start_ns),
                                   std::min(window.to_ns, facts.log->last_start_ns));
    if (comparer.interval_s() > 0) settings.replay.interval_s = comparer.interval_s();

    analysis::ReplayOptions replay{
        .threads = options_.host.threads, .diagnose = false, .observers = {&comparer}};
    report::ReplayProgress progress(bar_, facts.requests);
    if (bar_.wanted() && facts.requests > 0) replay.observers.push_back(&progress);
    const Outcome outcome =
        analysis::replay_and_score(trace, settings, load_topology(options_.host), replay).score.outcome;
    trace.read_to_end();
    bar_.wipe();
    const analysis::LogComparison comparison = comparer.finish(outcome);
    return {facts, comparison, analysis::judge_trust(comparison, *facts.log)};
  }

  Options options_;
  Questions questions_;
  report::ProgressBar bar_;
};

const Registered kCommand(
    {.place = 25,
     .name = "validate",
     .purpose = "Put a log beside its replay, and say whether to trust what-ifs from it",
     .examples = "  ampflow validate exports\n"
                 "  ampflow validate dbql.csv sawt.csv --system site.toml",
     .make = make_command<ValidateCommand>});

}  // namespace
}  // namespace ampflow::cli
