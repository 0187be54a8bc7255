#pragma once
#include <map>
#include <string>
#include <vector>

#include "traces/log/log_facts.h"
#include "traces/log/records.h"
#include "traces/log/rows/row_counts.h"
#include "traces/log/rows/shifted_copies.h"
#include "traces/log/rows/stray_dates.h"
#include "traces/name_numbers.h"
#include "traces/record_sorter.h"
#include "traces/text/table_reader.h"

namespace ampflow::traces {

// Reads the rows of the request, step and utility logs, and sorts them on disk.
class QueryRows {
 public:
  void read_requests(ByteStream& text, const Header& header, const Spelling& spelling);
  void read_steps(ByteStream& text, const Header& header, const Spelling& spelling);
  void read_utilities(ByteStream& text, const Header& header, const Spelling& spelling);
  void finish();
  // By which rows of different files are compared.
  [[nodiscard]] std::uint32_t common_session(const LoggedRequest& request) const {
    return lacks_sessions ? kNoSession : request.session;
  }

  RecordSorter requests;  // by start, as add_record() writes them; utility jobs too
  RecordSorter steps;     // LoggedWork, by the hash of QueryID
  std::vector<std::string> workloads;
  // A utility job's sessions may be in the request log too.
  std::multimap<std::uint32_t, TimeSpan> jobs_by_lsn;
  RowCounts counts;
  LoggedDays days;
  // By file, the power of ten of which its times are multiples, up to a second; 0 for a utility log.
  std::vector<Nanos> grains_ns;
  std::string request_file;        // the last; empty if there was none
  std::string file_without_amps;   // one that lacks NumOfActiveAMPs
  std::string file_without_waits;  // one that lacks both DelayTime and FirstStepTime
  bool lacks_delays = false;       // some file has no DelayTime
  bool lacks_lock_delays = false;
  bool lacks_sessions = false;
  IoSource io_source = IoSource::kNone;

 private:
  struct Job {
    LogEntry entry;
    std::string labels;
    std::string workload_id;
  };

  [[nodiscard]] std::uint16_t file() const { return static_cast<std::uint16_t>(grains_ns.size() - 1); }
  void add_request(const Row& row, const Header& header);
  void add_step(const Row& row);
  void add_utility(const Row& row);
  std::uint16_t workload_of(const Row& row, const Header& header);
  Nanos first_step_of(const Row& row, TimeSpan request);
  void refuse_shifted_copy(const Row& row, std::string_view id, const LoggedRequest& request);
  void add_jobs();

  std::vector<std::string> file_names_;
  ShiftedCopies shifted_;
  NameNumbers numbers_;
  std::map<std::string, std::uint16_t> workloads_by_id_;
  std::vector<bool> has_id_;  // by workload
  std::vector<Job> jobs_;
  std::string labels_;
};

// A request with its steps and labels, as one record of a sorter.
void add_record(RecordSorter& sorter, std::uint64_t key, const LogEntry& entry);
void read_record(std::span<const std::byte> record, LogEntry& entry);
// The keys by which they are sorted.
inline std::uint64_t start_key(const LoggedRequest& request) { return request.start_ns + kDay; }
std::uint64_t id_key(std::string_view query_id);
inline std::uint64_t id_key(const LogEntry& entry) {
  return id_key(split_labels(entry.labels)[kQueryIdLabel]);
}

}  // namespace ampflow::traces
