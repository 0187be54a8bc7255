#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>

#include "core/request.h"
#include "replay/report/csv_writer.h"

namespace ampflow::report {

// Writes requests as a trace CSV that replays as they do.
class TraceCsvWriter {
 public:
  TraceCsvWriter(OutputFile& file, const TraceNames& names, std::int64_t origin_day);

  void add(const RequestBatch& batch);
  void finish() { csv_.flush(); }

 private:
  void add_request(const Request& request, std::span<const Step> steps, std::string_view labels);
  void choose_id(std::string_view wanted);
  void write_request(const Request& request, std::string_view session_label);
  void write_step(const Step& step, int number);
  void write_stream(const StreamJob& job);
  // These leave the cell empty for 0, which is the default.
  void billionths(std::int64_t value);
  void count(std::uint64_t value);
  void skip(int cells);

  CsvWriter csv_;
  const TraceNames& names_;
  std::string origin_date_;  // until it is written
  std::uint64_t position_ = 0;
  std::string id_;
  std::unordered_set<std::size_t> id_hashes_;
};

}  // namespace ampflow::report
