#pragma once
#include <span>
#include <string_view>

#include "core/request.h"
#include "core/settings.h"

namespace ampflow::suite {

// Scores of different versions cannot be compared. Any change to a shape, or to what is timed, raises it.
inline constexpr int kVersion = 1;

// A whole trace in memory, and the system to replay it on.
struct Case {
  Settings settings;
  TraceNames names;
  RequestBatch trace;
};

// Work that stresses one part of the engine, on 1,000 AMPs. It is the same on every machine.
struct Shape {
  std::string_view name;
  Case (*make)();
};

std::span<const Shape> shapes();

class CaseSource final : public RequestSource {
 public:
  explicit CaseSource(const Case& given) : requests_(given.trace.requests), steps_(given.trace.steps) {}
  void read(RequestBatch& batch) override;

 private:
  std::span<const Request> requests_;  // still to come
  std::span<const Step> steps_;
};

}  // namespace ampflow::suite
