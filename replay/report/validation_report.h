#pragma once
#include <string>

#include "replay/analysis/validation/trust.h"
#include "replay/report/result_json.h"

namespace ampflow::report {

struct Validation {
  const traces::TraceFacts& facts;
  analysis::LogComparison comparison;
  analysis::TrustVerdict verdict;
};

std::string validation_text(const Validation& validation);
Json validation_json(const Validation& validation);

}  // namespace ampflow::report
