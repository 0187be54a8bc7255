#include "traces/log/rows/rounded_copies.h"

#include <algorithm>

namespace ampflow::traces {
namespace {

// Some tools cut digits off, and others round.
bool rounds_to(Nanos fine_ns, Nanos coarse_ns, Nanos grain_ns) {
  return fine_ns >= coarse_ns - grain_ns / 2 && fine_ns < coarse_ns + grain_ns;
}

}  // namespace

RoundedCopies::RoundedCopies(const QueryRows& rows) : rows_(rows), ahead_(rows.requests) {
  for (const Nanos grain_ns : rows_.grains_ns) {
    if (grain_ns > 0) finest_ns_ = std::min(finest_ns_, grain_ns);
  }
}

RoundedCopies::Original RoundedCopies::figures_of(const LogEntry& entry) const {
  const LoggedRequest& request = entry.request;
  return {.session = rows_.common_session(request),
          .cpu_ns = request.work.cpu_ns,
          .start_ns = request.start_ns,
          .end_ns = request.work.to_ns,
          .grain_ns = rows_.grains_ns[request.file],
          .exact_id = request.has_exact_id ? id_key(entry) : 0};
}

void RoundedCopies::move_to(Nanos at_ns) {
  for (; !by_start_.empty() && by_start_.front()->start_ns < at_ns - kSecond; by_start_.pop_front())
    near_.erase(by_start_.front());
  while (by_start_.empty() || by_start_.back()->start_ns < at_ns + kSecond) {
    const std::span<const std::byte> record = ahead_.next();
    if (record.empty()) return;
    read_record(record, next_);
    if (next_.request.start_ns >= at_ns - kSecond && rows_.grains_ns[next_.request.file] > 0)
      by_start_.push_back(near_.insert(figures_of(next_)));
  }
}

bool RoundedCopies::is_copy(const LogEntry& entry) {
  if (rows_.grains_ns[entry.request.file] <= finest_ns_) return false;
  const Original copy = figures_of(entry);
  move_to(copy.start_ns);
  const auto from = [&](Nanos start_ns) { return near_.lower_bound({copy.session, copy.cpu_ns, start_ns}); };
  return std::any_of(from(copy.start_ns - copy.grain_ns / 2), from(copy.start_ns + copy.grain_ns),
                     [&](const Original& other) {
                       const bool ids_differ =
                           copy.exact_id != 0 && other.exact_id != 0 && copy.exact_id != other.exact_id;
                       return other.grain_ns < copy.grain_ns && !ids_differ &&
                              rounds_to(other.end_ns, copy.end_ns, copy.grain_ns);
                     });
}

}  // namespace ampflow::traces
