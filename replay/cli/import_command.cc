#include <fmt/format.h>

#include <iostream>

#include "core/text.h"
#include "replay/cli/command.h"
#include "replay/cli/scenario.h"
#include "replay/cli/trace_output.h"

namespace ampflow::cli {
namespace {

// What a replay of the new file has to be told, since the file does not hold it.
std::string reminder(const traces::TraceFacts& facts, Settings settings, bool as_csv) {
  if (facts.log && as_csv) {
    return fmt::format(
        "A trace CSV does not hold the logged system. Replay it with\n  --logged system.nodes={} --logged "
        "system.amps_per_node={} --logged system.cores_per_node={}\nand any other --system or --logged that "
        "describes it.\n",
        settings.system.nodes, settings.system.amps_per_node, settings.system.cores_per_node);
  }
  if (facts.log) {
    for (const std::string& kept : facts.log->settings)
      settings.stated_at.erase(kept.substr(0, kept.find('=')));
  }
  if (settings.stated_at.empty()) return "";
  return fmt::format("The trace does not hold settings such as {}: give them again when you replay it.\n",
                     printable(settings.stated_at.begin()->first));
}

std::string run_import(const Options& options) {
  const Scenario scenario(options);
  TraceOutput output(options);

  report::ProgressBar bar;
  const std::unique_ptr<traces::Trace> trace = traces::read_trace(
      options.inputs, {options.encoding, options.spelling, [&](double done) { bar.show("Reading", done); }});
  const Settings settings = scenario.settle(trace.get());
  output.write(*trace, bar);

  for (const std::string& note : trace->facts().notes) std::cerr << "  - " << note << '\n';
  std::cerr << reminder(trace->facts(), settings, output.as_csv());
  return "";
}

class ImportCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    add_trace_output(list, options_, true);
    add_reading_options(list, options_);
    add_system_options(list, options_.system);
  }
  Answer run() override { return {run_import(options_)}; }

 private:
  Options options_;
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
