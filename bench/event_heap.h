#pragma once
#include <cstdint>
#include <deque>
#include <queue>
#include <vector>

#include "core/demand.h"
#include "core/request.h"

namespace ampflow::bench {

// The rival: how a general simulator would do it, with a heap entry for each AMP task. It has the limit on
// new work and the latencies, and nothing else: no CPU sharing, gates, receivers, locks or results.
class EventHeap {
 public:
  EventHeap(const System& system, const RequestBatch& trace)
      : system_(system),
        requests_(trace.requests),
        steps_(trace.steps),
        running_(system.amps),
        waiting_(system.amps),
        progress_(requests_.size()) {
    for (std::uint32_t request = 0, step = 0; request < requests_.size(); ++request) {
      progress_[request].step = step;
      progress_[request].end_step = step += requests_[request].step_count;
    }
  }

  // Returns the number of AMP tasks.
  std::uint64_t run() {
    for (std::uint32_t next = 0; next < requests_.size() || !heap_.empty();) {
      if (next < requests_.size() && (heap_.empty() || requests_[next].at_ns < heap_.top().at_ns)) {
        send_step(requests_[next].at_ns + system_.latency_ns, next);
        ++next;
        continue;
      }
      const Entry entry = heap_.top();
      heap_.pop();
      handle(entry);
    }
    return tasks_;
  }

 private:
  enum class What : std::uint8_t { kNextStep, kCopyStarts, kCopyEnds, kTaskEnds };
  struct Entry {
    Nanos at_ns;
    std::uint32_t request;
    std::uint16_t amp;
    What what;
    bool operator<(const Entry& other) const { return at_ns > other.at_ns; }
  };
  struct Progress {
    Demand demand;
    std::uint32_t step = 0;
    std::uint32_t end_step = 0;
    int tasks_left = 0;
    bool is_row = false;
  };

  void send_step(Nanos now_ns, std::uint32_t request) {
    Progress& progress = progress_[request];
    const Step& step = steps_[progress.step++];
    const auto named_amp = static_cast<int>(step.place % system_.amps);
    const AmpRange amps = working_amps(system_, step, named_amp);
    progress = {demand_of(system_, step, amps, named_amp), progress.step, progress.end_step, amps.count,
                step.kind == StepKind::kDml};
    for (int amp = amps.first; amp < amps.end(); ++amp) {
      waiting_[amp].push_back(request);
      start_next(now_ns, static_cast<std::uint16_t>(amp));
    }
  }

  void start_next(Nanos now_ns, std::uint16_t amp) {
    if (waiting_[amp].empty() || running_[amp] == system_.awt.limit[kWork00]) return;
    const std::uint32_t request = waiting_[amp].front();
    waiting_[amp].pop_front();
    ++running_[amp];
    ++tasks_;
    const Demand& demand = progress_[request].demand;
    const Nanos end_ns =
        now_ns + demand.on_ordinary_amp(system_, amp) + (amp == demand.hot_amp ? demand.hot_ns : 0);
    heap_.push(progress_[request].is_row ? Entry{end_ns + system_.latency_ns, request, amp, What::kCopyStarts}
                                         : Entry{end_ns, request, amp, What::kTaskEnds});
  }

  void handle(const Entry& entry) {
    Progress& progress = progress_[entry.request];
    const auto follow = [&](Nanos after_ns, What what) {
      heap_.push({entry.at_ns + after_ns, entry.request, entry.amp, what});
    };
    if (entry.what == What::kNextStep) return send_step(entry.at_ns, entry.request);
    if (entry.what == What::kCopyEnds) return follow(system_.latency_ns, What::kTaskEnds);
    if (entry.what == What::kCopyStarts) {
      ++tasks_;
      return follow(progress.demand.base_ns, What::kCopyEnds);
    }
    --running_[entry.amp];
    start_next(entry.at_ns, entry.amp);
    if (--progress.tasks_left == 0 && progress.step < progress.end_step) {
      follow(2 * system_.latency_ns, What::kNextStep);
    }
  }

  const System& system_;
  const std::vector<Request>& requests_;
  const std::vector<Step>& steps_;
  std::priority_queue<Entry> heap_;
  std::vector<int> running_;
  std::vector<std::deque<std::uint32_t>> waiting_;
  std::vector<Progress> progress_;
  std::uint64_t tasks_ = 0;
};

}  // namespace ampflow::bench
