#pragma once
#include <array>
#include <string>
#include <vector>

#include "core/request.h"
#include "traces/aft/column_writer.h"
#include "traces/aft/frames.h"
#include "traces/cpu_tally.h"
#include "traces/trace.h"

namespace ampflow::traces::aft {

// Writes a binary trace as its requests come, holding one block. No reader accepts it before finish().
class Writer {
 public:
  // Of `facts` it keeps what the requests cannot tell: the origin, the notes, and what a log said.
  // `names` must outlive it.
  Writer(ByteSink sink, const TraceNames& names, const TraceFacts& facts = {});

  // In order of arrival, in batches of any size. Labels are optional.
  void add(const RequestBatch& batch);
  void finish();

 private:
  void add_request(const Request& request);
  std::uint32_t stored_session(std::uint32_t session);
  void add_labels(std::string_view labels);
  void write_block();
  void write_labels();

  const TraceNames& names_;
  FrameWriter frames_;
  ColumnWriter columns_;
  Totals totals_;
  CpuTally cpu_;
  // Sessions are numbered as they first arrive, so that a reader can check each number as it comes.
  std::vector<std::uint32_t> stored_sessions_;
  std::uint32_t sessions_ = 0;

  std::vector<StoredRequest> requests_;
  std::vector<Step> steps_;
  std::array<std::string, kLabels> labels_;
  std::size_t labelled_requests_ = 0;
  std::size_t label_bytes_ = 0;
  std::vector<std::uint64_t> id_numbers_;
};

}  // namespace ampflow::traces::aft
