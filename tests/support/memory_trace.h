#pragma once
#include <vector>

#include "core/request.h"
#include "core/results.h"
#include "core/settings.h"

namespace ampflow::test {

struct TestRequest {
  Request request;
  std::vector<Step> steps;
};

// A trace, in order of arrival, and the system to replay it on.
struct Case {
  Settings settings;
  TraceNames names;
  std::vector<TestRequest> requests;
};

class MemorySource final : public RequestSource {
 public:
  explicit MemorySource(const std::vector<TestRequest>& requests) : requests_(requests) {}

  void read(RequestBatch& batch) override {
    batch.clear();
    for (; next_ < requests_.size() && batch.requests.size() < 37; ++next_) {
      const TestRequest& given = requests_[next_];
      batch.requests.emplace_back(given.request).step_count = static_cast<std::uint32_t>(given.steps.size());
      batch.steps.insert(batch.steps.end(), given.steps.begin(), given.steps.end());
    }
  }

 private:
  const std::vector<TestRequest>& requests_;
  std::size_t next_ = 0;
};

// Everything that a replay tells, kept whole so that two can be compared.
struct Recording final : Observer {
  [[nodiscard]] bool wants_detail() const override { return true; }

  void request_ended(const RequestResult& result, const RequestDetail& detail) override {
    requests.push_back(result);
    usage.push_back(detail.usage);
  }

  void period_ended(const Period& period) override {
    for (std::int64_t repeat = 0; repeat < period.repeats; ++repeat) {
      samples.emplace_back(period.amps.begin(), period.amps.end());
      node_samples.emplace_back(period.nodes.begin(), period.nodes.end());
    }
    if (period.saturated.empty()) return;
    if (!saturated.empty() && saturated.back().to_ns == period.saturated.from_ns) {
      saturated.back().add(period.saturated);
    } else {
      saturated.push_back(period.saturated);
    }
  }

  Outcome outcome;
  std::vector<RequestResult> requests;
  std::vector<AmpUsage> usage;
  std::vector<std::vector<AmpSample>> samples;  // by period, then AMP
  std::vector<std::vector<NodeSample>> node_samples;
  std::vector<SaturatedSpan> saturated;  // joined where they touch
};

}  // namespace ampflow::test
