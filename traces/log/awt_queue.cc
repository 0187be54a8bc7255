#include "traces/log/awt_queue.h"

#include <algorithm>
#include <array>
#include <queue>
#include <tuple>

namespace ampflow::traces {
namespace {

constexpr int kPriorities = kPriorityNames.size();
// Expedited work by priority, then the rest by priority, then what flow control keeps out.
constexpr int kLines = 2 * kPriorities + 1;

// Something that is due for one step of a run.
struct Entry {
  double time_s;
  std::uint32_t run;
  std::uint32_t steps_left;

  bool operator<(const Entry& other) const {
    return std::tie(time_s, run) > std::tie(other.time_s, other.run);
  }
};
using Entries = std::priority_queue<Entry>;

class Queue {
 public:
  Queue(std::span<Run> runs, const AwtLoad& load, std::span<const Estimate> works_s,
        const LoggedSystem& system, bool may_idle)
      : runs_(runs),
        uses_(load.uses),
        works_s_(works_s),
        system_(system),
        may_idle_(may_idle),
        pool_(system),
        states_(runs.size()) {}

  QueueOutcome replay(const Timeline& timeline) {
    for (const std::uint32_t run : timeline.by_arrival) {
      if (!runs_[run].met_queue) continue;
      run_until(runs_[run].from_s);
      runs_[run].wait_s = 0;
      if (runs_[run].workload >= outcome_.workloads.size())
        outcome_.workloads.resize(runs_[run].workload + 1);
      states_[run].steps_left = uses_[run].queues ? runs_[run].steps : 1;
      ask(run);
      serve();
    }
    run_until(kForever);
    return std::move(outcome_);
  }

 private:
  struct State {
    double asked_s = 0;
    double earliest_s = 0;
    double least_fair_wait_s = 0;  // 0 if the queue was too short to say
    double held_s = 0;
    std::uint8_t steps_left = 0;
    std::uint8_t line = 0;
    bool waiting = false;
  };

  [[nodiscard]] bool is_waiting(const Entry& entry) const {
    return states_[entry.run].waiting && states_[entry.run].steps_left == entry.steps_left;
  }
  static double due_s(const Entries& entries) { return entries.empty() ? kForever : entries.top().time_s; }

  void run_until(double end_s) {
    while (true) {
      const double next_s = std::min({due_s(releases_), due_s(deadlines_), wake_s_});
      if (next_s > end_s || next_s == kForever) break;
      now_s_ = next_s;
      while (due_s(releases_) <= now_s_) release();
      serve();
      for (; due_s(deadlines_) <= now_s_; deadlines_.pop()) {
        if (is_waiting(deadlines_.top())) admit(deadlines_.top().run);
      }
    }
    now_s_ = end_s;
  }

  void release() {
    const std::uint32_t run = releases_.top().run;
    releases_.pop();
    pool_.add(uses_[run], runs_[run].expedited, -1);
    if (states_[run].steps_left > 0) ask(run);
  }

  // The waiting that is still to come, if the run's work takes `work_s` in all.
  [[nodiscard]] double wait_left_s(std::uint32_t run, double work_s) const {
    const double time_left_s = runs_[run].to_s - now_s_;
    return std::clamp(time_left_s - (runs_[run].lock_s + work_s - states_[run].held_s), 0.0, time_left_s);
  }

  void ask(std::uint32_t run) {
    constexpr double kSeveral = 3;
    constexpr double kFarSooner = 30;
    State& state = states_[run];
    const Run& given = runs_[run];
    const Estimate& work_s = works_s_[run];
    state.asked_s = now_s_;
    state.earliest_s = now_s_ + wait_left_s(run, work_s.high) / state.steps_left;
    state.line = static_cast<int>(given.priority) + (given.expedited ? 0 : kPriorities);
    state.least_fair_wait_s = 0;
    if (!uses_[run].queues || (waiters_ == 0 && has_room(run) && is_welcome(run))) return start(run);

    double ahead = 0;
    for (int line = given.expedited ? 0 : kPriorities; line <= state.line; ++line) ahead += queued_[line];
    if (ahead >= kSeveral)
      state.least_fair_wait_s = ahead * recent_hold_s_ / system_.new_work_limit / kFarSooner;
    double turn_s = state.earliest_s;
    // Retries make the order at a closed gate a matter of luck, which the run's own end tells best.
    if (!given.expedited && ordinary_queued_ >= system_.queue_limit) {
      state.line = kLines - 1;
      if (work_s.likely > 0) turn_s = now_s_ + wait_left_s(run, work_s.likely) / state.steps_left;
    }
    state.waiting = true;
    count_waiter(run, 1);
    lines_[state.line].push({turn_s, run, state.steps_left});
    deadlines_.push({now_s_ + wait_left_s(run, work_s.low), run, state.steps_left});
  }

