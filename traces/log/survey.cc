#include "traces/log/survey.h"

#include <algorithm>
#include <set>

namespace ampflow::traces {
namespace {

using Role = LoggedRequest::Role;

AwtSource awt_source(const LoggedRequest& request) {
  if (request.work.awt_s > 0) return AwtSource::kReqAwtTime;
  if (request.logged_steps > 0) return AwtSource::kStepLog;
  return request.parallel_steps > 0 ? AwtSource::kMaxStepsInPar : AwtSource::kAssumed;
}

void set_responses(std::span<const Histogram> by_workload, LogFacts& facts) {
  Histogram all;
  for (std::size_t number = 0; number < by_workload.size(); ++number) {
    const Histogram& times = by_workload[number];
    if (times.count() == 0) continue;
    all.add(times);
    LoggedWorkload& workload = facts.workloads[number];
    workload.requests = times.count();
    workload.mean_s = times.mean_s();
    workload.p50_s = times.percentile_s(50);
    workload.p95_s = times.percentile_s(95);
    workload.max_s = times.max_s();
  }
  if (all.count() > 0) facts.responses = LoggedResponses::of(all);
}

}  // namespace

Survey::Survey(const OrderedLog& log, std::size_t workloads, Nanos origin_ns, Background& background)
    : delays(workloads) {
  std::vector<Histogram> responses(workloads);
  facts.workloads.resize(workloads);
  facts.first_start_ns = kNever;
  LoggedHardware hardware;
  WideNanos cpu_ns = 0;
  std::multiset<Nanos> job_ends_ns;
  OrderedLog::Reader entries(log);
  for (LogEntry entry; entries.next(entry);) {
    const LoggedRequest& request = entry.request;
    const LoggedWork& work = request.work;
    facts.last_start_ns = request.start_ns - origin_ns;
    facts.first_start_ns = std::min(facts.first_start_ns, facts.last_start_ns);
    covered.add({request.start_ns, work.to_ns});
    cpu_ns += work.cpu_ns;
    responses[request.workload].add(request.response_ns());
    facts.workloads[request.workload].awt_requests += work.awt_s > 0 ? 1 : 0;
    facts.workloads[request.workload].awt_s += work.awt_s;
    hardware.observe(entry);
    background.observe(request);

    if (request.role == Role::kUtility) {
      job_ends_ns.erase(job_ends_ns.begin(), job_ends_ns.upper_bound(work.from_ns));
      job_ends_ns.insert(work.to_ns);
      utility_jobs_at_once = std::max(utility_jobs_at_once, job_ends_ns.size());
      ++utility_jobs;
    }
    if (work.amps == 0) {
      fixed_delay_s += to_seconds(request.delay_ns);
    } else if (request.role != Role::kPack) {
      delays[request.workload].requests += request.delay_ns > 0 ? 1 : 0;
      delays[request.workload].time_s += to_seconds(request.delay_ns);
      lock_s += to_seconds(std::min(request.lock_ns, work.length_ns()));
      if (request.role == Role::kUtility) continue;
      with_steps += request.logged_steps > 0 ? 1 : 0;
      const int amps = std::min<int>(work.amps, hardware.evidence().active_amps_max);
      awt_evidence_s[static_cast<int>(awt_source(request))] += to_seconds(work.length_ns()) * amps;
    }
  }
  facts.cpu_s = to_seconds(cpu_ns);
  facts.evidence = hardware.evidence();
  set_responses(responses, facts);
}

}  // namespace ampflow::traces
