#pragma once
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "core/system.h"
#include "replay/engine/active_request.h"

namespace ampflow::engine {

// The requests that the throttles count, and those that they delay. Requests that meet the same throttles
// wait in one line, so that only the first of each line needs looking at.
class Throttles {
 public:
  explicit Throttles(const System& system)
      : system_(system), running_(system.management.throttles.size()), waiting_lines_(running_.size()) {}

  [[nodiscard]] bool exist() const { return !running_.empty(); }

  // Whether the request may start now. If not, start_delayed() will return it.
  bool try_start(Slot slot, ActiveRequest& request);
  void end(const ActiveRequest& request);
  void set_limits(std::span<const int> limits);

  // Starts the longest-delayed request for which the last two have made room, and returns it; or kNoSlot.
  Slot start_delayed();

 private:
  struct Delayed {
    std::uint64_t ticket;
    Slot request;
  };
  struct Line {
    std::vector<int> throttles;
    std::deque<Delayed> delayed{};
  };

  void list_throttles(const ActiveRequest& request);
  [[nodiscard]] bool has_room(const Line& line) const;
  void list_first(Slot line, bool listed);

  const System& system_;
  std::span<const int> limits_;
  std::vector<int> running_;
  // By throttle, the lines behind it in order of their first ticket.
  std::vector<std::set<std::pair<std::uint64_t, Slot>>> waiting_lines_;
  std::vector<int> eased_;  // throttles that may have room for one of those
  std::deque<Line> lines_;
  std::map<std::vector<int>, Slot> line_numbers_;
  std::vector<int> met_;
  std::uint64_t tickets_ = 0;
};

}  // namespace ampflow::engine
