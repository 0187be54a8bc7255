#pragma once
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "hashmap/outages.h"
#include "hashmap/router.h"
#include "tests/support/memory_trace.h"
#include "tests/support/plain/amps.h"

namespace ampflow::test {

struct PlainRequest {
  Request given;
  std::vector<Step> steps;
  std::vector<hashmap::Route> routes;
  RequestResult result;
  std::uint32_t stream_session = 0;
  int job = -1;  // of a pack
  std::size_t next_step = 0;
  int unanswered = 0;
  int attempt = 0;  // events of an aborted attempt are void
  Nanos steps_sent_ns = 0;
  std::vector<Waits> step_waits;
  std::vector<int> victims;
  std::map<int, std::pair<Nanos, Nanos>> held_and_cpu_ns;  // by AMP
  int load_awts = 0;
  std::set<int> throttles;
  std::map<int, WorkloadRules> step_rules;  // as they were when each step was sent
  bool catches_up = false;

  [[nodiscard]] std::pair<std::uint64_t, std::uint32_t> place() const {
    return {result.position, stream_session};
  }
};

struct PlainMessage {
  enum class Kind : std::uint8_t { kPlain, kSenders, kReceivers, kPrimary, kCopy, kProxyLock };

  Kind kind = Kind::kPlain;
  int request = 0;
  int step = 0;
  int first = -1;  // the senders or the primary, for the messages that follow them
  int receivers_to_follow = 0;
  std::vector<PlainTask> addressed{};  // as on a sound system of speed 1
  std::vector<PlainTask> tasks{};      // as they were when it was taken
  Nanos first_try_ns = 0;
  Nanos last_wait_ns = 0;
  Nanos accepted_ns = kNever;
  Nanos release_ns = kNever;  // of its receivers, or of itself as a primary
  int unreleased_receivers = 0;
  Nanos receivers_accepted_ns = 0;
  std::deque<int>* line = nullptr;
  bool aborted = false;
  std::size_t started = 0;
  std::size_t released = 0;
  Nanos last_awt_ns = 0;
  Nanos last_begin_ns = 0;
};

struct PlainLock {
  int request;
  LockMode mode;
  std::optional<std::int64_t> row;  // none for the whole table
  PlainTask* task;                  // while it waits
};

// One table on one AMP.
struct PlainLocks {
  std::vector<PlainLock> held;
  std::vector<PlainLock> waiting;
};

struct PlainStream {
  std::deque<hashmap::Route> unread;
  std::vector<std::vector<hashmap::Route>> buffers;  // by session
  std::vector<bool> busy;
  std::deque<std::uint32_t> free_sessions;
  std::uint64_t packs = 0;
  Nanos rate_allows_ns = 0;
};

class PlainSimulator {
 public:
  explicit PlainSimulator(const Case& given);
  Recording run();

 private:
  using Kind = PlainMessage::Kind;
  using State = PlainTask::State;
  enum Phase : std::uint8_t { kChanges, kAtPe, kArrivals, kUnlocks, kChecks, kAtGates };

  void at(Nanos at_ns, Phase phase, int request, int step, const std::function<void()>& action);

  // requests.cc
  void arrive(int number);
  void start_request(int number);
  void dispatch(int number);
  void send_steps(int number);
  void reply(int number, int step, Nanos at_ns);
  void end_request(int number);
  void leave_session(int number);

  // utilities.cc
  [[nodiscard]] bool load_fits(int number, const std::set<int>& running, const LoadRules& rules) const;
  void try_load(int number);
  void start_load(int number);
  void start_delayed_loads();
  void load_phase_ended(int number);
  void refuse(int number, bool could_ever_fit);
  void log_on(int number);
  void feed_stream(int job);
  void send_pack(int job, std::uint32_t session);

  // management.cc
  [[nodiscard]] std::set<int> throttles_of(int number) const;
  [[nodiscard]] bool throttles_have_room(int number) const;
  void meet_throttles(int number);
  void pass_throttles(int number);
  void release_throttled();
  void group_has_work(int number, int step);
  void group_work_ended(int number, int step);

  // faults.cc
  void change_conditions();
  void hold(int number);
  void catch_up(int amp);
  [[nodiscard]] bool catch_up_to_come() const;
  [[nodiscard]] std::vector<PlainTask> tasks_of(const PlainMessage& message) const;
  void count_missed_writes(const PlainMessage& message);

  // messages.cc
  void send_step(int number, int step);
  int send(PlainMessage draft, Nanos sent_ns);
  [[nodiscard]] std::vector<int> amps_of(const PlainMessage& message, const Step& step, int named_amp) const;
  void set_demands(std::vector<PlainTask>& tasks, Step step, int hot_amp) const;
  void send_again(int id, Nanos wait_ns);
  void try_gates(int id);
  void got_awt(PlainTask& task);
  void begin(PlainTask& task);
  void finish_tasks();
  void count_hold(const PlainTask& task, bool worked);
  void task_released(PlainMessage& message);

  // locks.cc
  void ask_for_lock(PlainTask& task);
  void grant_waiters(PlainLocks& locks);
  void unlock_later(int number);
  void check_for_deadlocks();
  [[nodiscard]] std::map<int, std::set<int>> who_waits_for_whom();
  void abort(const std::set<int>& victims);

  const System system_;
  const Nanos latency_ns_;
  hashmap::Router router_;
  hashmap::Outages outages_;
  hashmap::Health health_;
  const Regime* regime_ = nullptr;
  PlainAmps amps_;
  Nanos now_ns_ = 0;
  std::multimap<std::tuple<Nanos, Phase, std::pair<std::uint64_t, std::uint32_t>, int>, std::function<void()>>
      events_;
  std::deque<PlainRequest> requests_;
  std::size_t to_arrive_ = 0;
  std::int64_t unfinished_ = 0;
  std::deque<PlainMessage> messages_;
  std::map<std::uint32_t, std::deque<int>> sessions_;
  std::map<std::uint32_t, Nanos> session_end_ns_;
  std::map<std::pair<WorkType, int>, std::deque<int>> lines_;
  std::map<std::pair<int, int>, PlainLocks> locks_;  // by AMP and table
  std::set<int> running_loads_;
  std::vector<int> delayed_loads_;
  std::map<int, PlainStream> streams_;
  std::set<int> admitted_;
  std::vector<int> throttled_;
  std::set<int> moved_tables_;
  std::map<ShareClass, std::set<std::pair<int, int>>> group_steps_;
  std::map<ShareClass, int> group_stirs_;
  std::set<ShareClass> waking_or_active_;
  std::vector<bool> active_groups_ = std::vector<bool>(256);
  bool stopped_ = false;
  std::set<int> held_;
  std::map<int, std::pair<Nanos, WideNanos>> missed_writes_;  // by AMP: demand, and that times CPU
  std::uint64_t catch_ups_begun_ = 0;
  Recording recording_;
};

}  // namespace ampflow::test
