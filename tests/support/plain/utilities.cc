#include <algorithm>
#include <utility>

#include "hashmap/stream_keys.h"
#include "tests/support/plain/simulator.h"

namespace ampflow::test {
namespace {

bool exports(const PlainRequest& request) {
  return std::ranges::any_of(request.steps, is_export, &Step::kind);
}

int awts_ahead(const PlainRequest& request) {
  int most = 0;
  for (std::size_t step = request.next_step; step < request.steps.size(); ++step)
    most = std::max(most, load_awts(request.steps[step]));
  return exports(request) ? 0 : most;
}

}  // namespace

bool PlainSimulator::load_fits(int number, const std::set<int>& running, const LoadRules& rules) const {
  const int jobs = static_cast<int>(running.size()) + 1;
  int loads = 1;
  int awts = requests_[number].load_awts;
  for (const int other : running) {
    loads += exports(requests_[other]) ? 0 : 1;
    awts += requests_[other].load_awts;
  }
  if (!rules.reject && 10 * awts > 6 * system_.awt.total) return false;
  if (rules.max_awts == 0) return jobs <= rules.max_tasks;
  return exports(requests_[number]) ? jobs <= 60 : loads <= rules.max_tasks && awts <= rules.max_awts;
}

void PlainSimulator::try_load(int number) {
  requests_[number].load_awts = awts_ahead(requests_[number]);
  if (load_fits(number, running_loads_, regime_->loads)) return start_load(number);
  const bool could_ever_fit = std::ranges::any_of(
      system_.management.regimes, [&](const Regime& regime) { return load_fits(number, {}, regime.loads); });
  if (!regime_->loads.reject && could_ever_fit) return delayed_loads_.push_back(number);
  refuse(number, could_ever_fit);
}

void PlainSimulator::start_load(int number) {
  running_loads_.insert(number);
  int awts = 0;
  for (const int job : running_loads_) awts += requests_[job].load_awts;
  Outcome& outcome = recording_.outcome;
  outcome.load_jobs_max = std::max(outcome.load_jobs_max, static_cast<int>(running_loads_.size()));
  outcome.load_awts_max = std::max(outcome.load_awts_max, awts);
  meet_throttles(number);
}

void PlainSimulator::load_phase_ended(int number) {
  PlainRequest& request = requests_[number];
  request.load_awts = std::min(request.load_awts, awts_ahead(request));
  if (request.next_step == request.steps.size()) running_loads_.erase(number);
  start_delayed_loads();
}

void PlainSimulator::start_delayed_loads() {
  for (const int job : std::vector(delayed_loads_)) {
    if (!load_fits(job, running_loads_, regime_->loads)) continue;
    std::erase(delayed_loads_, job);
    start_load(job);
  }
}

void PlainSimulator::refuse(int number, bool could_ever_fit) {
  RequestResult& result = requests_[number].result;
  const Nanos next_try_ns = now_ns_ + regime_->loads.sleep_ns;
  if (could_ever_fit && next_try_ns <= result.first_step_ns + regime_->loads.tenacity_ns) {
    return at(next_try_ns, kAtPe, number, 0, [this, number] { dispatch(number); });
  }
  result.delay_ns += now_ns_ - result.first_step_ns;
  result.first_step_ns = now_ns_;
  result.status = Status::kRejected;
  if (requests_[number].steps[0].kind == StepKind::kStream) ++recording_.outcome.arrived;
  end_request(number);
}

void PlainSimulator::log_on(int number) {
  const Step& step = requests_[number].steps[0];
  const StreamRules& rules = system_.streams[step.place];
  std::size_t sessions = rules.job.sessions;
  for (const auto& [job, stream] : streams_) sessions += stream.busy.size();
  const std::size_t limit = regime_->loads.max_stream_sessions;
  if (limit > 0 && sessions > limit) return refuse(number, rules.job.sessions <= limit);

  std::vector<std::uint32_t> hashes(step.rows);
  std::vector<hashmap::Route> routes;
  hashmap::StreamKeys(rules).next(hashes);
  router_.route_rows(step.table, hashes, routes);
  PlainStream& stream = streams_[number];
  stream.unread.assign(routes.begin(), routes.end());
  stream.buffers.resize(rules.job.sessions);
  stream.busy.resize(rules.job.sessions);
  for (std::uint32_t session = 0; session < rules.job.sessions; ++session)
    stream.free_sessions.push_back(session);
  feed_stream(number);
}

void PlainSimulator::feed_stream(int job) {
  PlainStream& stream = streams_[job];
  const StreamJob& rules = system_.streams[requests_[job].steps[0].place].job;
  const auto send_if = [&](std::uint32_t session, std::size_t rows_min) {
    if (!stream.busy[session] && stream.buffers[session].size() >= rows_min) send_pack(job, session);
  };
  for (std::uint32_t session = 0; session < rules.sessions; ++session) send_if(session, rules.pack);
  while (!stream.unread.empty() && (rules.serialize || !stream.free_sessions.empty())) {
    const std::uint32_t session =
        rules.serialize ? stream.unread.front().row_hash % rules.sessions : stream.free_sessions.front();
    if (stream.buffers[session].size() == rules.pack) break;
    stream.buffers[session].push_back(stream.unread.front());
    stream.unread.pop_front();
    send_if(session, rules.pack);
  }
  if (!stream.unread.empty()) return;
  for (std::uint32_t session = 0; session < rules.sessions; ++session) send_if(session, 1);
  if (std::ranges::count(stream.busy, true) > 0) return;
  streams_.erase(job);
  leave_session(job);
}

void PlainSimulator::send_pack(int job, std::uint32_t session) {
  PlainStream& stream = streams_[job];
  Step row = requests_[job].steps[0];
  const double rows_per_min = system_.streams[row.place].job.rows_per_min;
  const int number = static_cast<int>(requests_.size());
  PlainRequest& pack = requests_.emplace_back();
  pack.job = job;
  pack.stream_session = session;
  pack.routes = std::exchange(stream.buffers[session], {});
  row.kind = StepKind::kDml;
  row.by_key = true;
  for (std::size_t index = 0; index < pack.routes.size(); ++index)
    pack.steps.emplace_back(row).joins_previous = index % 20 != 0;
  stream.busy[session] = true;
  std::erase(stream.free_sessions, session);

  const Nanos start_ns = std::max(now_ns_, stream.rate_allows_ns);
  if (rows_per_min > 0)
    stream.rate_allows_ns =
        start_ns + round_nanos(static_cast<double>(pack.routes.size()) * 60e9 / rows_per_min);
  pack.result.position = requests_[job].result.position;
  pack.result.workload = requests_[job].result.workload;
  pack.result.pack = ++stream.packs;
  pack.result.arrival_ns = stream.packs == 1 ? requests_[job].result.arrival_ns : start_ns;
  pack.result.start_ns = pack.result.first_step_ns = start_ns;
  ++recording_.outcome.arrived;
  ++unfinished_;
  pack.result.cpu_ns = round_nanos(step_cpu_ns(row, 1) * static_cast<double>(pack.steps.size()));
  if (start_ns == now_ns_) return meet_throttles(number);
  at(start_ns, kAtPe, number, 0, [this, number] { meet_throttles(number); });
}

}  // namespace ampflow::test
