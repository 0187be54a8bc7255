#include "traces/log/rows/ordering.h"

#include <xxhash.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "traces/log/rows/rounded_copies.h"
#include "traces/log/rows/step_join.h"

namespace ampflow::traces {
namespace {

using Role = LoggedRequest::Role;

// Finds the rows that repeat a request, as overlapping exports and joins to the SQL table do.
class Repeats {
 public:
  explicit Repeats(const QueryRows& rows) : rows_(rows) {}

  // In order of start.
  bool is_repeat(const LogEntry& entry) {
    const Seen seen = seen_of(entry);
    if (std::exchange(start_ns_, entry.request.start_ns) != entry.request.start_ns) {
      first_ = seen;
      if (!by_figures_.empty()) {
        ids_ = {};
        by_figures_ = {};
      }
      return false;
    }
    if (by_figures_.empty()) note(first_);
    return note(seen);
  }

 private:
  struct Seen {
    std::uint64_t id;  // 0 for none
    std::uint64_t figures;
    std::uint16_t file;
    bool has_exact_id;
  };

  // An id that may have been rounded counts only together with the rest of its row.
  [[nodiscard]] Seen seen_of(const LogEntry& entry) const {
    const LoggedRequest& request = entry.request;
    const std::array<Nanos, 3> figures = {request.work.to_ns, request.work.cpu_ns,
                                          rows_.common_session(request)};
    Seen seen{0, XXH3_64bits(figures.data(), sizeof figures), request.file, request.has_exact_id};
    const std::string_view id = entry.labels.substr(0, entry.labels.find('\0'));
    if (request.has_exact_id) {
      seen.id = id_key(id);
    } else if (!id.empty() && id.find("E+") == std::string_view::npos) {
      seen.id = XXH3_64bits_withSeed(entry.labels.data(), entry.labels.size(), seen.figures);
    }
    return seen;
  }

  // Returns whether it is known. Where ids cannot tell, equal rows are one request if their files differ.
  bool note(const Seen& seen) {
    const Seen& alike = by_figures_.try_emplace(seen.figures, seen).first->second;
    if (seen.id != 0 && !ids_.insert(seen.id).second) return true;
    return alike.file != seen.file && !(alike.has_exact_id && seen.has_exact_id);
  }

  const QueryRows& rows_;
  // Of the requests that share one start.
  Nanos start_ns_ = -kNever;
  Seen first_{};
  std::unordered_set<std::uint64_t> ids_;
  std::unordered_map<std::uint64_t, Seen> by_figures_;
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
  RoundedCopies rounded(rows);
  Repeats repeats(rows);
  for_each_entry(rows.requests, [&](LogEntry& entry) {
    if (rows.days.is_stray(entry.request.start_ns)) {
      ++rows.counts.skipped[kStrayDate];
    } else if (rounded.is_copy(entry) || repeats.is_repeat(entry)) {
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
  for_each_distinct(rows, [&](const LogEntry& entry) { add_record(by_id, id_key(entry), entry); });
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
