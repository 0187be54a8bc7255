#include "traces/log/throttles.h"

#include <algorithm>
#include <array>
#include <queue>
#include <utility>

#include "core/text.h"

namespace ampflow::traces {
namespace {

// Whom a throttle may count. Each is followed by its form that counts only all-AMP requests.
enum Scope : std::uint8_t { kSystem = 0, kDelayedWorkloads = 2, kWorkload = 4, kScopes = 6 };
using ScopeSet = unsigned;

// The requests of one scope that are running.
struct Counter {
  std::size_t running = 0;
  Nanos last_end_ns = -kNever;
  std::size_t unreplaced = 0;            // of those that ended then
  std::vector<std::uint64_t> starts_at;  // by how many were running, itself included
  std::size_t limit = 0;

  // The clocks of nodes differ a little, so a few starts above a limit do not disprove it.
  void find_limit() {
    constexpr std::uint64_t kRare = 50;
    limit = starts_at.empty() ? 0 : starts_at.size() - 1;
    if (limit > 1 && starts_at[limit] * kRare <= starts_at[limit - 1]) --limit;
  }
};

// Follows the log's starts and ends in order of time.
class Sweep {
 public:
  Sweep(const OrderedLog& log, int all_amps, const std::vector<bool>& delayed)
      : log_(log), all_amps_(all_amps), delayed_(delayed), counters_(kWorkload + 2 * delayed.size()) {}

  Counter& counter(int scope, std::size_t workload) {
    return counters_[scope + (scope >= kWorkload ? 2 * workload : 0)];
  }

  void find_limits() {
    run();
    for (Counter& counter : counters_) {
      counter.find_limit();
      counter.last_end_ns = -kNever;
    }
  }

  // For each workload, its delayed requests by the set of scopes that were full until just before they began.
  using Releases = std::array<double, 1U << kScopes>;
  std::vector<Releases> run() {
    releases_.assign(delayed_.size(), {});
    OrderedLog::Reader entries(log_);
    for (LogEntry entry; entries.next(entry);) {
      const LoggedRequest& request = entry.request;
      if (request.work.amps == 0) continue;
      run_until(request.start_ns);
      const bool wide = request.work.amps >= all_amps_ && request.role != LoggedRequest::Role::kPack;
      events_.push({request.work.from_ns, true, request.workload, wide, request.delay_ns});
      events_.push(
          {std::max(request.work.to_ns, request.work.from_ns + 1), false, request.workload, wide, 0});
    }
    run_until(kNever);
    return releases_;
  }

 private:
  struct Event {
    Nanos at_ns;
    bool starts;  // after the ends of that instant
    std::uint16_t workload;
    bool wide;
    Nanos delay_ns;

    auto operator<=>(const Event&) const = default;
  };

  void run_until(Nanos end_ns) {
    for (; !events_.empty() && events_.top().at_ns < end_ns; events_.pop()) take(events_.top());
  }

  void take(const Event& event) {
    ScopeSet full = 0;
    for (int scope = 0; scope < kScopes; ++scope) {
      if ((scope % 2 == 1 && !event.wide) || (scope >= kDelayedWorkloads && !delayed_[event.workload]))
        continue;
      Counter& count = counter(scope, event.workload);
      if (!event.starts) {
        --count.running;
        count.unreplaced = 1 + (count.last_end_ns == event.at_ns ? count.unreplaced : 0);
        count.last_end_ns = event.at_ns;
        continue;
      }
      if (++count.running >= count.starts_at.size()) count.starts_at.resize(count.running + 1);
      ++count.starts_at[count.running];
      // Several may end in one tick, and all of them are counted out before the next are counted in.
      if (count.unreplaced > 0) --count.unreplaced;
      const bool at_limit =
          count.running + (count.last_end_ns == event.at_ns ? count.unreplaced : 0) >= count.limit;
      if (at_limit && event.at_ns - count.last_end_ns <= std::min(event.delay_ns, kSecond))
        full |= 1U << scope;
    }
    if (event.delay_ns > 0) ++releases_[event.workload][full];
  }

