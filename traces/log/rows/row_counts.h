#pragma once
#include <array>
#include <cstdint>
#include <string_view>

namespace ampflow::traces {

// Why a row of a log is not replayed.
enum Skip : std::uint8_t {
  kUnanswered,
  kStrayDate,
  kRepeated,
  kCallWrapper,
  kPartOfUtility,
  kOtherUtility,
  kUnfinishedStep,
  kRepeatedStep,
  kOrphanStep,
  kRepeatedUsage,
  kSkips
};
// Each completes "Rows left out because they".
inline constexpr std::array<std::string_view, kSkips> kSkipReasons = {
    "have no FirstRespTime",
    "have a stray date, far from the rest of their row or of the log",
    "repeat a request",
    "are a CALL whose own statements are in the log",
    "belong to a job in the utility log",
    "are utility jobs other than a load or an export, or have no phases",
    "are steps with no start or stop time",
    "repeat a step",
    "are steps that match no request by QueryID and time (a spreadsheet rounds QueryID)",
    "repeat a row of ResUsage or of the summary table"};

struct RowCounts {
  std::array<std::uint64_t, kSkips> skipped{};
  std::uint64_t unmeasured = 0;  // requests with no CPU or no number of AMPs
  std::uint64_t stray_first_steps = 0;
  std::uint64_t steps = 0;
};

}  // namespace ampflow::traces
