#pragma once
#include "core/request.h"
#include "core/results.h"
#include "replay/report/csv_writer.h"

namespace ampflow::report {

// A row for each request, with DBQL's names and units.
class RequestsCsv final : public Observer {
 public:
  RequestsCsv(OutputFile& file, const TraceNames& names, std::int64_t origin_day);

  [[nodiscard]] bool wants_detail() const override { return true; }
  void request_ended(const RequestResult& result, const RequestDetail& detail) override;
  void finish() { csv_.flush(); }

 private:
  void timestamp(Nanos at_ns);

  CsvWriter csv_;
  const TraceNames& names_;
  std::int64_t origin_day_;
  // Neighbouring rows mostly share their second, and the calendar is slow.
  Nanos stamp_second_ = -1;
  std::string stamp_;
};

}  // namespace ampflow::report