  void count_waiter(std::uint32_t run, int sign) {
    waiters_ += sign;
    queued_[states_[run].line] += sign * uses_[run].new_work;
    if (!runs_[run].expedited) ordinary_queued_ += sign * uses_[run].new_work;
  }

  // A run is let in if most of it fits, so that on average the AWTs are exactly full.
  [[nodiscard]] bool has_room(std::uint32_t run) const {
    const double half = std::max(uses_[run].new_work / 2, 1e-6);
    return pool_.fullness(runs_[run].expedited, {half, half}) < 1;
  }
  [[nodiscard]] bool is_welcome(std::uint32_t run) const {
    return states_[run].earliest_s <= now_s_ || !may_idle_ ||
           pool_.fullness(runs_[run].expedited) < kNearlyFull;
  }

  void serve() {
    while (waiters_ > 0) {
      const std::uint32_t* next = next_in_turn();
      if (next == nullptr) return;
      admit(*next);
    }
    wake_s_ = kForever;
  }

  // The first that is due by priority; or else, if an AWT would stand idle, the one that is due soonest.
  const std::uint32_t* next_in_turn() {
    const std::uint32_t* soonest = nullptr;
    wake_s_ = kForever;
    for (Entries& line : lines_) {
      while (!line.empty() && !is_waiting(line.top())) line.pop();
      if (line.empty() || !has_room(line.top().run)) continue;
      const double earliest_s = states_[line.top().run].earliest_s;
      if (earliest_s <= now_s_) return &line.top().run;
      if (earliest_s >= wake_s_) continue;
      wake_s_ = earliest_s;
      soonest = &line.top().run;
    }
    return soonest != nullptr && is_welcome(*soonest) ? soonest : nullptr;
  }

  void admit(std::uint32_t run) {
    states_[run].waiting = false;
    count_waiter(run, -1);
    start(run);
  }

  void start(std::uint32_t run) {
    constexpr double kSmoothing = 0.1;
    State& state = states_[run];
    Run& given = runs_[run];
    const double wait_s = now_s_ - state.asked_s;
    given.wait_s += wait_s;
    double& recent_wait_s = recent_waits_s_[state.line];
    recent_wait_s += kSmoothing * (wait_s - recent_wait_s);

    // The steps that are left are taken as equal, and as waiting as others now do.
    const int steps = state.steps_left--;
    const double waits_s = std::clamp((steps - 1) * recent_wait_s, wait_left_s(run, works_s_[run].high),
                                      wait_left_s(run, works_s_[run].low));
    const double end_s =
        steps == 1 ? given.to_s : std::min(given.to_s, now_s_ + (given.to_s - now_s_ - waits_s) / steps);
    const double hold_s = end_s - now_s_;
    state.held_s += hold_s;
    pool_.add(uses_[run], given.expedited);
    releases_.push({end_s, run, state.steps_left});

    const double weight = uses_[run].new_work;
    recent_hold_s_ += kSmoothing * std::min(weight, 1.0) * (hold_s - recent_hold_s_);
    outcome_.waited_s +=
        wait_s * std::max(weight / system_.new_work_limit, uses_[run].all / system_.pool_awts);
    outcome_.workloads[given.workload].add({.met = state.least_fair_wait_s > 0 ? 1.0 : 0.0,
                                            .passed = wait_s < state.least_fair_wait_s ? 1.0 : 0.0,
                                            .held_s = weight * hold_s});
  }

  std::span<Run> runs_;
  std::span<const AwtUse> uses_;
  std::span<const Estimate> works_s_;
  const LoggedSystem& system_;
  bool may_idle_;
  AwtPool pool_;
  std::vector<State> states_;

  double now_s_ = 0;
  double wake_s_ = kForever;  // when a run that has room becomes due
  Entries releases_;
  Entries deadlines_;  // by which a run must have begun
  std::array<Entries, kLines> lines_;
  std::array<double, kLines> queued_{};
  std::array<double, kLines> recent_waits_s_{};
  double ordinary_queued_ = 0;
  int waiters_ = 0;
  double recent_hold_s_ = 0;
  QueueOutcome outcome_;
};

}  // namespace

QueueOutcome find_awt_waits(std::span<Run> runs, const Timeline& timeline, const AwtLoad& load,
                            std::span<const Estimate> works_s, const LoggedSystem& system, bool may_idle) {
  return Queue(runs, load, works_s, system, may_idle).replay(timeline);
}

}  // namespace ampflow::traces
