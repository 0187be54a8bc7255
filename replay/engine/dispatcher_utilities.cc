#include <algorithm>
#include <utility>

#include "replay/engine/dispatcher.h"

namespace ampflow::engine {

void Dispatcher::classify_utility(ActiveRequest& request) {
  request.sort = request.steps.front().step.kind == StepKind::kStream ? Sort::kStreamJob : Sort::kLoad;
  request.load_awts = 0;
  for (auto routed = request.steps.rbegin(); routed != request.steps.rend(); ++routed) {
    if (is_export(routed->step.kind)) {
      request.sort = Sort::kExport;
    } else {
      request.load_awts = std::max(request.load_awts, static_cast<std::uint8_t>(load_awts(routed->step)));
    }
    routed->load_awts_ahead = request.load_awts;
  }
}

void Dispatcher::dispatch_load(Slot slot, Nanos now_ns) {
  const LoadClaim claim = claim_of(requests_[slot]);
  if (loads_.try_start(claim)) return admit(slot, now_ns);
  if (!loads_.rules().reject && loads_.could_ever_fit(claim)) return loads_.delay(slot, claim);
  refuse(slot, loads_.could_ever_fit(claim), now_ns);
}

void Dispatcher::start_delayed_loads(Nanos now_ns) {
  for (Slot next = loads_.start_delayed(); next != kNoSlot; next = loads_.start_delayed())
    admit(next, now_ns);
}

// The job counts for less from now on, or has ended. Either may let others in.
void Dispatcher::end_load_phase(Slot slot, Nanos now_ns) {
  ActiveRequest& request = requests_[slot];
  if (request.next_step == request.steps.size()) {
    loads_.end(claim_of(request));
  } else {
    // A deadlock victim that starts again counts for no more than it had come down to.
    const std::uint8_t awts = std::min(request.load_awts, request.steps[request.next_step].load_awts_ahead);
    loads_.give_back_awts(std::exchange(request.load_awts, awts) - awts);
  }
  start_delayed_loads(now_ns);
}

void Dispatcher::refuse(Slot slot, bool could_ever_fit, Nanos now_ns) {
  ActiveRequest& request = requests_[slot];
  RequestResult& result = request.result;
  if (could_ever_fit && loads_.rules().tries_again(now_ns - result.first_step_ns)) {
    return schedule_dispatch(slot, now_ns + loads_.rules().sleep_ns);
  }
  result.delay_ns += now_ns - std::exchange(result.first_step_ns, now_ns);
  result.status = Status::kRejected;
  arrived_ += request.sort == Sort::kStreamJob ? 1 : 0;
  end(slot, now_ns);
}

void Dispatcher::log_on(Slot job, Nanos now_ns) {
  const Step& step = requests_[job].steps.front().step;
  const StreamRules& stream = system_.streams[step.place];
  const std::int64_t limit = loads_.rules().max_stream_sessions;
  if (limit > 0 && stream_sessions_ + stream.job.sessions > limit)
    return refuse(job, stream.job.sessions <= limit, now_ns);
  stream_sessions_ += stream.job.sessions;
  feeds_.try_emplace(job, stream, step, router_);
  send_packs(job, now_ns);
}

void Dispatcher::send_packs(Slot job_slot, Nanos now_ns) {
  const ActiveRequest& job = requests_[job_slot];
  StreamFeed& feed = feeds_.at(job_slot);
  Step row = job.steps.front().step;
  row.kind = StepKind::kDml;
  row.by_key = true;

  while (const std::optional<StreamFeed::Pack> pack = feed.next_pack(now_ns)) {
    // The first pack shows how late the job began.
    const Nanos arrival_ns = pack->number == 1 ? job.result.arrival_ns : pack->start_ns;
    const Slot slot = open(job.result.position, job.result.workload, arrival_ns, pack->rows.size());
    ActiveRequest& request = requests_[slot];
    request.sort = Sort::kPack;
    request.job = job_slot;
    request.session = pack->session;
    request.rank = rank_of(job.result.position, pack->session);
    request.result.pack = pack->number;
    request.result.cpu_ns = round_nanos(step_cpu_ns(row, 1) * static_cast<double>(pack->rows.size()));
    request.result.start_ns = request.result.first_step_ns = pack->start_ns;
    for (std::size_t index = 0; index < pack->rows.size(); ++index) {
      request.steps[index] = {row, pack->rows[index]};
      request.steps[index].step.joins_previous = index % StreamJob::kRowsAtOnce != 0;
    }
    ++arrived_;
    if (ledger_ != nullptr) ledger_->open_like(slot, job_slot);
    if (pack->start_ns == now_ns) {
      admit(slot, now_ns);
    } else {
      schedule_dispatch(slot, pack->start_ns);
    }
  }
  if (!feed.done()) return;
  stream_sessions_ -= system_.streams[row.place].job.sessions;
  feeds_.erase(job_slot);
  close(job_slot, now_ns);
}

}  // namespace ampflow::engine
