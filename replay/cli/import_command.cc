#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

#include "core/input_error.h"
#include "core/text.h"
#include "replay/cli/scenario.h"
#include "replay/report/progress_bar.h"
#include "replay/report/trace_csv_writer.h"
#include "replay/report/wording.h"
#include "traces/aft/writer.h"

namespace ampflow::cli {
namespace {

bool wants_csv(const Options& options) {
  if (options.format != TraceFormat::kByName) return options.format == TraceFormat::kCsv;
  return lower_case(options.out).ends_with(".csv");
}

template <class Writer>
void copy_requests(traces::Trace& trace, Writer writer, report::ProgressBar& bar) {
  const std::uint64_t expected = trace.facts().requests;
  const std::unique_ptr<RequestSource> source = trace.requests(true);
  RequestBatch batch;
  std::uint64_t copied = 0;
  for (source->read(batch); !batch.requests.empty(); source->read(batch)) {
    writer.add(batch);
    copied += batch.requests.size();
    if (expected > 0) bar.show("Writing", static_cast<double>(copied) / static_cast<double>(expected));
  }
  trace.read_to_end();
  writer.finish();
}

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

}  // namespace

std::string run_import(const Options& options) {
  const bool as_csv = wants_csv(options);
  if (!as_csv && options.out == "-" && isatty(STDOUT_FILENO) != 0) {
    throw InputError({.where = "-o -",
                      .what = "a binary trace cannot be shown on a terminal",
                      .fix = "name a file, pipe it on, or add --format csv"});
  }
  const Scenario scenario(options);
  report::refuse_to_replace(options.out, options.files_read(), "give -o another name");
  report::OutputFile file(options.out);

  report::ProgressBar bar;
  const std::unique_ptr<traces::Trace> trace = traces::read_trace(
      options.inputs, {options.encoding, options.spelling, [&](double done) { bar.show("Reading", done); }});
  const Settings settings = scenario.settle(trace.get());
  const traces::TraceFacts& facts = trace->facts();
  if (as_csv) {
    copy_requests(*trace, report::TraceCsvWriter(file, trace->names(), facts.origin_day), bar);
  } else {
    const auto sink = [&](std::string_view bytes) { file.write(bytes); };
    copy_requests(*trace, traces::aft::Writer(sink, trace->names(), facts), bar);
  }
  file.close();
  file.publish();

  bar.wipe();
  std::cerr << fmt::format("Wrote {} to {}.\n", report::counted(facts.requests, "request"),
                           options.out == "-" ? "standard output" : printable(options.out));
  for (const std::string& note : facts.notes) std::cerr << "  - " << note << '\n';
  std::cerr << reminder(facts, settings, as_csv);
  return "";
}

}  // namespace ampflow::cli
