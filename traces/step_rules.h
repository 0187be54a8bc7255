#pragma once
#include <optional>
#include <span>
#include <string_view>

#include "core/request.h"

// What the engine takes for granted about a request's steps, whichever format they come from.
namespace ampflow::traces {

struct StepFault {
  std::size_t step;
  std::string_view column;  // of the trace CSV
  std::string_view what;
  std::string_view fix;
};

// A request with no step of these kinds cannot have a fault.
constexpr bool has_rules(StepKind kind) { return kind == StepKind::kGroup || kind >= StepKind::kLock; }

// `steps` are those of one request, in the order in which they run.
std::optional<StepFault> find_step_fault(std::span<const Step> steps);

}  // namespace ampflow::traces
