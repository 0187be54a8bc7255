#pragma once
#include <array>
#include <cstdint>

namespace ampflow {

// What the tasks on a node share. CPU is counted in millionths of a core, the others in KB a second.
enum Resource : std::uint8_t { kCpu, kDisk, kBynet, kResources };

// What one task uses at full speed.
using Wants = std::array<std::uint32_t, kResources>;
// Of many tasks, or of a node.
using Rates = std::array<std::int64_t, kResources>;

inline constexpr std::int64_t kUnlimited = std::int64_t{1} << 62;
inline constexpr double kKbPerMb = 1024;

}  // namespace ampflow
