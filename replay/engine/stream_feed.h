#pragma once
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "core/system.h"
#include "hashmap/router.h"
#include "hashmap/stream_keys.h"

namespace ampflow::engine {

// One TPump job: it reads its rows in order, and makes packs of them for its sessions.
class StreamFeed {
 public:
  struct Pack {
    std::uint64_t number;  // from 1
    std::uint32_t session;
    Nanos start_ns;
    std::span<const hashmap::Route> rows;  // valid until the next call
  };

  StreamFeed(const StreamRules& stream, const Step& step, hashmap::Router& router);

  // The next pack for which a session is free, if there is one.
  std::optional<Pack> next_pack(Nanos now_ns);
  void pack_ended(std::uint32_t session);
  [[nodiscard]] bool done() const { return unended_packs_ == 0 && unsent_rows_ == 0; }

 private:
  struct Session {
    std::vector<hashmap::Route> rows;  // of its next pack
    bool busy = false;
  };

  [[nodiscard]] bool has_unread_rows() const { return next_route_ < routes_.size() || unhashed_rows_ > 0; }
  const hashmap::Route& peek_row();
  std::optional<std::uint32_t> fill_any_session();
  std::optional<std::uint32_t> fill_by_key();

  const StreamJob& job_;
  std::uint16_t table_;
  hashmap::Router& router_;
  hashmap::StreamKeys keys_;
  std::uint64_t unhashed_rows_;
  std::uint64_t unsent_rows_;
  std::vector<std::uint32_t> hashes_;
  std::vector<hashmap::Route> routes_;
  std::size_t next_route_ = 0;

  std::vector<Session> sessions_;
  std::deque<std::uint32_t> freed_;  // sessions to look at, in the order in which they came free
  std::vector<hashmap::Route> sent_rows_;
  std::uint64_t packs_ = 0;
  std::uint32_t unended_packs_ = 0;
  Nanos rate_allows_ns_ = 0;
};

}  // namespace ampflow::engine
