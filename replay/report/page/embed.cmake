# cmake -P, in the folder of the bundles: writes the source file that defines what assets.h declares.
file(READ page.css style)
file(READ report.js report)
file(READ study.js study)
file(READ node_modules/uplot/LICENSE licence)
file(WRITE assets.cc "#include \"replay/report/page/assets.h\"
namespace ampflow::report::assets {
const std::string_view kStyle = R\"asset(${style})asset\";
const std::string_view kReportScript = R\"asset(${report})asset\";
const std::string_view kStudyScript = R\"asset(${study})asset\";
const std::string_view kUplotLicence = R\"asset(${licence})asset\";
}
")
