#include "traces/work/reshaped_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "core/input_error.h"
#include "core/limits.h"

namespace ampflow::traces {
namespace {

// From 0 to 1. Any run of numbers, or every n-th of them, covers that range evenly.
double golden_fraction(std::uint64_t number) {
  constexpr std::uint32_t kGoldenRatio = 0x9E37'79B9;
  return static_cast<std::uint32_t>(number * kGoldenRatio) / 0x1p32;
}

Nanos scaled(Nanos ns, double factor) {
  return std::min(round_nanos(static_cast<double>(ns) * factor), limits::kDurationNs);
}

void reshape(Step& step, const Reshaping& how) {
  if (step.kind == StepKind::kStream && how.requests != 1) {
    step.rows = std::clamp<std::int64_t>(round_nanos(static_cast<double>(step.rows) * how.requests), 1,
                                         limits::kRows);
  }
  if (how.skew != 1) {
    const Nanos spread_ns = step.hot_ns - scaled(step.hot_ns, how.skew);
    step.hot_ns -= spread_ns;
    step.total_ns = std::min(step.total_ns + spread_ns, limits::kDurationNs);
  }
  if (how.data == 1 || step.total_ns + step.hot_ns == 0) return;
  step.total_ns = scaled(step.total_ns, how.data);
  step.hot_ns = scaled(step.hot_ns, how.data);
  for (float* mb : {&step.io_mb, &step.bynet_mb})
    *mb = static_cast<float>(std::min(*mb * how.data, limits::kStepDataMb));
}

// Its id and its session's name end with +1, +2 and so on.
std::string labels_of_copy(const std::string& original, int copy) {
  if (copy == 0 || original.empty()) return original;
  std::string labels;
  for (std::size_t label = 0; const std::string_view text : split_labels(original)) {
    labels += text;
    append_label(labels, label++ <= kSessionLabel && !text.empty() ? fmt::format("+{}", copy) : "");
  }
  return labels;
}

// One reading of the trace, for the workloads that have one shift.
class Pass {
 public:
  Pass(std::unique_ptr<RequestSource> source, const ReshapingPlan& plan, Nanos shift_ns)
      : source_(std::move(source)), plan_(plan), shift_ns_(shift_ns) {
    advance();
    first_ns_ = request.at_ns;
  }

  void advance() {
    do {
      take_next();
    } while (request.at_ns != kNever && (how().drop || how().shift_ns != shift_ns_));
    if (request.at_ns == kNever || shift_ns_ == 0) return;
    request.at_ns += shift_ns_;
    if (request.at_ns >= 0) return;
    throw InputError({.what = "a workload's shift_s moves requests to before the trace's first midnight",
                      .fix = fmt::format("make it {} or more, or move the other workloads later",
                                         to_seconds(shift_ns_ - request.at_ns))});
  }

  [[nodiscard]] const Reshaping& how() const { return plan_.workloads[request.workload]; }
  [[nodiscard]] Nanos elapsed_ns() const { return request.at_ns - first_ns_; }

  Request request;  // at kNever when there are no more
  std::span<Step> steps;
  std::string_view labels;

 private:
  void take_next() {
    if (next_ == batch_.requests.size()) {
      source_->read(batch_);
      next_ = next_step_ = next_label_byte_ = 0;
    }
    request = batch_.requests.empty() ? Request{.at_ns = kNever} : batch_.requests[next_++];
    if (request.at_ns == kNever) return;
    steps = std::span(batch_.steps).subspan(next_step_, request.step_count);
    labels = std::string_view(batch_.labels).substr(next_label_byte_, request.label_bytes);
    next_step_ += steps.size();
    next_label_byte_ += labels.size();
    request.workload = plan_.classifier.workload_of(request, steps, labels);
  }

  std::unique_ptr<RequestSource> source_;
  const ReshapingPlan& plan_;
  Nanos shift_ns_;
  Nanos first_ns_ = 0;
  RequestBatch batch_;
  std::size_t next_ = 0;
  std::size_t next_step_ = 0;
  std::size_t next_label_byte_ = 0;
};

class ReshapedSource final : public RequestSource {
 public:
  ReshapedSource(Trace& trace, std::shared_ptr<const ReshapingPlan> plan, bool with_labels)
      : plan_(std::move(plan)), sessionless_(plan_->workloads.size()) {
    for (const Reshaping& how : plan_->workloads) copies_sessions_ |= how.requests > 1;
    for (const Nanos shift_ns : plan_->shifts_ns())
      passes_.push_back(std::make_unique<Pass>(
          trace.requests(with_labels || plan_->classifier.reads_labels()), *plan_, shift_ns));
    for (const WholeRequest& added : plan_->added)
      pending_.emplace(added.request.at_ns,
                       Added{std::make_shared<const WholeRequest>(added), added.request.session, 0});
  }

