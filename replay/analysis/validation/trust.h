#pragma once
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "replay/analysis/validation/comparison.h"

namespace ampflow::analysis {

// From the best to the worst.
enum class Trust : std::uint8_t { kTrust, kRough, kDistrust };
inline constexpr auto kTrustNames = std::to_array<std::string_view>({"trust", "rough", "distrust"});

struct TrustCheck {
  std::string_view name;
  Trust trust = Trust::kTrust;  // the most that it allows
  std::string finding;
  std::string remedy{};
};

struct TrustVerdict {
  Trust trust = Trust::kTrust;
  std::vector<TrustCheck> checks;
};

// Calibration makes a log replay as logged, so that alone earns no trust. The rest of the checks ask what the
// trace rests on, and whether it agrees with measurements that it was not made from.
TrustVerdict judge_trust(const LogComparison& comparison, const traces::LogFacts& log);

}  // namespace ampflow::analysis
