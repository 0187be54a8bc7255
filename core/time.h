#pragma once
#include <cstdint>
#include <string>

namespace ampflow {

// Simulated time is whole nanoseconds, so that no answer depends on rounding.
using Nanos = std::int64_t;
// For sums over many AMPs or requests, which outgrow 64 bits.
using WideNanos = __int128;

inline constexpr Nanos kMicrosecond = 1'000;
inline constexpr Nanos kMillisecond = 1'000'000;
inline constexpr Nanos kSecond = 1'000'000'000;
inline constexpr Nanos kDay = 86'400 * kSecond;
// Later than any event, with room left to add a duration.
inline constexpr Nanos kNever = Nanos{1} << 62;

constexpr double to_seconds(WideNanos ns) { return static_cast<double>(ns) / kSecond; }

// Rounds a non-negative number of nanoseconds to the nearest whole one, and stops at kNever.
constexpr Nanos round_nanos(double ns) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and std::llround is a library call
  return ns < static_cast<double>(kNever) ? static_cast<Nanos>(ns + 0.5) : kNever;
}

// Where a trace with no dates starts: 2000-01-01 00:00:00, in days since 1970.
inline constexpr std::int64_t kDefaultOriginDay = 10'957;

// A simulated instant on the calendar.
struct WallClock {
  WallClock(std::int64_t origin_day, Nanos at_ns);

  [[nodiscard]] std::string date() const;       // 2026-03-14
  [[nodiscard]] std::string to_second() const;  // 2026-03-14 09:15:07

  int year, month, day, hour, minute, second, microsecond;
};

}  // namespace ampflow