  void read(RequestBatch& batch) override {
    batch.clear();
    while (std::max(batch.requests.size(), batch.steps.size()) < kBatchRows) {
      const auto pass =
          std::ranges::min_element(passes_, {}, [](const auto& one) { return one->request.at_ns; });
      const Nanos next_ns = pass == passes_.end() ? kNever : (*pass)->request.at_ns;
      if (!pending_.empty() && pending_.begin()->first <= next_ns) {
        const auto entry = pending_.extract(pending_.begin());
        append_added(batch, entry.key(), entry.mapped());
      } else if (next_ns != kNever) {
        take(**pass, batch);
        (*pass)->advance();
      } else {
        break;
      }
    }
    if (std::exchange(began_, true) || !batch.requests.empty()) return;
    throw InputError({.what = "the settings leave no request to replay",
                      .fix = "drop fewer workloads, or raise growth.requests"});
  }

 private:
  // A request to come. Copies share their original, as there may be a million of them.
  struct Added {
    std::shared_ptr<const WholeRequest> original;
    std::uint32_t session;
    int copy;  // from 1; 0 if it is none
  };

  static void append(RequestBatch& batch, const Request& request, std::span<const Step> steps,
                     std::string_view labels) {
    batch.requests.push_back(request);
    batch.requests.back().label_bytes = static_cast<std::uint32_t>(labels.size());
    batch.steps.insert(batch.steps.end(), steps.begin(), steps.end());
    batch.labels += labels;
  }

  static void append_added(RequestBatch& batch, Nanos at_ns, const Added& added) {
    Request request = added.original->request;
    request.at_ns = at_ns;
    request.session = added.session;
    append(batch, request, added.original->steps, labels_of_copy(added.original->labels, added.copy));
  }

  void take(Pass& pass, RequestBatch& batch) {
    const int count = count_of(pass);
    if (count == 0) return;
    for (Step& step : pass.steps) reshape(step, pass.how());
    if (count > 1) add_copies(pass, count - 1);
    pass.request.session = session_of(pass.request.session, 0);
    append(batch, pass.request, pass.steps, pass.labels);
  }

  // How many there are to be, the logged one included. A session is copied in long runs of its requests, so
  // that even a single one grows as asked.
  int count_of(const Pass& pass) {
    const Request& request = pass.request;
    if (pass.how().requests == 1 || (!pass.steps.empty() && pass.steps[0].kind == StepKind::kStream))
      return 1;
    constexpr std::uint64_t kRunRequests = 32;
    const bool in_session = request.session != kNoSession;
    if (in_session && request.session >= in_sessions_.size()) in_sessions_.resize(request.session + 1);
    const std::uint64_t number = in_session ? request.session + in_sessions_[request.session]++ / kRunRequests
                                            : sessionless_[request.workload]++;
    return static_cast<int>(pass.how().requests + golden_fraction(number + 1));
  }

  // Copies that came at the very instant of the original would queue as independent users do not. So each
  // runs on a clock that is slow by up to 1%, until it lags by its part of the spread.
  void add_copies(const Pass& pass, int copies) {
    const auto original = std::make_shared<const WholeRequest>(
        WholeRequest{pass.request, {pass.steps.begin(), pass.steps.end()}, std::string(pass.labels)});
    const Nanos lag_max_ns = std::min(plan_->spread_ns, pass.elapsed_ns() / 100);
    for (int copy = 1; copy <= copies; ++copy) {
      pending_.emplace(pass.request.at_ns + scaled(lag_max_ns, golden_fraction(copy)),
                       Added{original, session_of(pass.request.session, copy), copy});
    }
  }

  std::uint32_t session_of(std::uint32_t logged, int copy) {
    if (!copies_sessions_ || logged == kNoSession) return logged;
    return sessions_.try_emplace(std::uint64_t{logged} << 32 | copy, sessions_.size()).first->second;
  }

  std::shared_ptr<const ReshapingPlan> plan_;
  std::vector<std::unique_ptr<Pass>> passes_;
  std::multimap<Nanos, Added> pending_;
  std::vector<std::uint64_t> sessionless_;  // requests so far, by workload
  std::vector<std::uint64_t> in_sessions_;  // and by session
  std::unordered_map<std::uint64_t, std::uint32_t> sessions_;
  bool copies_sessions_ = false;
  bool began_ = false;
};

}  // namespace

std::set<Nanos> ReshapingPlan::shifts_ns() const {
  std::set<Nanos> shifts;
  for (const Reshaping& how : workloads) {
    if (!how.drop) shifts.insert(how.shift_ns);
  }
  return shifts;
}

std::unique_ptr<RequestSource> reshaped(Trace& trace, std::shared_ptr<const ReshapingPlan> plan,
                                        bool with_labels) {
  return std::make_unique<ReshapedSource>(trace, std::move(plan), with_labels);
}

}  // namespace ampflow::traces
