#include "tests/support/plain_simulator.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "hashmap/router.h"
#include "tests/support/plain_amps.h"

namespace ampflow::test {
namespace {

using State = PlainTask::State;

struct PlainRequest {
  const TestRequest* given = nullptr;
  std::vector<hashmap::Route> routes;
  RequestResult result;
  std::size_t next_step = 0;
  int unanswered = 0;
  std::vector<Waits> step_waits;
  std::map<int, std::pair<Nanos, Nanos>> held_and_cpu_ns;  // by AMP
};

struct PlainMessage {
  enum class Kind : std::uint8_t { kPlain, kSenders, kReceivers, kPrimary, kCopy };

  Kind kind = Kind::kPlain;
  int request = 0;
  int step = 0;
  int partner = -1;  // the other message of its step
  std::vector<PlainTask> tasks{};
  Nanos first_try_ns = 0;
  Nanos last_wait_ns = 0;
  Nanos accepted_ns = 0;
  Nanos release_ns = kNever;
  bool in_line = false;
  std::size_t started = 0;
  std::size_t released = 0;
  Nanos last_start_ns = 0;
};
using Kind = PlainMessage::Kind;

class PlainSimulator {
 public:
  explicit PlainSimulator(const Case& given)
      : system_(given.settings, given.names), latency_ns_(system_.latency_ns), amps_(system_) {
    hashmap::Router router(system_);
    const Nanos first_ns = given.requests.front().request.at_ns;
    for (const TestRequest& one : given.requests) {
      const int number = static_cast<int>(requests_.size());
      PlainRequest& request = requests_.emplace_back();
      request.given = &one;
      router.route(one.steps, request.routes);
      request.step_waits.resize(one.steps.size());
      request.result.position = number;
      request.result.workload = one.request.workload;
      request.result.delay_ns = one.request.delay_ns;
      request.result.arrival_ns =
          first_ns + round_nanos(static_cast<double>(one.request.at_ns - first_ns) / system_.arrival_rate);
      at(request.result.arrival_ns, kAtPe, number, 0, [this, number] { arrive(number); });
    }
    recording_.outcome.first_arrival_ns = first_ns;
  }

  Recording run() {
    Outcome& outcome = recording_.outcome;
    Nanos period_end_ns = (outcome.first_arrival_ns / system_.interval_ns + 1) * system_.interval_ns;
    while (recording_.requests.size() < requests_.size() && !outcome.overloaded) {
      amps_.set_speeds();
      const Nanos finish_ns = amps_.next_finish_ns();
      const auto event = events_.begin();
      const Nanos event_ns = event == events_.end() ? kNever : std::get<0>(event->first);
      outcome.end_ns = now_ns_ = std::min({finish_ns, event_ns, period_end_ns});
      amps_.pass_time(now_ns_);
      // Nothing that the PEs do touches an AMP at the same instant, so they may as well go before the
      // finishes.
      if (now_ns_ == period_end_ns) {
        amps_.close_period(recording_);
        period_end_ns += system_.interval_ns;
      } else if (now_ns_ == event_ns && (finish_ns > now_ns_ || std::get<1>(event->first) == kAtPe)) {
        events_.extract(event).mapped()();
      } else {
        finish_tasks();
      }
    }
    amps_.close_period(recording_);
    return recording_;
  }

 private:
  enum Phase : std::uint8_t { kAtPe, kAtGates };

  void at(Nanos at_ns, Phase phase, int request, int step, std::function<void()> action) {
    events_.emplace(std::tuple(at_ns, phase, request, step), std::move(action));
  }

  // Requests and sessions.

  void arrive(int number) {
    const std::uint32_t session = requests_[number].given->request.session;
    if (session != kNoSession) sessions_[session].push_back(number);
    if (session == kNoSession || sessions_[session].size() == 1) start_request(number);
    const std::uint64_t unfinished = ++recording_.outcome.arrived - recording_.requests.size();
    recording_.outcome.overloaded = static_cast<std::int64_t>(unfinished) > system_.backlog_limit;
  }

  void start_request(int number) {
    const Request& given = requests_[number].given->request;
    RequestResult& result = requests_[number].result;
    result.start_ns = result.arrival_ns;
    if (const auto ended = session_end_ns_.find(given.session); ended != session_end_ns_.end()) {
      result.start_ns = std::max(result.start_ns, ended->second + given.think_ns);
    }
    result.first_step_ns = result.start_ns + given.parse_ns + given.delay_ns;
    if (result.arrival_ns == now_ns_ && result.first_step_ns == now_ns_) return send_steps(number);
    at(result.first_step_ns, kAtPe, number, 0, [this, number] { send_steps(number); });
  }

  void send_steps(int number) {
    PlainRequest& request = requests_[number];
    const std::vector<Step>& steps = request.given->steps;
    if (request.next_step == steps.size()) return end_request(number);
    do {
      const int step = static_cast<int>(request.next_step++);
      ++request.unanswered;
      const hashmap::Route route = request.routes[step];
      Kind kind = steps[step].kind == StepKind::kRedistribute ? Kind::kSenders : Kind::kPlain;
      if (steps[step].kind == StepKind::kDml && system_.tables[steps[step].table].fallback &&
          system_.amps > 1)
        kind = Kind::kPrimary;
      send({.kind = kind, .request = number, .step = step}, route.amp);
    } while (request.next_step < steps.size() && steps[request.next_step].joins_previous);
  }

