#include "traces/log/tables.h"

#include <algorithm>
#include <array>

namespace ampflow::traces {
namespace {

using enum Column::Type;

// clang-format off
constexpr auto kRequestColumns = std::to_array<Column>({
    {"StartTime", kTimestamp, true}, {"AMPCPUTime", kNumber, true}, {"FirstRespTime", kTimestamp},
    {"TotalFirstRespTime", kNumber}, {"ElapsedTime"}, {"NumOfActiveAMPs", kInteger}, {"FirstStepTime", kTimestamp},
    {"DelayTime", kNumber}, {"LockDelay", kNumber}, {"MaxAMPCPUTime", kNumber}, {"MaxCPUAmpNumber", kInteger},
    {"ParserCPUTime", kNumber}, {"ReqAWTTime", kNumber}, {"NumSteps", kInteger}, {"NumStepswPar", kInteger},
    {"MaxStepsInPar", kInteger}, {"ReqPhysIOKB", kNumber}, {"ReqIOKB", kNumber}, {"Statements", kInteger},
    {"IterationCount", kInteger}, {"RequestNum", kInteger}, {"CallNestingLevel", kInteger}, {"LSN", kInteger},
    {"DataCollectAlg", kInteger}, {"QueryID"}, {"SessionID"}, {"UserName"}, {"AppID"}, {"QueryBand"}, {"AcctString"},
    {"StatementType"}, {"SQLRowNo", kInteger}, {"WDName"}, {"WDID"}});

constexpr auto kStepColumns = std::to_array<Column>({
    {"QueryID", kText, true}, {"StepStartTime", kTimestamp, true}, {"StepStopTime", kTimestamp, true},
    {"CPUTime", kNumber, true}, {"StepLev1Num", kInteger}, {"StepLev2Num", kInteger}, {"StepName"},
    {"NumOfActiveAMPs", kInteger}, {"MaxAmpCPUTime", kNumber}, {"MaxCPUAmpNumber", kInteger}, {"IOcount", kNumber}});

constexpr auto kUtilityColumns = std::to_array<Column>({
    {"UtilityName", kText, true}, {"JobStartTime", kTimestamp, true}, {"JobEndTime", kTimestamp, true},
    {"DelayTime", kNumber}, {"LSN", kInteger}, {"SessionID"}, {"UserName"}, {"AppID"}, {"QueryBand"}, {"AcctString"},
    {"WDID"},
    {"Phase1StartTime", kTimestamp, true}, {"Phase1EndTime", kTimestamp, true}, {"Phase1TotalCPUTime", kNumber},
    {"Phase1MaxCPUTime", kNumber}, {"Phase1MaxCPUAmpNumber", kInteger}, {"Phase1MaxAWTUsage", kInteger},
    {"Phase2StartTime", kTimestamp}, {"Phase2EndTime", kTimestamp}, {"Phase2TotalCPUTime", kNumber},
    {"Phase2MaxCPUTime", kNumber}, {"Phase2MaxCPUAmpNumber", kInteger}, {"Phase2MaxAWTUsage", kInteger}});

constexpr auto kSummaryColumns = std::to_array<Column>({
    {"QueryCount", kNumber, true}, {"QuerySeconds", kNumber, true}, {"AMPCPUTime", kNumber, true},
    {"StartTime", kTimestamp}, {"CollectTimeStamp", kTimestamp}, {"SessionID"}});

constexpr auto kSawtColumns = std::to_array<Column>({
    {"TheDate", kDate, true}, {"TheTime", kText, true}, {"Secs", kInteger}, {"NodeID"}, {"InuseMax", kNumber, true},
    {"VprId", kInteger}, {"CollectIntervals", kInteger}, {"AWTLimit", kInteger}, {"MailBoxDepth", kNumber},
    {"FlowCtlCnt", kNumber}, {"FlowCtlTime", kNumber}, {"WorkTypeInuse00", kNumber}, {"WorkTypeInuse01", kNumber},
    {"WorkTypeInuse02", kNumber}, {"WorkTypeInuse08", kNumber}, {"WorkTypeInuse09", kNumber},
    {"WorkTypeInuse10", kNumber}});

constexpr auto kSpmaColumns = std::to_array<Column>({
    {"TheDate", kDate, true}, {"TheTime", kText, true}, {"Secs", kInteger}, {"NodeID", kText, true},
    {"NCPUs", kInteger, true}, {"CPUUExec", kNumber}, {"CPUUServ", kNumber}, {"Vproc1", kInteger}, {"VprocType1"}});

constexpr auto kSystemColumns = std::to_array<Column>({
    {"Nodes", kInteger, true}, {"AMPs", kInteger, true}, {"NCPUs", kInteger, true}});
// clang-format on

static_assert(kRequestColumns.size() == request_column::kWdId + 1);
static_assert(kStepColumns.size() == step_column::kIoCount + 1);
static_assert(kUtilityColumns.size() == utility_column::kPhase2 + int{utility_column::kPhaseColumns});
static_assert(kSawtColumns.size() == sawt_column::kInuse10 + 1);
static_assert(kSpmaColumns.size() == spma_column::kVprocType + 1);

constexpr auto kSchemas =
    std::to_array<Schema>({kRequestColumns, kStepColumns, kUtilityColumns, kSummaryColumns, kSawtColumns,
                           kSpmaColumns, kSystemColumns});

}  // namespace

std::span<const Schema> log_schemas() { return kSchemas; }

LogTable log_table(Schema schema) {
  return static_cast<LogTable>(std::ranges::find(kSchemas, schema.data(), &Schema::data) - kSchemas.begin());
}

}  // namespace ampflow::traces
