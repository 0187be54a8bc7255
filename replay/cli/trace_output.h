#pragma once
#include "replay/cli/shared_options.h"
#include "replay/report/output_file.h"
#include "replay/report/progress_bar.h"
#include "traces/anonymizer.h"

namespace ampflow::cli {

enum class TraceFormat : std::uint8_t { kByName, kAft, kCsv };

// -o and --format.
void add_trace_output(OptionList& list, Options& options, TraceFormat& format, bool required);

// The trace that -o names. Nothing takes that name until it is whole.
class TraceOutput {
 public:
  // Throws InputError now for an output that cannot be written, and not after a long input has been read.
  TraceOutput(const Options& options, TraceFormat format);

  [[nodiscard]] bool as_csv() const { return as_csv_; }
  // Writes all of it, and says so on standard error.
  void write(traces::Trace& trace, report::ProgressBar& bar, traces::Anonymizer* anonymizer = nullptr);

 private:
  const Options& options_;
  bool as_csv_;
  report::OutputFile file_;
};

}  // namespace ampflow::cli