  void reply(const PlainMessage& message) {
    const Step& step = requests_[message.request].given->steps[message.step];
    const Nanos merge_ns = step.kind == StepKind::kMerge
                               ? round_nanos(static_cast<double>(step.rows) * system_.merge_ns_per_row)
                               : 0;
    at(now_ns_ + latency_ns_ + merge_ns, kAtPe, message.request, message.step, [this, &message] {
      PlainRequest& request = requests_[message.request];
      if (--request.unanswered > 0) return;
      request.result.waits.awt_ns += request.step_waits[message.step].awt_ns;
      request.result.waits.flow_control_ns += request.step_waits[message.step].flow_control_ns;
      send_steps(message.request);
    });
  }

  void end_request(int number) {
    PlainRequest& request = requests_[number];
    request.result.end_ns = now_ns_;
    AmpUsage usage;
    Nanos longest_ns = -1;
    for (const auto& [amp, totals] : request.held_and_cpu_ns) {
      ++usage.active_amps;
      usage.cpu_ns += totals.second;
      usage.busiest_cpu_ns = std::max(usage.busiest_cpu_ns, totals.second);
      if (totals.first > longest_ns)
        std::tie(longest_ns, usage.longest_held_amp) = std::pair(totals.first, amp);
    }
    recording_.request_ended(request.result, {"", usage});

    const std::uint32_t session = request.given->request.session;
    if (session == kNoSession) return;
    session_end_ns_[session] = now_ns_;
    sessions_[session].pop_front();
    if (!sessions_[session].empty()) start_request(sessions_[session].front());
  }

  // Messages and gates.

  [[nodiscard]] std::vector<int> amps_of(const PlainMessage& message, const Step& step, int named_amp) const {
    int count = step.amps;
    if (step.kind == StepKind::kSingle || step.kind == StepKind::kDml) count = 1;
    if (step.kind == StepKind::kAll || step.kind == StepKind::kMerge || message.kind == Kind::kReceivers ||
        count == 0)
      count = system_.amps;
    std::vector<int> amps(std::min(count, system_.amps));
    for (int& amp : amps) amp = named_amp++ % system_.amps;
    std::ranges::sort(amps);
    return amps;
  }

  void set_demands(std::vector<PlainTask>& tasks, Step step, int hot_amp) const {
    if (system_.cpu_speed != 1 && step.cpu_ppm > 0) {
      const double cpu = step.cpu_ppm / 1e6;
      const double scale = 1 - cpu + cpu / system_.cpu_speed;
      for (Nanos* ns : {&step.each_ns, &step.total_ns, &step.hot_ns})
        *ns = round_nanos(static_cast<double>(*ns) * scale);
      step.cpu_ppm = static_cast<std::uint32_t>(round_nanos(step.cpu_ppm / system_.cpu_speed / scale));
    }
    const std::vector<double>& amp_rows = system_.tables[step.table].amp_rows;
    const Nanos count = std::ssize(tasks);
    double rows = 0;
    for (const PlainTask& task : tasks) rows += amp_rows.empty() || count == 1 ? 0 : amp_rows[task.amp];
    for (PlainTask& task : tasks) {
      const Nanos part_ns = rows > 0
                                ? round_nanos(static_cast<double>(step.total_ns) / rows * amp_rows[task.amp])
                                : (step.total_ns + count / 2) / count;
      task.demand_ns = step.each_ns + part_ns + (task.amp == hot_amp ? step.hot_ns : 0);
      task.cpu_ppm = step.cpu_ppm;
    }
  }

  int send(PlainMessage draft, int named_amp) {
    const int id = static_cast<int>(messages_.size());
    PlainMessage& message = messages_.emplace_back(std::move(draft));
    const TestRequest& given = *requests_[message.request].given;
    const Step& step = given.steps[message.step];
    const WorkloadRules& workload = system_.workloads[given.request.workload];
    WorkType type = step.kind == StepKind::kEnd ? kWork02 : kWork00;
    if (message.kind == Kind::kReceivers || message.kind == Kind::kCopy) type = kWork01;

    const std::vector<int> amps = amps_of(message, step, named_amp);
    const int per_node = system_.nodes.front().amps;
    for (const int amp : amps) {
      const auto on_node =
          std::ranges::count(amps, amp / per_node, [&](int other) { return other / per_node; });
      message.tasks.push_back({.message = id,
                               .amp = amp,
                               .type = work_type(type, workload.expedited),
                               .priority = workload.priority,
                               .amps_on_node = static_cast<std::uint32_t>(on_node)});
    }
    if (message.kind != Kind::kReceivers) set_demands(message.tasks, step, named_amp);
    message.first_try_ns = now_ns_ + latency_ns_;
    at(message.first_try_ns, kAtGates, message.request, message.step, [this, id] { try_gates(id); });
    return id;
  }

