#pragma once
#include <cstdint>
#include <span>

#include "traces/text/header.h"

// The tables that a log may be made of, and the columns that are read from each. None holds SQL text, so
// that is dropped as a row is split.
namespace ampflow::traces {

enum class LogTable : std::uint8_t { kRequests, kSteps, kUtilities, kSummary, kSawt, kSpma, kSystem };

// In the order of LogTable.
std::span<const Schema> log_schemas();
inline Schema log_schema(LogTable table) { return log_schemas()[static_cast<std::size_t>(table)]; }
// `schema` is one of log_schemas().
LogTable log_table(Schema schema);

// Each column's index in its schema.
// clang-format off
namespace request_column {
enum : std::uint8_t {
  kStartTime, kCpuTime, kFirstRespTime, kTotalFirstRespTime, kElapsedTime, kActiveAmps, kFirstStepTime, kDelayTime,
  kLockDelay, kMaxCpuTime, kMaxCpuAmp, kParserCpuTime, kAwtTime, kNumSteps, kNumStepsWithParallel, kMaxStepsInParallel,
  kPhysicalKb, kLogicalKb, kStatements, kIterations, kRequestNum, kNestingLevel, kLsn, kCollectAlg, kQueryId, kSessionId,
  kUserName, kAppId, kQueryBand, kAccount, kStatementType, kSqlRow, kWdName, kWdId
};
}
namespace step_column {
enum : std::uint8_t {
  kQueryId, kStartTime, kStopTime, kCpuTime, kLevel1, kLevel2, kName, kActiveAmps, kMaxCpuTime, kMaxCpuAmp, kIoCount
};
}
namespace utility_column {
// A phase's columns count from kPhase1 or kPhase2.
enum : std::uint8_t { kPhaseStart, kPhaseEnd, kPhaseCpuTime, kPhaseMaxCpuTime, kPhaseMaxCpuAmp, kPhaseAwts, kPhaseColumns };
enum : std::uint8_t {
  kName, kStartTime, kEndTime, kDelayTime, kLsn, kSessionId, kUserName, kAppId, kQueryBand, kAccount, kWdId, kPhase1,
  kPhase2 = kPhase1 + int{kPhaseColumns}
};
}
namespace summary_column {
enum : std::uint8_t { kCount, kSeconds, kCpuTime, kStartTime, kCollectTime, kSessionId };
}
// ResUsageSAWT and ResUsageSPMA begin alike.
namespace usage_column {
enum : std::uint8_t { kDate, kTime, kSecs, kNode, kOwnColumns };
}
namespace sawt_column {
enum : std::uint8_t {
  kInuseMax = usage_column::kOwnColumns, kAmp, kIntervals, kLimit, kQueued, kFlowControlCount, kFlowControlMs,
  kInuse00, kInuse01, kInuse02, kInuse08, kInuse09, kInuse10
};
}
namespace spma_column {
enum : std::uint8_t { kCpus = usage_column::kOwnColumns, kExecCs, kServiceCs, kVprocs, kVprocType };
}
namespace system_column {
enum : std::uint8_t { kNodes, kAmps, kCpus };
}
// clang-format on

}  // namespace ampflow::traces
