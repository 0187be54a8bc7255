#pragma once
#include <memory>
#include <utility>

#include "core/request.h"

namespace ampflow::traces {

// The same requests with a receiver beside each all-AMP task, as if import.awts_per_request had been 2.
inline std::unique_ptr<RequestSource> with_two_awts(std::unique_ptr<RequestSource> source) {
  struct TwoAwts final : RequestSource {
    void read(RequestBatch& batch) override {
      original->read(batch);
      for (Step& step : batch.steps) {
        if (step.kind == StepKind::kAll && !step.joins_previous) step.kind = StepKind::kRedistribute;
      }
    }

    std::unique_ptr<RequestSource> original;
  };
  auto doubled = std::make_unique<TwoAwts>();
  doubled->original = std::move(source);
  return doubled;
}

}  // namespace ampflow::traces
