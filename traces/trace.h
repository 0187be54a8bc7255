#pragma once
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/request.h"
#include "core/settings.h"
#include "traces/byte_stream.h"
#include "traces/log/log_facts.h"
#include "traces/text/row.h"

namespace ampflow::traces {

// Enough to spread the cost of a batch, and little enough to stay in the cache.
inline constexpr std::size_t kBatchRows = 1024;

struct TraceFacts {
  std::uint64_t requests = 0;
  std::uint64_t rows_skipped = 0;
  double cpu_s = 0;
  Nanos first_arrival_ns = kNever;
  Nanos last_arrival_ns = 0;
  std::int64_t origin_day = kDefaultOriginDay;  // time 0 is its midnight
  std::optional<LogFacts> log{};
  // What was assumed or left out, in sentences for the summary.
  std::vector<std::string> notes{};
  // The choices among those, by name. Results that differ in them cannot be compared.
  std::map<std::string, std::string> assumptions{};
};

// An input, whatever its format. Text has been read and found sound. A binary trace is read as it is
// replayed: until read_to_end() it may prove damaged, and its facts lack the requests, arrivals and CPU.
class Trace {
 public:
  virtual ~Trace() = default;

  // Takes the system as the user described it, and adds what the input says of it. A log refuses a system
  // that it cannot have come from, and a `what_if` on hardware that would have to be guessed.
  virtual void settle_system(Settings& described, bool what_if) = 0;

  // These need settle_system() first. After read_to_end(), they may be called from several threads at once.
  [[nodiscard]] virtual const TraceFacts& facts() const = 0;
  [[nodiscard]] virtual const TraceNames& names() const = 0;
  // The requests from the start, in order of arrival. Without `with_labels` they may come with none.
  [[nodiscard]] virtual std::unique_ptr<RequestSource> requests(bool with_labels) = 0;
  // If so, as for a binary trace in a pipe, requests() may be called only once.
  [[nodiscard]] virtual bool passes_once() const { return false; }
  // Call it before giving any result, even if the replay stopped early.
  virtual void read_to_end() {}
};

struct ReadOptions {
  std::string encoding;
  Spelling spelling;
  ReadProgress progress;
};

// Reads trace CSVs, or DBQL exports, or one binary trace.
std::unique_ptr<Trace> read_trace(std::span<const std::string> paths, const ReadOptions& options);

}  // namespace ampflow::traces
