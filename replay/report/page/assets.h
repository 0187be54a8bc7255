#pragma once
#include <string_view>

// The build bundles this folder with uPlot, and defines these.
namespace ampflow::report::assets {

extern const std::string_view kStyle;
extern const std::string_view kReportScript;
extern const std::string_view kStudyScript;
extern const std::string_view kUplotLicence;

}  // namespace ampflow::report::assets
