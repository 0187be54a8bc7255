#pragma once
#include <string>

#include "replay/analysis/timeline.h"
#include "replay/report/summary.h"

// Each page is one file that needs no network. Its script, in page/, draws it from the JSON inside it.
namespace ampflow::report {

// `json` is what summary.json holds.
std::string report_page(const Summary& summary, const Json& json, const analysis::Timeline& timeline);
// For what `sweep --json` or `size --json` prints.
std::string chart_page(const Json& study);

}  // namespace ampflow::report
