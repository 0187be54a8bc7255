#include "traces/log/log_source.h"

#include <algorithm>

#include "traces/log/calibration/step_maker.h"
#include "traces/trace.h"

namespace ampflow::traces {
namespace {

using Role = LoggedRequest::Role;

class LogSource final : public RequestSource {
 public:
  LogSource(const CalibratedLog& log, bool with_labels)
      : log_(log),
        entries_(log.log, log.background, with_labels),
        shapes_(*log.calibration),
        steps_(log.system) {}

  void read(RequestBatch& batch) override {
    batch.clear();
    while (batch.requests.size() + batch.steps.size() < kBatchRows && entries_.next(entry_)) {
      if (entry_.request.role == Role::kPack) {
        add_stream(batch);
      } else {
        add_request(batch);
      }
    }
  }

 private:
  Request& begin_request(RequestBatch& batch) const {
    Request& request = batch.requests.emplace_back();
    request.at_ns = entry_.request.start_ns - log_.system.origin_ns;
    request.workload = entry_.request.workload;
    return request;
  }

  // A job's first pack stands for all of it.
  void add_stream(RequestBatch& batch) {
    shapes_.next();
    if (entry_.request.number < streams_begun_) return;
    const std::uint32_t number = streams_begun_++;
    const LoggedStream& stream = log_.streams[number];
    Step& step = batch.steps.emplace_back(
        stream.step(log_.calibration->stream_waits_s[number], log_.system.latency_ns));
    step.place = number;
    to_unit_speed(step, log_.system.cpu_speed);

    Request& request = begin_request(batch);
    request.step_count = 1;
    if (entry_.labels.empty()) return;
    auto labels = split_labels(entry_.labels);
    labels[kQueryIdLabel] = stream.job.name;
    labels[kSessionLabel] = {};
    const std::size_t bytes_before = batch.labels.size();
    for (const std::string_view label : labels) append_label(batch.labels, label);
    request.label_bytes = static_cast<std::uint32_t>(batch.labels.size() - bytes_before);
  }

  void add_request(RequestBatch& batch) {
    const LoggedRequest& logged = entry_.request;
    Request& request = begin_request(batch);
    link_session(request);
    request.label_bytes = static_cast<std::uint32_t>(entry_.labels.size());
    batch.labels += entry_.labels;

    const std::size_t steps_before = batch.steps.size();
    const Nanos off_amps_ns = add_steps(batch.steps);
    request.step_count = static_cast<std::uint32_t>(batch.steps.size() - steps_before);

    const Nanos before_steps_ns = logged.work.from_ns - logged.start_ns;
    const Nanos delay_ns = std::min(logged.delay_ns, before_steps_ns);
    request.parse_ns = before_steps_ns - delay_ns + off_amps_ns;
    const bool put_back = log_.throttled[logged.workload] && request.step_count > 0;
    request.delay_ns = put_back ? 0 : delay_ns;
  }

  // Returns the time after its first step in which it held no AWT and waited for none.
  Nanos add_steps(std::vector<Step>& steps) {
    const std::span<const LoggedWork> works = entry_.works();
    const std::size_t locked = locked_work(entry_);
    Nanos off_amps_ns = entry_.request.work.length_ns();
    Nanos stage_ns = 0;
    std::ptrdiff_t stage_begin = std::ssize(steps);
    for (std::size_t index = 0; index < works.size(); ++index) {
      const LoggedWork& work = works[index];
      if (!work.joins_previous) {
        off_amps_ns -= std::exchange(stage_ns, 0);
        stage_begin = std::ssize(steps);
      }
      const Timing timing(entry_.request, work, index == locked, log_.system);
      const Nanos unheld_ns =
          steps_.add(work, timing, shapes_.next(), entry_.request.logged_steps > 0, steps);
      if (timing.lock_ns > 0)
        steps.insert(steps.begin() + stage_begin, steps_.lock_wait(timing, steps.back()));
      stage_ns = std::max(stage_ns, work.length_ns() - unheld_ns);
    }
    return std::max<Nanos>(0, off_amps_ns - stage_ns);
  }

  void link_session(Request& request) {
    constexpr Nanos kThinkMaxNs = 5 * kSecond;
    const LoggedRequest& logged = entry_.request;
    if (logged.session == kNoSession) return;
    if (logged.session >= session_end_ns_.size()) session_end_ns_.resize(logged.session + 1, -kNever);
    Nanos& end_ns = session_end_ns_[logged.session];
    const Nanos gap_ns = logged.start_ns - end_ns;
    if (gap_ns < 0) return;  // it ran beside another, so it cannot wait for that one
    request.session = logged.session;
    request.think_ns = gap_ns <= kThinkMaxNs ? gap_ns : 0;
    end_ns = logged.work.to_ns;
  }

  const CalibratedLog& log_;
  Background::Reader entries_;
  Calibration::Reader shapes_;
  StepMaker steps_;
  LogEntry entry_;
  std::vector<Nanos> session_end_ns_;
  std::uint32_t streams_begun_ = 0;
};

}  // namespace

std::unique_ptr<RequestSource> make_log_source(const CalibratedLog& log, bool with_labels) {
  return std::make_unique<LogSource>(log, with_labels);
}

}  // namespace ampflow::traces
