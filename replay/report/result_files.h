#pragma once
#include <memory>
#include <string>
#include <vector>

#include "replay/report/output_folder.h"
#include "replay/report/summary.h"

namespace ampflow::report {

// What `replay --out` writes.
class ResultFiles {
 public:
  // Throws InputError now if they cannot be written, and not after a long input has been read.
  ResultFiles(const std::string& folder, std::vector<std::string> inputs);
  ResultFiles(const ResultFiles&) = delete;
  ResultFiles& operator=(const ResultFiles&) = delete;
  ~ResultFiles();

  // Joins a replay of the settled trace. `names` must outlive that replay.
  void observe(traces::Trace& trace, bool can_read_again, const Settings& settings, const TraceNames& names,
               analysis::ReplayOptions& replay);
  // `json` is for summary.json.
  void commit(const Summary& summary, const Json& json);
  // What the summary says of them.
  [[nodiscard]] std::string text() const;

 private:
  struct Writers;

  OutputFolder folder_;
  OutputFile& requests_ = folder_.add("requests.csv");
  OutputFile& sawt_ = folder_.add("sawt.csv");
  OutputFile& spma_ = folder_.add("spma.csv");
  OutputFile& page_ = folder_.add("report.html");
  OutputFile& summary_ = folder_.add("summary.json");
  std::unique_ptr<Writers> writers_;
};

}  // namespace ampflow::report
