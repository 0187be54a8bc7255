#include "traces/log/ordering.h"

#include <xxhash.h>

#include <algorithm>
#include <unordered_map>

#include "traces/log/step_join.h"

namespace ampflow::traces {
namespace {

using Role = LoggedRequest::Role;

// Finds the rows that repeat a request, as overlapping exports and joins to the SQL table do.
class Repeats {
 public:
  // In order of start.
  bool is_repeat(const LogEntry& entry) {
    const LoggedRequest& request = entry.request;
    const Seen seen{fingerprint(entry), request.file};
    if (std::exchange(start_ns_, request.start_ns) != request.start_ns) {
      first_ = seen;
      if (!others_.empty()) others_ = {};
      return false;
    }
    if (others_.empty()) others_.insert(first_);
    const auto [known, is_new] = others_.insert(seen);
    // Without an id, equal rows of one file may be different requests.
    const std::string_view id = id_of(entry);
    return !is_new &&
           (known->second != request.file || (!id.empty() && id.find("E+") == std::string_view::npos));
  }

 private:
  using Seen = std::pair<std::uint64_t, std::uint16_t>;  // and its file

  static std::string_view id_of(const LogEntry& entry) {
    return entry.labels.substr(0, entry.labels.find('\0'));
  }

  static std::uint64_t fingerprint(const LogEntry& entry) {
    if (entry.request.has_exact_id) return id_key(id_of(entry));
    static_assert(sizeof(LoggedWork) == 48, "its bytes are hashed, so it must have no padding");
    return XXH3_64bits_withSeed(entry.labels.data(), entry.labels.size(),
                                XXH3_64bits(&entry.request.work, sizeof(LoggedWork)));
  }

  Nanos start_ns_ = -kNever;
  Seen first_;  // of the requests that share this start
  std::unordered_map<std::uint64_t, std::uint16_t> others_;
};

// Finds the CALLs whose statements have rows of their own. The CALL's time covers theirs, so it is dropped.
class NestedCalls {
 public:
  // In order of start. Calls drop(position) for each such CALL, perhaps more than once.
  void add(const LoggedRequest& request, std::uint64_t position, const auto& drop) {
    if (request.session == kNoSession) return;
    if (request.session >= last_.size()) last_.resize(request.session + 1);
    const Last now{position,       request.start_ns, request.work.to_ns,
                   request.number, request.nesting,  request.role};
    Last& last = last_[request.session];
    if (last.wraps(now)) {
      drop(last.position);
    } else if (now.wraps(last)) {
      return drop(position);  // they began in the same tick
    }
    last = now;
  }

 private:
  struct Last {
    std::uint64_t position = 0;
    Nanos start_ns = kNever;
    Nanos end_ns = kNever;
    std::uint32_t number = 0;
    std::uint8_t nesting = 0;
    Role role = Role::kQuery;

    [[nodiscard]] bool wraps(const Last& inner) const {
      if (inner.start_ns < start_ns || inner.end_ns > end_ns || start_ns == kNever) return false;
      if (inner.nesting != nesting) return inner.nesting > nesting;
      const bool overlap = inner.start_ns < end_ns && inner.end_ns > start_ns;
      return overlap &&
             (role == Role::kCall || (number > 0 && number == inner.number && inner.role != Role::kCall));
    }
  };

  std::vector<Last> last_;  // by session
};

bool is_part_of_utility(const QueryRows& rows, const LoggedRequest& request) {
  if (request.lsn == 0 || request.role == Role::kUtility) return false;
  const auto [first, last] = rows.jobs_by_lsn.equal_range(request.lsn);
  return std::any_of(first, last, [&](const auto& job) {
    return request.start_ns <= job.second.to_ns && request.work.to_ns >= job.second.from_ns;
  });
}

void for_each_entry(const RecordSorter& sorter, const auto& take) {
  RecordSorter::Reader records(sorter);
  LogEntry entry;
  for (std::span<const std::byte> record = records.next(); !record.empty(); record = records.next()) {
    read_record(record, entry);
    take(entry);
  }
}

void for_each_distinct(QueryRows& rows, const auto& take) {
  Repeats repeats;
  for_each_entry(rows.requests, [&](LogEntry& entry) {
    if (repeats.is_repeat(entry)) {
      ++rows.counts.skipped[kRepeated];
    } else if (is_part_of_utility(rows, entry.request)) {
      ++rows.counts.skipped[kPartOfUtility];
    } else {
      take(entry);
    }
  });
}

void for_each_with_steps(QueryRows& rows, const auto& take) {
  RecordSorter by_id;
  for_each_distinct(rows, [&](const LogEntry& entry) {
    add_record(by_id, id_key(split_labels(entry.labels)[kQueryIdLabel]), entry);
  });
  by_id.finish();
  rows.requests = RecordSorter();
  join_steps(by_id, rows.steps, rows.requests, rows.counts);
  rows.requests.finish();
  for_each_entry(rows.requests, take);
}

}  // namespace

std::vector<LoggedStream> put_in_order(QueryRows& rows, OrderedLog& log) {
  NestedCalls calls;
  StreamJobs streams;
  const auto add = [&](LogEntry& entry) {
    entry.request.first_workload = entry.request.workload;
    const bool is_pack = entry.request.role == Role::kPack;
    if (is_pack) entry.request.number = streams.add(entry.request);
    const std::uint64_t position = log.next_position();
    log.add(entry);
    if (is_pack) return;
    calls.add(entry.request, position,
              [&](std::uint64_t call) { rows.counts.skipped[kCallWrapper] += log.drop(call) ? 1 : 0; });
  };
  if (rows.counts.steps > 0) {
    for_each_with_steps(rows, add);
  } else {
    for_each_distinct(rows, add);
  }
  rows.requests = RecordSorter();
  rows.steps = RecordSorter();
  return streams.finish();
}

}  // namespace ampflow::traces
