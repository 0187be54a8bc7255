#include "traces/log/rows/step_join.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

namespace ampflow::traces {
namespace {

// Each may become several steps of a trace.
constexpr std::size_t kStepsMax = 800;

// The steps, one QueryID at a time.
class StepGroups {
 public:
  StepGroups(const RecordSorter& steps, RowCounts& counts)
      : records_(steps), record_(records_.next()), counts_(counts) {}

  // Those of `key`, in order. Keys must not fall. Steps that are still there at the next key are orphans.
  std::vector<LoggedWork>& of(std::uint64_t key) {
    if (key == key_) return group_;
    key_ = key;
    counts_.skipped[kOrphanStep] += group_.size();
    group_.clear();
    for (; !record_.empty(); record_ = records_.next()) {
      std::span<const std::byte> record = record_;
      const auto own_key = take_value<std::uint64_t>(record);
      if (own_key > key) break;
      if (own_key == key) {
        group_.push_back(take_value<LoggedWork>(record));
      } else {
        ++counts_.skipped[kOrphanStep];
      }
    }
    std::ranges::sort(group_, {}, [](const LoggedWork& step) {
      return std::tuple(step.from_ns, step.level, step.target_tables, step.to_ns, step.cpu_ns, step.amps);
    });
    const auto repeats = std::ranges::unique(group_);
    counts_.skipped[kRepeatedStep] += repeats.size();
    group_.erase(repeats.begin(), repeats.end());
    return group_;
  }

 private:
  RecordSorter::Reader records_;
  std::span<const std::byte> record_;
  RowCounts& counts_;
  std::uint64_t key_ = ~std::uint64_t{0};
  std::vector<LoggedWork> group_;
};

// Under collection algorithm 1, the first of parallel steps carries the CPU of all.
void share_cpu_by_time(std::span<LoggedWork> stage) {
  double cpu_ns = 0;
  double busiest_cpu_ns = 0;
  double time_ns = 0;
  for (const LoggedWork& step : stage) {
    cpu_ns += static_cast<double>(step.cpu_ns);
    busiest_cpu_ns += static_cast<double>(step.busiest_cpu_ns);
    time_ns += static_cast<double>(step.length_ns() + 1);
  }
  for (LoggedWork& step : stage) {
    const double share = static_cast<double>(step.length_ns() + 1) / time_ns;
    step.cpu_ns = round_nanos(cpu_ns * share);
    step.busiest_cpu_ns = round_nanos(busiest_cpu_ns * share);
    step.busiest_amp = stage.front().busiest_amp;
  }
}

// Steps are parallel if they overlap: at all within one StepLev1Num, and mostly otherwise. Returns the time
// of all stages, each by its longest step.
Nanos form_stages(std::span<LoggedWork> steps, bool first_has_all_cpu) {
  Nanos stages_ns = 0;
  while (!steps.empty()) {
    Nanos end_ns = steps[0].to_ns;
    Nanos longest_ns = steps[0].length_ns();
    std::size_t count = 1;
    for (; count < steps.size(); ++count) {
      LoggedWork& step = steps[count];
      const bool siblings = step.level == steps[0].level && step.target_tables > 0;
      step.joins_previous = siblings ? step.from_ns < end_ns || step.from_ns == steps[0].from_ns
                                     : step.from_ns + step.length_ns() / 2 + kLogResolutionNs < end_ns;
      if (!step.joins_previous) break;
      end_ns = std::max(end_ns, step.to_ns);
      longest_ns = std::max(longest_ns, step.length_ns());
    }
    if (first_has_all_cpu) share_cpu_by_time(steps.first(count));
    stages_ns += longest_ns;
    steps = steps.subspan(count);
  }
  return stages_ns;
}

// The request's own row is right about its totals, and the steps say how they are divided.
void divide_totals(const LoggedWork& whole, Nanos stages_ns, std::span<LoggedWork> steps) {
  const auto amp_ns = [](const LoggedWork& step) {
    return static_cast<double>(step.length_ns() + 1) * step.amps;
  };
  double all_amp_ns = 0;
  double cpu_ns = 0;
  double io_count = 0;
  for (const LoggedWork& step : steps) {
    all_amp_ns += amp_ns(step);
    cpu_ns += static_cast<double>(step.cpu_ns);
    io_count += step.io_mb;
  }
  for (LoggedWork& step : steps) {
    const double time_share = amp_ns(step) / all_amp_ns;
    const double cpu_share = cpu_ns > 0 ? static_cast<double>(step.cpu_ns) / cpu_ns : time_share;
    step.cpu_ns = round_nanos(static_cast<double>(whole.cpu_ns) * cpu_share);
    step.awt_s = static_cast<float>(whole.awt_s * time_share);
    step.io_mb = static_cast<float>(whole.io_mb * (io_count > 0 ? step.io_mb / io_count : time_share));
    step.target_tables = 1;
    if (stages_ns > whole.length_ns())
      step.to_ns =
          step.from_ns + static_cast<Nanos>(WideNanos{step.length_ns()} * whole.length_ns() / stages_ns);
  }
}

void take_steps(std::vector<LoggedWork>& candidates, LogEntry& entry) {
  const LoggedRequest& request = entry.request;
  std::erase_if(candidates, [&](LoggedWork step) {
    if (step.from_ns < request.start_ns - kSecond || step.from_ns > request.work.to_ns + kSecond)
      return false;
    if (step.amps == kEveryAmp) step.amps = request.work.amps;
    if (step.amps > 0) entry.steps.push_back(step);
    return true;
  });
  const bool lacks_one = std::ranges::any_of(candidates, [&](const LoggedWork& step) {
    return std::abs(step.from_ns - request.start_ns) > kLoggedLengthMaxNs;
  });
  // A pack's steps are its rows. Other requests that have too many, or lack one, are replayed by their
  // totals.
  if (request.role == LoggedRequest::Role::kPack || request.work.amps == 0 ||
      entry.steps.size() > kStepsMax || lacks_one)
    entry.steps.clear();
  divide_totals(request.work, form_stages(entry.steps, request.first_step_has_all_cpu), entry.steps);
}

}  // namespace

void join_steps(const RecordSorter& by_id, const RecordSorter& steps, RecordSorter& by_start,
                RowCounts& counts) {
  StepGroups groups(steps, counts);
  RecordSorter::Reader records(by_id);
  LogEntry entry;
  LogEntry next;
  std::vector<std::byte> held;
  std::uint64_t last_key = ~std::uint64_t{0};
  for (std::span<const std::byte> record = records.next(); !record.empty();) {
    held.assign(record.begin(), record.end());
    read_record(held, entry);
    record = records.next();
    const std::uint64_t key = id_key(entry);
    // Requests whose ids were rounded to the same would take each other's steps.
    bool ambiguous = std::exchange(last_key, key) == key && !entry.request.has_exact_id;
    if (!entry.request.has_exact_id && !record.empty()) {
      read_record(record, next);
      ambiguous |= id_key(next) == key;
    }
    if (entry.steps.empty() && !ambiguous) take_steps(groups.of(key), entry);
    add_record(by_start, start_key(entry.request), entry);
  }
  groups.of(~std::uint64_t{0} - 1);  // counts those that are left
}

}  // namespace ampflow::traces
