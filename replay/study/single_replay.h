#pragma once
#include <functional>
#include <memory>

#include "replay/study/answer.h"
#include "replay/study/options.h"

namespace ampflow::study {

using OpenTrace = std::function<std::unique_ptr<traces::Trace>(const traces::ReadProgress&)>;

// All of `ampflow replay`, on a trace from anywhere.
Answer replay_and_report(const Options& options, const OpenTrace& open_trace);
// All of `ampflow validate`.
Answer validate_log(const Options& options);

}  // namespace ampflow::study
