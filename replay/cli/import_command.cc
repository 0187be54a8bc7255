#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>

#include "core/text.h"
#include "replay/cli/shared_options.h"
#include "replay/cli/trace_output.h"
#include "replay/report/wording.h"
#include "replay/study/scenario.h"

namespace ampflow::cli {
namespace {

// A trace CSV holds no settings, not even those that were inferred from its log.
std::string csv_reminder(const traces::LogFacts& log, const Settings& settings) {
  std::vector<std::string> assignments = {
      fmt::format("system.nodes={}", settings.system.nodes),
      fmt::format("system.amps_per_node={}", settings.system.amps_per_node),
      fmt::format("system.cores_per_node={}", settings.system.cores_per_node)};
  for (const std::string& kept : log.settings) {
    if (std::ranges::count(assignments, traces::key_of(kept), traces::key_of) == 0)
      assignments.push_back(report::shell_word(kept));
  }
  return fmt::format(
      "A trace CSV does not hold the logged system. Replay it with\n  --logged {}\n"
      "and any other --system or --logged that describes it.\n",
      fmt::join(assignments, " --logged "));
}

std::string binary_reminder(const traces::TraceFacts& facts, Settings settings) {
  if (facts.log) {
    for (const std::string& kept : facts.log->settings)
      settings.stated_at.erase(traces::KeyParts(traces::key_of(kept)).plain());
  }
  if (settings.stated_at.empty()) return "";
  return fmt::format("The trace does not hold settings such as {}: give them again when you replay it.\n",
                     printable(settings.stated_at.begin()->first));
}

std::string renamings(const TraceNames& old_names, const TraceNames& new_names) {
  std::vector<std::vector<std::string>> rows;
  const auto add = [&](const char* kind, const std::string& from, const std::string& to) {
    if (from != to) rows.push_back({kind, printable(from), to});
  };
  for (std::size_t number = 0; number < old_names.workloads.size(); ++number)
    add("workload", old_names.workloads[number], new_names.workloads[number]);
  for (std::size_t number = 0; number < old_names.tables.size(); ++number)
    add("table", old_names.tables[number], new_names.tables[number]);
  bool draws_anew = false;
  for (std::size_t number = 0; number < old_names.streams.size(); ++number) {
    add("stream", old_names.streams[number].name, new_names.streams[number].name);
    draws_anew = draws_anew || old_names.streams[number].name != new_names.streams[number].name;
  }
  if (rows.empty()) return "";
  return "Settings and goals need these new names. The trace does not hold the old ones:\n" +
         report::table(rows, 3) +
         (draws_anew ? "A renamed stream draws other keys, so its figures will differ by chance.\n" : "");
}

void run_import(const Options& options, TraceFormat format, bool anonymize) {
  const study::Scenario scenario(options);
  report::refuse_to_replace(options.out, scenario.files_named_by_system(), "give -o another name");
  TraceOutput output(options, format);

  report::ProgressBar bar;
  const std::unique_ptr<traces::Trace> trace =
      options.read_inputs([&](double done) { bar.show("Reading", done); });
  const Settings settings = scenario.settle(trace.get());
  const auto anonymizer = anonymize ? std::make_unique<traces::Anonymizer>(*trace, settings) : nullptr;
  output.write(*trace, bar, anonymizer.get());

  const traces::TraceFacts& facts = trace->facts();
  std::cerr << report::bulleted(facts.notes);
  std::cerr << (facts.log && output.as_csv()
                    ? csv_reminder(*(anonymizer ? anonymizer->facts() : facts).log, settings)
                    : binary_reminder(facts, settings));
  if (anonymizer) std::cerr << renamings(trace->names(), anonymizer->names());
}

class ImportCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    add_trace_output(list, options_, format_, true);
    list.add({.name = "--anonymize", .meaning = "Replace every name, so that the trace can be shared"},
             anonymize_);
    add_reading_options(list, options_);
    add_system_options(list, options_);
  }
  Answer run() override {
    run_import(options_, format_, anonymize_);
    return {};
  }

 private:
  Options options_;
  TraceFormat format_ = TraceFormat::kByName;
  bool anonymize_ = false;
};

const Registered kCommand(
    {.place = 90,
     .name = "import",
     .purpose = "Convert once to a binary trace, or back to a trace CSV",
     .examples =
         "  ampflow import dbql.csv.gz --logged system.nodes=4 --logged system.cores_per_node=24 -o day.aft\n"
         "  ampflow import day.aft -o day.csv",
     .make = make_command<ImportCommand>});

}  // namespace
}  // namespace ampflow::cli
