#include <algorithm>
#include <utility>

#include "tests/support/plain/simulator.h"

namespace ampflow::test {
namespace {

bool clash(const PlainLock& a, const PlainLock& b) {
  // By mode: none, access, read, write, exclusive.
  constexpr std::array<std::string_view, 5> kMatrix = {".....", "....x", "...xx", "..xxx", ".xxxx"};
  return a.request != b.request && (!a.row || !b.row || a.row == b.row) &&
         kMatrix[static_cast<int>(a.mode)][static_cast<int>(b.mode)] == 'x';
}

bool is_holder(const PlainLocks& locks, const PlainLock& ask) {
  return std::ranges::any_of(locks.held, [&](const PlainLock& held) {
    return held.request == ask.request && (!held.row || !ask.row || held.row == ask.row);
  });
}

// The requests that keep the waiter at `index` waiting.
std::set<int> obstacles(const PlainLocks& locks, std::size_t index) {
  const PlainLock& ask = locks.waiting[index];
  std::set<int> found;
  for (const PlainLock& held : locks.held) {
    if (clash(held, ask)) found.insert(held.request);
  }
  for (std::size_t earlier = 0; earlier < index && !is_holder(locks, ask); ++earlier) {
    const PlainLock& other = locks.waiting[earlier];
    const bool waits_for_asker =
        !other.row && std::ranges::count(locks.held, ask.request, &PlainLock::request) > 0;
    if (clash(other, ask) && !waits_for_asker) found.insert(other.request);
  }
  return found;
}

std::set<int> reached_from(int request, const std::map<int, std::set<int>>& waits) {
  std::set<int> reached;
  for (std::vector<int> to_visit = {request}; !to_visit.empty();) {
    const auto entry = waits.find(to_visit.back());
    to_visit.pop_back();
    if (entry == waits.end()) continue;
    std::ranges::copy_if(entry->second, std::back_inserter(to_visit),
                         [&](int next) { return reached.insert(next).second; });
  }
  return reached;
}

}  // namespace

void PlainSimulator::ask_for_lock(PlainTask& task) {
  const PlainMessage& message = messages_[task.message];
  const PlainRequest& request = requests_[message.request];
  const Step& step = request.steps[message.step];
  PlainLock ask{message.request, step.lock, std::nullopt, &task};
  if (step.kind == StepKind::kDml) {
    ask.mode = LockMode::kWrite;
    ask.row = step.by_key ? std::int64_t{request.routes[message.step].row_hash} : -1 - message.request;
  }
  task.state = State::kLocked;
  PlainLocks& locks = locks_[{task.amp, step.table}];
  locks.waiting.push_back(ask);
  grant_waiters(locks);
}

void PlainSimulator::grant_waiters(PlainLocks& locks) {
  for (std::size_t before = 0; std::exchange(before, locks.waiting.size()) != locks.waiting.size();) {
    for (const bool holders_only : {true, false}) {
      for (std::size_t index = 0; index < locks.waiting.size(); ++index) {
        const PlainLock ask = locks.waiting[index];
        if (!obstacles(locks, index).empty() || (holders_only && !is_holder(locks, ask))) continue;
        locks.held.push_back(ask);
        locks.waiting.erase(locks.waiting.begin() + static_cast<std::ptrdiff_t>(index--));
        begin(*ask.task);
      }
    }
  }
}

void PlainSimulator::unlock_later(int number) {
  at(now_ns_ + latency_ns_, kUnlocks, number, 0, [this, number] {
    for (auto& [place, locks] : locks_) {
      if (std::erase_if(locks.held, [&](const PlainLock& held) { return held.request == number; }) > 0)
        grant_waiters(locks);
    }
  });
}

std::map<int, std::set<int>> PlainSimulator::who_waits_for_whom() {
  std::map<int, std::set<int>> waits;
  std::map<int, std::multiset<int>> stuck_holders;  // by AMP
  for (const auto& [place, locks] : locks_) {
    for (std::size_t index = 0; index < locks.waiting.size(); ++index) {
      waits[locks.waiting[index].request].merge(obstacles(locks, index));
      stuck_holders[place.first].insert(locks.waiting[index].request);
    }
  }
  if (waits.empty()) return waits;

  const auto refused = [](const PlainMessage& message) {
    return message.last_wait_ns > 0 && message.accepted_ns == kNever;
  };
  for (const PlainMessage& message : messages_) {
    if (message.kind == Kind::kCopy && !message.aborted &&
        (refused(message) || (message.accepted_ns != kNever && message.started == 0))) {
      stuck_holders[messages_[message.first].tasks[0].amp].insert(message.request);
    }
  }
  const auto wait_at = [&](int request, int amp) {
    const std::multiset<int>& holders = stuck_holders[amp];
    if (std::ssize(holders) == amps_.awts_in_use(amp)) waits[request].insert(holders.begin(), holders.end());
  };
  for (const PlainTask& task : amps_.tasks) {
    if (task.state == State::kQueued) wait_at(messages_[task.message].request, task.amp);
  }
  for (const PlainMessage& message : messages_) {
    if (message.aborted || !refused(message)) continue;
    const PlainMessage* first = message.line != nullptr ? &messages_[message.line->front()] : &message;
    for (const PlainMessage* kept_out : {&message, first}) {
      for (const PlainTask& task : tasks_of(*kept_out)) {
        if (amps_.gate_closed(task.amp, task.type)) wait_at(message.request, task.amp);
      }
    }
  }
  return waits;
}

void PlainSimulator::check_for_deadlocks() {
  const std::map<int, std::set<int>> waits = who_waits_for_whom();
  std::map<int, std::set<int>> reached;
  for (const auto& [request, awaited] : waits) reached[request] = reached_from(request, waits);

  std::map<int, int> oldest_by_victim;
  for (const auto& [request, awaited] : waits) {
    std::vector<int> knot;
    std::ranges::copy_if(std::set(reached[request]), std::back_inserter(knot),
                         [&, one = request](int other) { return reached[other].contains(one); });
    if (knot.size() < 2) continue;
    const auto [oldest, youngest] = std::ranges::minmax(knot, {}, [&](int number) {
      return std::pair(requests_[number].result.start_ns, requests_[number].place());
    });
    oldest_by_victim[youngest] = oldest;
  }
  std::set<int> victims;
  for (const auto& [victim, oldest] : oldest_by_victim) {
    ++recording_.outcome.deadlocks;
    requests_[oldest].victims.push_back(victim);
    victims.insert(victim);
  }
  if (!victims.empty()) abort(victims);
  at(now_ns_ + (oldest_by_victim.empty() ? system_.deadlock_check_ns : 0), kChecks, 0, 0,
     [this] { check_for_deadlocks(); });
}

void PlainSimulator::abort(const std::set<int>& victims) {
  for (const int victim : victims) {
    PlainRequest& request = requests_[victim];
    ++request.attempt;
    request.next_step = request.unanswered = 0;
    for (const auto& [step, rules] : request.step_rules) group_work_ended(victim, step);
    unlock_later(victim);
  }
  for (PlainMessage& message : messages_) message.aborted |= victims.contains(message.request);
  for (auto& [place, line] : lines_) {
    const bool first_goes = !line.empty() && messages_[line.front()].aborted;
    std::erase_if(line, [&](int id) { return messages_[id].aborted; });
    if (first_goes && !line.empty()) send_again(line.front(), 0);
  }
  for (auto& [place, locks] : locks_) {
    std::erase_if(locks.waiting, [&](const PlainLock& ask) { return victims.contains(ask.request); });
  }
  amps_.tasks.remove_if([&](const PlainTask& task) {
    if (!messages_[task.message].aborted) return false;
    amps_.give_back(task);
    if (task.state != State::kQueued) count_hold(task, false);
    return true;
  });
  for (auto& [place, locks] : locks_) grant_waiters(locks);
  for (int amp = 0; amp < system_.amps; ++amp) {
    while (PlainTask* task = amps_.next_from_queue(amp)) got_awt(*task);
  }
}

}  // namespace ampflow::test
