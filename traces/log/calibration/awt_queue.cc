#include "traces/log/calibration/awt_queue.h"

#include <algorithm>
#include <array>
#include <bit>
#include <queue>
#include <tuple>

namespace ampflow::traces {
namespace {

constexpr int kPriorities = kPriorityNames.size();
// Expedited work by priority, then the rest by priority, then what flow control keeps out.
constexpr int kGateLine = 2 * kPriorities;
constexpr int kLines = kGateLine + 1;

// Something that is due for one step of a run.
struct Entry {
  double time_s;
  std::uint32_t run;
  std::uint32_t steps_left;

  // A priority queue then gives the earliest.
  bool operator<(const Entry& other) const {
    return std::tie(time_s, run) > std::tie(other.time_s, other.run);
  }
};
using Entries = std::priority_queue<Entry>;

// The queue of the AMP that stands for the system. Each step of a run asks for its AWTs, waits in a line,
// starts, and releases them. The bounds on a run's work give each wait an earliest end and a deadline.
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
    double turn_s = 0;             // its place in its line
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
      const double next_s = std::min({due_s(releases_), due_s(deadlines_), due_s(not_due_)});
      if (next_s > end_s || next_s == kForever) break;
      pass_time(next_s);
      while (due_s(releases_) <= now_s_) release();
      for (; due_s(not_due_) <= now_s_; not_due_.pop()) {
        if (is_waiting(not_due_.top())) join_line(not_due_.top().run);
      }
      serve();
      for (; due_s(deadlines_) <= now_s_; deadlines_.pop()) {
        if (is_waiting(deadlines_.top())) admit(deadlines_.top().run);
      }
    }
    if (end_s < kForever) pass_time(end_s);
  }

  // A run that can wait no longer takes an AWT that is not there, and later ones make up for it.
  void pass_time(double to_s) {
    overdraft_s_ = std::max(0.0, overdraft_s_ + (pool_.fullness(false) - 1) * (to_s - now_s_));
    overdraft_s_ = std::min(overdraft_s_, (1 - kNearlyFull) * recent_hold_s_);
    now_s_ = to_s;
  }

  void release() {
    const std::uint32_t run = releases_.top().run;
    releases_.pop();
    pool_.add(uses_[run], runs_[run].expedited, -1);
    if (states_[run].steps_left > 0) ask(run);
  }

  // The waiting that is still to come, if the run's work takes `work_s` in all.
  [[nodiscard]] double wait_left_s(std::uint32_t run, double work_s) const {
    const double time_left_s = std::max(0.0, runs_[run].to_s - now_s_);
    return std::clamp(time_left_s - (runs_[run].lock_s + work_s - states_[run].held_s), 0.0, time_left_s);
  }

  void ask(std::uint32_t run) {
    State& state = states_[run];
    const Run& given = runs_[run];
    state.asked_s = now_s_;
    state.line = static_cast<int>(given.priority) + (given.expedited ? 0 : kPriorities);
    state.least_fair_wait_s = 0;
    const double earliest_s = now_s_ + wait_left_s(run, works_s_[run].high) / state.steps_left;
    const bool due = earliest_s <= now_s_;
    if (!uses_[run].queues || (waiters_ == 0 && has_room(run) && (due || !may_leave_idle(run))))
      return start(run);
    begin_waiting(run);
    if (due) return join_line(run);
    not_due_.push({earliest_s, run, state.steps_left});
  }

  void begin_waiting(std::uint32_t run) {
    State& state = states_[run];
    state.least_fair_wait_s = least_fair_wait_s(run);
    state.turn_s = now_s_;
    // Retries make the order at a closed gate a matter of luck, which the run's own end tells best.
    if (!runs_[run].expedited && ordinary_queued_ >= system_.queue_limit) {
      state.line = kGateLine;
      state.turn_s += likely_wait_at_gate_s(run);
    }
    state.waiting = true;
    count_waiter(run, 1);
    deadlines_.push({now_s_ + wait_left_s(run, works_s_[run].low), run, state.steps_left});
  }

  // A run that waits less than this has passed those ahead of it.
  [[nodiscard]] double least_fair_wait_s(std::uint32_t run) const {
    constexpr double kSeveral = 3;
    constexpr double kFarSooner = 30;
    double ahead = 0;
    for (int line = runs_[run].expedited ? 0 : kPriorities; line <= states_[run].line; ++line)
      ahead += queued_[line];
    return ahead >= kSeveral ? ahead * recent_hold_s_ / system_.new_work_limit / kFarSooner : 0;
  }

  void join_line(std::uint32_t run) {
    const State& state = states_[run];
    lines_[state.line].push({state.turn_s, run, state.steps_left});
    lines_used_ |= 1U << state.line;
  }

  // What others have waited lately, and what its likely work leaves, each weighed by how sure it is.
  [[nodiscard]] double likely_wait_at_gate_s(std::uint32_t run) const {
    constexpr double kLuck = 0.5;
    const Estimate& work_s = works_s_[run];
    const double usual_s = recent_waits_s_[kGateLine];
    if (work_s.likely <= 0) return usual_s;
    const double steps = states_[run].steps_left;
    const double own_s = wait_left_s(run, work_s.likely) / steps;
    const double own_error_s = work_s.doubt() * work_s.likely / steps;
    const double usual_error_s = kLuck * std::max(usual_s, own_s);
    const double own_variance = own_error_s * own_error_s;
    return own_s + (usual_s - own_s) * own_variance / (own_variance + usual_error_s * usual_error_s);
  }

  void count_waiter(std::uint32_t run, int sign) {
    waiters_ += sign;
    queued_[states_[run].line] += sign * uses_[run].new_work;
    if (!runs_[run].expedited) ordinary_queued_ += sign * uses_[run].new_work;
  }

  // A run is let in if most of it fits, so that on average the AWTs are exactly full.
  [[nodiscard]] bool has_room(std::uint32_t run) const {
    const double half = std::max(uses_[run].new_work / 2, 1e-6);
    const double repayment = overdraft_s_ > 0 && !runs_[run].expedited ? overdraft_s_ / recent_hold_s_ : 0;
    return pool_.fullness(runs_[run].expedited, {half, half}) + repayment < 1;
  }
  // Another AMP may be the full one, but only a run whose time is well known can show that.
  [[nodiscard]] bool may_leave_idle(std::uint32_t run) const {
    constexpr double kSureWithin = 0.1;
    return may_idle_ && works_s_[run].doubt() < kSureWithin &&
           pool_.fullness(runs_[run].expedited) >= kNearlyFull;
  }

  // The first that still waits, if there is one and it has room.
  bool first_has_room(Entries& entries) const {
    while (!entries.empty() && !is_waiting(entries.top())) entries.pop();
    return !entries.empty() && has_room(entries.top().run);
  }

  void serve() {
    for (unsigned left = lines_used_; left != 0 && waiters_ > 0; left &= left - 1) {
      Entries& line = lines_[std::countr_zero(left)];
      while (first_has_room(line)) admit(line.top().run);
    }
    while (first_has_room(not_due_) && !may_leave_idle(not_due_.top().run)) admit(not_due_.top().run);
  }

  void admit(std::uint32_t run) {
    states_[run].waiting = false;
    count_waiter(run, -1);
    start(run);
  }

  // Of the step that starts now. Those that are left are taken as equal, and as waiting as others now do.
  [[nodiscard]] double end_of_step_s(std::uint32_t run) const {
    const int steps = states_[run].steps_left;
    const double to_s = runs_[run].to_s;
    if (steps == 1) return to_s;
    const double waits_s =
        std::clamp((steps - 1) * recent_waits_s_[states_[run].line], wait_left_s(run, works_s_[run].high),
                   wait_left_s(run, works_s_[run].low));
    return std::min(to_s, now_s_ + (to_s - now_s_ - waits_s) / steps);
  }

  void start(std::uint32_t run) {
    constexpr double kSmoothing = 0.1;
    State& state = states_[run];
    Run& given = runs_[run];
    const double wait_s = now_s_ - state.asked_s;
    given.wait_s += wait_s;
    double& recent_wait_s = recent_waits_s_[state.line];
    recent_wait_s += kSmoothing * (wait_s - recent_wait_s);

    const double end_s = end_of_step_s(run);
    --state.steps_left;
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
  double overdraft_s_ = 0;  // in units of the whole limit
  Entries releases_;
  Entries deadlines_;  // by which a run must have begun
  Entries not_due_;    // by when they can have begun at the earliest
  std::array<Entries, kLines> lines_;
  unsigned lines_used_ = 0;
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