  void send_again(int id, Nanos wait_ns) {
    ++recording_.outcome.retries;
    at(now_ns_ + wait_ns + latency_ns_, kAtGates, messages_[id].request, messages_[id].step,
       [this, id] { try_gates(id); });
  }

  void try_gates(int id) {
    PlainMessage& message = messages_[id];
    const PlainTask& first = message.tasks.front();
    std::deque<int>& line = lines_[{first.type, message.tasks.size() > 1 ? -1 : first.amp}];
    const FlowRules& flow = system_.flow;
    if (std::ranges::none_of(message.tasks,
                             [&](const PlainTask& task) { return amps_.gate_closed(task.amp, task.type); })) {
      if (message.in_line) line.pop_front();
      if (message.in_line && !line.empty()) send_again(line.front(), 0);
      message.accepted_ns = now_ns_;
      for (const PlainTask& draft : message.tasks) {
        PlainTask& task = amps_.tasks.emplace_back(draft);
        if (amps_.offer(task)) start_task(task);
      }
    } else if (message.last_wait_ns < flow.longest_wait_ns) {
      message.last_wait_ns = std::clamp(2 * message.last_wait_ns, flow.first_wait_ns, flow.longest_wait_ns);
      send_again(id, message.last_wait_ns);
    } else {
      if (!message.in_line) line.push_back(id);
      message.in_line = true;
      if (line.front() == id) send_again(id, flow.first_wait_ns);
    }
  }

  // Tasks.

  void start_task(PlainTask& task) {
    PlainMessage& message = messages_[task.message];
    message.last_start_ns = task.start_ns = now_ns_;
    task.state = message.kind == Kind::kReceivers ? State::kIdle : State::kRunning;
    task.left = static_cast<__int128>(task.demand_ns) * kFullSpeed;
    task.release_ns = message.release_ns;
    if (++message.started == message.tasks.size() && message.kind == Kind::kSenders) {
      message.partner = send({.kind = Kind::kReceivers, .request = message.request, .step = message.step}, 0);
    }
  }

  void finish_tasks() {
    std::set<int> freed_amps;
    amps_.tasks.remove_if([&](PlainTask& task) {
      const bool worked = task.state == State::kRunning && task.left <= 0;
      const PlainMessage& message = messages_[task.message];
      if (worked && message.kind == Kind::kPrimary) {
        task.state = State::kIdle;
        send({.kind = Kind::kCopy, .request = message.request, .step = message.step, .partner = task.message},
             requests_[message.request].routes[message.step].fallback_amp);
        return false;
      }
      if (!worked && (task.state != State::kIdle || task.release_ns > now_ns_)) return false;
      freed_amps.insert(task.amp);
      release_task(task);
      return true;
    });
    for (const int amp : freed_amps) {
      while (PlainTask* task = amps_.next_from_queue(amp)) start_task(*task);
    }
  }

  void release_task(const PlainTask& task) {
    amps_.give_back(task);
    PlainMessage& message = messages_[task.message];
    PlainRequest& request = requests_[message.request];
    const Nanos held_ns = now_ns_ - task.start_ns;
    request.result.holds.add({held_ns, held_ns, held_ns, 1, task.amp});
    request.held_and_cpu_ns[task.amp].first += held_ns;
    request.held_and_cpu_ns[task.amp].second +=
        static_cast<Nanos>(WideNanos{task.demand_ns} * task.cpu_ppm / kWholeCorePpm);
    if (++message.released < message.tasks.size()) return;

    Waits& waits = request.step_waits[message.step];
    if (message.kind == Kind::kReceivers) {
      waits.flow_control_ns += std::max<Nanos>(0, message.accepted_ns - message.release_ns);
      waits.awt_ns += now_ns_ - std::max(message.accepted_ns, message.release_ns);
    } else {
      waits.flow_control_ns += message.accepted_ns - message.first_try_ns;
      waits.awt_ns += message.last_start_ns - message.accepted_ns;
    }
    if (message.kind != Kind::kSenders && message.kind != Kind::kCopy) return reply(message);
    messages_[message.partner].release_ns = now_ns_ + latency_ns_;
    for (PlainTask& other : amps_.tasks) {
      if (other.message == message.partner) other.release_ns = now_ns_ + latency_ns_;
    }
  }

  const System system_;
  const Nanos latency_ns_;
  PlainAmps amps_;
  Nanos now_ns_ = 0;
  std::multimap<std::tuple<Nanos, Phase, int, int>, std::function<void()>> events_;
  std::deque<PlainRequest> requests_;
  std::deque<PlainMessage> messages_;
  std::map<std::uint32_t, std::deque<int>> sessions_;
  std::map<std::uint32_t, Nanos> session_end_ns_;
  std::map<std::pair<WorkType, int>, std::deque<int>> lines_;
  Recording recording_;
};

}  // namespace

Recording simulate_plainly(const Case& given) { return PlainSimulator(given).run(); }

}  // namespace ampflow::test
