#include "traces/log/stream_jobs.h"

#include <algorithm>
#include <bit>
#include <string>

#include "core/limits.h"

namespace ampflow::traces {
namespace {

constexpr Nanos kPauseMaxNs = 60 * kSecond;
// Sessions that were idle for more than the rest of their time were waiting for rows.
constexpr double kBusyShare = 0.8;

std::uint64_t divided_up(std::uint64_t count, std::uint64_t size) { return (count + size - 1) / size; }

// The number of evenly drawn keys with which the packs would wait for each other as long as they did, or 0.
// A pack shares a key with each of the others with a chance of pack^2 / keys, and then waits for half of it.
// Larger packs than go at once would also deadlock, as chance had it, which the logged ones did not.
std::uint64_t keys_that_block(const LoggedStream& stream, double span_s) {
  constexpr double kLockShareMin = 0.005;
  constexpr double kLockShareMax = 0.6;  // beyond it they stand in long lines, as behind one popular key
  const StreamJob& job = stream.job;
  const double lock_share = stream.lock_s / stream.response_s;
  if (job.pack > StreamJob::kRowsAtOnce || lock_share < kLockShareMin || lock_share > kLockShareMax) return 0;
  const double others = stream.response_s / span_s * (job.sessions - 1) / job.sessions;
  // Packs that seldom ran together were waiting for something else.
  if (others < 2 * lock_share) return 0;
  return round_nanos(others * job.pack * job.pack / 2 / lock_share);
}

}  // namespace

int pack_rows(const LoggedRequest& pack) {
  return std::min<int>(pack.rows > 0 ? pack.rows : StreamJob{}.pack, limits::kPackRows);
}

// A row is written on its primary AMP and then on its fallback AMP, and takes four messages.
Step LoggedStream::step(double waits_s, Nanos latency_ns) const {
  const std::uint64_t waves = rows / job.pack * divided_up(job.pack, StreamJob::kRowsAtOnce) +
                              divided_up(rows % job.pack, StreamJob::kRowsAtOnce);
  const double cpu_ns = cpu_s * kSecond / 2 / static_cast<double>(rows);
  if (job.keys > 0) waits_s += lock_s;
  const double write_ns =
      (response_s - waits_s) * kSecond / 2 / static_cast<double>(waves) - 2 * static_cast<double>(latency_ns);
  const double each_ns = std::max({write_ns, cpu_ns, 1.0});
  return {.each_ns = std::min(round_nanos(each_ns), limits::kDurationNs),
          .rows = rows,
          .io_mb = static_cast<float>(io_mb / 2 / static_cast<double>(rows)),
          .cpu_ppm = static_cast<std::uint32_t>(round_nanos(cpu_ns / each_ns * kWholeCorePpm)),
          .kind = StepKind::kStream};
}

std::uint32_t StreamJobs::add(const LoggedRequest& pack) {
  OpenJob& open = open_[{pack.sender, pack.workload, pack.lsn}];
  // Past the limit on jobs, pauses no longer end one.
  if (open.packs == 0 ||
      (pack.start_ns > open.to_ns + kPauseMaxNs && streams_.size() < limits::kStreams / 2)) {
    if (open.packs > 0) close(open);
    open = {.number = static_cast<std::uint32_t>(streams_.size()), .from_ns = pack.start_ns};
    streams_.push_back({.job = {.name = "tpump" + std::to_string(open.number + 1)}});
  }
  ++open.packs;
  open.to_ns = std::max(open.to_ns, pack.work.to_ns);
  open.rows_max = std::max(open.rows_max, pack_rows(pack));
  if (pack.session != kNoSession) open.sessions.insert(pack.session);
  while (!open.ends_ns.empty() && open.ends_ns.top() <= pack.start_ns) open.ends_ns.pop();
  open.ends_ns.push(pack.work.to_ns);
  open.at_once_max = std::max(open.at_once_max, open.ends_ns.size());

  LoggedStream& stream = streams_[open.number];
  constexpr std::uint64_t kTellingPacks = 4;  // for each session
  if (std::has_single_bit(open.packs) && open.packs >= kTellingPacks * open.at_once_max &&
      pack.start_ns > open.from_ns)
    open.early_at_once = {open.early_at_once[1],
                          stream.response_s / to_seconds(pack.start_ns - open.from_ns)};
  stream.rows += pack_rows(pack);
  stream.response_s += to_seconds(pack.response_ns());
  const Nanos lock_ns = std::min(pack.lock_ns, pack.work.length_ns());
  open.lock_max_ns = std::max(open.lock_max_ns, lock_ns);
  stream.lock_s += to_seconds(lock_ns);
  stream.cpu_s += to_seconds(pack.work.cpu_ns);
  stream.io_mb += pack.work.io_mb;
  stream.rows_guessed |= pack.rows == 0;
  return open.number;
}

void StreamJobs::close(const OpenJob& open) {
  constexpr double kMostlyFull = 0.75;
  LoggedStream& stream = streams_[open.number];
  StreamJob& job = stream.job;
  job.sessions =
      std::min<std::size_t>(std::max(open.sessions.size(), open.at_once_max), limits::kStreamSessions);
  const std::uint64_t mean_rows = divided_up(stream.rows, open.packs);
  job.pack = static_cast<double>(mean_rows) >= kMostlyFull * open.rows_max ? open.rows_max : mean_rows;
  const double span_s = to_seconds(open.to_ns - open.from_ns);
  // Under flow control some sessions end long before others, so the first half must show the idling too.
  const double busy_sessions = kBusyShare * job.sessions;
  if (stream.response_s < busy_sessions * span_s && open.early_at_once[0] < busy_sessions)
    job.rows_per_min = std::min(static_cast<double>(stream.rows) * 60 / span_s, limits::kStreamRowsPerMin);
  // A wait for another pack is about as long as a pack. A far longer one is for a table lock or a deadlock.
  constexpr double kFarLonger = 20;
  if (to_seconds(open.lock_max_ns) < kFarLonger * stream.response_s / static_cast<double>(open.packs))
    job.keys = keys_that_block(stream, span_s);
}

std::vector<LoggedStream> StreamJobs::finish() {
  for (const auto& [key, open] : open_) close(open);
  return std::move(streams_);
}

}  // namespace ampflow::traces