  const OrderedLog& log_;
  int all_amps_;
  const std::vector<bool>& delayed_;
  std::vector<Counter> counters_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  std::vector<Releases> releases_;
};

double explained(const Sweep::Releases& releases, ScopeSet scopes) {
  double count = 0;
  for (ScopeSet full = 0; full < releases.size(); ++full) count += (full & scopes) != 0 ? releases[full] : 0;
  return count;
}

struct Account {
  double merit = 0;
  InferredThrottles throttles;
};

// The workloads' throttles that go best with a system throttle of `system_scope`, or with none if it is -1.
Account account_for(Sweep& sweep, const std::vector<Sweep::Releases>& releases, const std::vector<bool>& open,
                    int system_scope) {
  constexpr double kMostly = 0.8;
  constexpr double kWorthAThrottle = 0.05;
  // Of accounts that explain as much, the simplest is best.
  constexpr std::array<double, kScopes> kCosts = {0.01, 0.03, 0.035, 0.04, 0.02, 0.025};
  const ScopeSet system = system_scope < 0 ? 0 : 1U << system_scope;
  Account account;
  account.throttles.workloads.resize(open.size());
  if (system_scope >= 0) {
    account = {-kCosts[system_scope],
               {static_cast<int>(sweep.counter(system_scope, 0).limit), system_scope % 2 == 1,
                system_scope >= kDelayedWorkloads, account.throttles.workloads}};
  }
  for (std::size_t workload = 0; workload < open.size(); ++workload) {
    if (!open[workload]) continue;
    const double all = explained(releases[workload], ~0U) + releases[workload][0];
    const auto share = [&](ScopeSet scopes) {
      return explained(releases[workload], scopes) / std::max(all, 1.0);
    };
    double best = share(system);
    int own_scope = -1;
    for (const int scope : {int{kWorkload}, kWorkload + 1}) {
      if (share(system | 1U << scope) < best + kWorthAThrottle) continue;
      best = share(system | 1U << scope);
      own_scope = scope;
    }
    if (best < kMostly) continue;
    InferredThrottles::Workload& inferred = account.throttles.workloads[workload];
    inferred.explained = true;
    account.merit += best;
    if (own_scope < 0) continue;
    inferred.limit = static_cast<int>(sweep.counter(own_scope, workload).limit);
    inferred.all_amp_only = own_scope != kWorkload;
    account.merit -= kCosts[own_scope];
  }
  return account;
}

}  // namespace

InferredThrottles infer_throttles(const OrderedLog& log, int all_amps, const std::vector<bool>& delayed,
                                  const std::vector<bool>& open, bool system_declared) {
  Sweep sweep(log, all_amps, delayed);
  sweep.find_limits();
  const std::vector<Sweep::Releases> releases = sweep.run();
  Account best = account_for(sweep, releases, open, -1);
  for (int scope = kSystem; scope < kWorkload && !system_declared; ++scope) {
    Account account = account_for(sweep, releases, open, scope);
    if (account.merit > best.merit) best = std::move(account);
  }
  return best.throttles;
}

bool passes_a_throttle(const OrderedLog& log, int all_amps, const std::vector<std::string>& workloads,
                       const Settings& described) {
  std::vector<bool> counted(workloads.size());
  for (std::size_t workload = 0; workload < workloads.size(); ++workload) {
    counted[workload] = std::ranges::none_of(described.throttle.exempt, [&](const std::string& name) {
      return equal_ignoring_case(name, workloads[workload]);
    });
  }
  const std::vector<bool> all(workloads.size(), true);
  Sweep of_system(log, all_amps, counted);
  Sweep of_workloads(log, all_amps, all);
  const auto passed = [](Sweep& sweep, int scope, std::size_t workload, const ThrottleSettings& throttle) {
    const Counter& counter = sweep.counter(scope + (throttle.all_amp_only ? 1 : 0), workload);
    return throttle.limit > 0 && std::cmp_greater(counter.limit, throttle.limit);
  };
  of_system.find_limits();
  if (passed(of_system, kDelayedWorkloads, 0, described.throttle)) return true;
  of_workloads.find_limits();
  for (std::size_t workload = 0; workload < workloads.size(); ++workload) {
    const auto own = described.workloads.find(lower_case(workloads[workload]));
    if (own != described.workloads.end() && passed(of_workloads, kWorkload, workload, own->second.throttle))
      return true;
  }
  return false;
}

}  // namespace ampflow::traces
