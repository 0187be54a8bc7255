#include "replay/cli/trace_output.h"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

#include "core/input_error.h"
#include "core/text.h"
#include "replay/report/trace_csv_writer.h"
#include "replay/report/wording.h"
#include "traces/aft/writer.h"

namespace ampflow::cli {
namespace {

template <class Writer>
std::uint64_t copy_requests(traces::Trace& trace, Writer writer, report::ProgressBar& bar,
                            traces::Anonymizer* anonymizer) {
  const std::uint64_t expected = trace.facts().requests;
  const std::unique_ptr<RequestSource> source = trace.requests(true);
  RequestBatch batch;
  std::uint64_t copied = 0;
  for (source->read(batch); !batch.requests.empty(); source->read(batch)) {
    if (anonymizer != nullptr) anonymizer->relabel(batch);
    writer.add(batch);
    copied += batch.requests.size();
    if (expected > 0) bar.show("Writing", static_cast<double>(copied) / static_cast<double>(expected));
  }
  trace.read_to_end();
  writer.finish();
  return copied;
}

std::string checked_path(const Options& options, bool as_csv) {
  if (!as_csv && options.out == "-" && isatty(STDOUT_FILENO) != 0) {
    throw InputError({.where = "-o -",
                      .what = "a binary trace cannot be shown on a terminal",
                      .fix = "name a file, pipe it on, or add --format csv"});
  }
  const std::filesystem::path out = std::filesystem::current_path() / options.out;
  for (std::error_code unknown; const std::string& input : options.inputs) {
    if (options.out == "-" || out.extension() == ".aft" || !equivalent(out.parent_path(), input, unknown))
      continue;
    throw InputError({.where = printable(options.out),
                      .what = "this would be read as part of the folder that it is made from",
                      .fix = "write it elsewhere, or end its name with .aft"});
  }
  report::refuse_to_replace(options.out, options.files_read(), "give -o another name");
  return options.out;
}

}  // namespace

void add_trace_output(OptionList& list, Options& options, TraceFormat& format, bool required) {
  list.add({.name = "-o,--out",
            .value = "FILE",
            .meaning = "F.aft or F.csv; - is standard output",
            .required = required},
           options.out);
  list.add_choice(
      {.name = "--format", .meaning = "The default is csv for a name that ends in .csv, or else aft"}, format,
      {{"aft", TraceFormat::kAft}, {"csv", TraceFormat::kCsv}});
}

TraceOutput::TraceOutput(const Options& options, TraceFormat format)
    : options_(options),
      as_csv_(format == TraceFormat::kByName ? lower_case(options.out).ends_with(".csv")
                                             : format == TraceFormat::kCsv),
      file_(checked_path(options, as_csv_)) {}

void TraceOutput::write(traces::Trace& trace, report::ProgressBar& bar, traces::Anonymizer* anonymizer) {
  const auto sink = [&](std::string_view bytes) { file_.write(bytes); };
  const TraceNames& names = anonymizer != nullptr ? anonymizer->names() : trace.names();
  const traces::TraceFacts& facts = anonymizer != nullptr ? anonymizer->facts() : trace.facts();
  const std::uint64_t requests =
      as_csv_ ? copy_requests(trace, report::TraceCsvWriter(file_, names, facts.origin_day), bar, anonymizer)
              : copy_requests(trace, traces::aft::Writer(sink, names, facts), bar, anonymizer);
  file_.commit();
  bar.wipe();
  std::cerr << fmt::format("Wrote {} to {}.\n", report::counted(requests, "request"),
                           options_.out == "-" ? "standard output" : printable(options_.out));
}

}  // namespace ampflow::cli
