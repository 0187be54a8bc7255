#pragma once
#include <string>

#include "replay/analysis/diagnosis/diagnosis.h"

// A finding that has a cause, in words.
namespace ampflow::report {

// Such as "too little CPU".
std::string_view cause_words(const analysis::Finding& finding);
// A sentence.
std::string who_saturated(const analysis::Finding& finding, std::int64_t origin_day);
// Such as "a throttle (system.throttle) or more AWTs (awt.total)".
std::string remedy(const analysis::Finding& finding);

}  // namespace ampflow::report
