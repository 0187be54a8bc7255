#include "replay/engine/stream_feed.h"

#include <algorithm>

#include "core/limits.h"

namespace ampflow::engine {

StreamFeed::StreamFeed(const StreamRules& stream, const Step& step, hashmap::Router& router)
    : job_(stream.job),
      table_(step.table),
      router_(router),
      keys_(stream),
      unhashed_rows_(step.rows),
      unsent_rows_(step.rows),
      sessions_(job_.sessions) {
  for (std::uint32_t session = 0; session < job_.sessions; ++session) freed_.push_back(session);
}

const hashmap::Route& StreamFeed::peek_row() {
  constexpr std::uint64_t kBatchRows = 512;
  if (next_route_ == routes_.size()) {
    hashes_.resize(std::min(kBatchRows, unhashed_rows_));
    unhashed_rows_ -= hashes_.size();
    keys_.next(hashes_);
    router_.route_rows(table_, hashes_, routes_);
    next_route_ = 0;
  }
  return routes_[next_route_];
}

std::optional<std::uint32_t> StreamFeed::fill_any_session() {
  if (freed_.empty() || !has_unread_rows()) return std::nullopt;
  const std::uint32_t session = freed_.front();
  freed_.pop_front();
  for (std::vector<hashmap::Route>& rows = sessions_[session].rows;
       rows.size() < job_.pack && has_unread_rows(); ++next_route_) {
    rows.push_back(peek_row());
  }
  return session;
}

// The reader stops at a row whose session has a full pack waiting already, as it must with bounded buffers.
std::optional<std::uint32_t> StreamFeed::fill_by_key() {
  while (true) {
    for (; !freed_.empty(); freed_.pop_front()) {
      const Session& session = sessions_[freed_.front()];
      const bool ready = session.rows.size() == job_.pack || (!session.rows.empty() && !has_unread_rows());
      if (ready && !session.busy) return freed_.front();
    }
    if (!has_unread_rows()) return std::nullopt;
    const hashmap::Route& row = peek_row();
    const std::uint32_t number = row.row_hash % job_.sessions;
    Session& session = sessions_[number];
    if (session.rows.size() == job_.pack) return std::nullopt;
    session.rows.push_back(row);
    ++next_route_;
    if (session.rows.size() == job_.pack) freed_.push_back(number);
    for (std::uint32_t other = 0; !has_unread_rows() && other < job_.sessions; ++other)
      freed_.push_back(other);
  }
}

std::optional<StreamFeed::Pack> StreamFeed::next_pack(Nanos now_ns) {
  const std::optional<std::uint32_t> number = job_.serialize ? fill_by_key() : fill_any_session();
  if (!number) return std::nullopt;
  Session& session = sessions_[*number];
  session.busy = true;
  sent_rows_.swap(session.rows);
  session.rows.clear();
  unsent_rows_ -= sent_rows_.size();
  ++unended_packs_;

  const Nanos start_ns = std::max(now_ns, rate_allows_ns_);
  if (job_.rows_per_min > 0) {
    const Nanos spacing_ns =
        round_nanos(static_cast<double>(sent_rows_.size()) * 60 * kSecond / job_.rows_per_min);
    rate_allows_ns_ = std::min(start_ns + std::min(spacing_ns, limits::kDurationNs), limits::kClockNs);
  }
  return Pack{++packs_, *number, start_ns, sent_rows_};
}

void StreamFeed::pack_ended(std::uint32_t session) {
  sessions_[session].busy = false;
  freed_.push_back(session);
  --unended_packs_;
}

}  // namespace ampflow::engine
