#pragma once
#include <cstddef>

#include "core/time.h"

// What ampflow accepts. docs/formats.md states each of these.
namespace ampflow::limits {

inline constexpr int kAmps = 16'200;
inline constexpr int kCoresPerNode = 10'000'000;
inline constexpr std::size_t kStepsPerRequest = 65'535;
inline constexpr std::uint64_t kRequests = 68'000'000'000;
inline constexpr std::size_t kWorkloads = 4'096;
inline constexpr std::size_t kTables = 65'535;
inline constexpr std::size_t kStreams = 1'000'000;
inline constexpr std::size_t kSessions = 50'000'000;
inline constexpr int kStreamSessions = 10'000;
inline constexpr int kPackRows = 2'430;
inline constexpr int kTargetTables = 5;
inline constexpr std::int64_t kRows = 1'000'000'000'000;
inline constexpr std::int64_t kKeys = 0xFFFF'FFFA;
inline constexpr std::size_t kFileKeys = 10'000'000;
inline constexpr double kStreamRowsPerMin = 1e12;
inline constexpr double kStepDataMb = 1e10;
inline constexpr std::size_t kListEntries = 1'000;  // faults, node groups, rules
inline constexpr std::size_t kWindows = 24;
inline constexpr double kZipf = 10;
inline constexpr std::size_t kColumns = 4'096;
inline constexpr std::size_t kNameBytes = 32'768;
// Of the workloads, tables and streams together, with a byte to end each.
inline constexpr std::size_t kAllNamesBytes = std::size_t{64} << 20;
inline constexpr std::size_t kRowBytes = std::size_t{16} << 20;
// One after another, with no data. A spreadsheet may save a million.
inline constexpr std::size_t kIdleLines = 10'000'000;
inline constexpr std::size_t kSystemFileBytes = std::size_t{64} << 20;
inline constexpr std::size_t kSystemFileKeys = 500'000;
inline constexpr std::size_t kSystemFileValues = 10'000'000;
inline constexpr std::size_t kListValues = 65'535;
inline constexpr int kKeyParts = 16;
inline constexpr std::int64_t kSawtRows = 250'000'000;

inline constexpr Nanos kYear = 365 * kDay;
// Any one duration in a trace: a demand, a think time, a parse time.
inline constexpr Nanos kDurationNs = 1'000'000'000 * kSecond / 10;
// What a slow CPU or a down AMP may make of one.
inline constexpr Nanos kScaledDurationNs = 3 * kDurationNs;
// The last arrival, which leaves room for Unix times as `at_s`.
inline constexpr Nanos kArrivalNs = 100 * kYear;
// A replay still running at this time is given up.
inline constexpr Nanos kClockNs = 120 * kYear;

}  // namespace ampflow::limits
