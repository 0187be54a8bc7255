#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/histogram.h"
#include "core/request.h"
#include "core/settings.h"
#include "traces/byte_stream.h"
#include "traces/text/row.h"

namespace ampflow::traces {

struct TraceFacts {
  std::uint64_t requests = 0;
  std::uint64_t rows_skipped = 0;
  double cpu_s = 0;
  Nanos first_arrival_ns = kNever;
  Nanos last_arrival_ns = 0;
  std::int64_t origin_day = kDefaultOriginDay;  // time 0 is its midnight
  std::optional<Histogram> logged_response;
  // What was assumed or left out, in sentences for the summary.
  std::vector<std::string> notes;
};

// An input that has been read and found sound, whatever its format.
class Trace {
 public:
  virtual ~Trace() = default;

  // Takes the system as the user described it, and adds what the input says of it. A log refuses a system
  // that it cannot have come from, and a `what_if` on hardware that would have to be guessed.
  virtual void settle_system(Settings& described, bool what_if) = 0;

  // These need settle_system() first.
  [[nodiscard]] virtual const TraceFacts& facts() const = 0;
  [[nodiscard]] virtual const TraceNames& names() const = 0;
  // The requests from the start, in order of arrival. Without `with_labels` they may come with none.
  [[nodiscard]] virtual std::unique_ptr<RequestSource> requests(bool with_labels) = 0;
};

struct ReadOptions {
  std::string encoding;
  Spelling spelling;
  ReadProgress progress;
};

// Reads files of one kind, trace CSVs or DBQL exports, as one trace.
std::unique_ptr<Trace> read_trace(std::span<const std::string> paths, const ReadOptions& options);

}  // namespace ampflow::traces
