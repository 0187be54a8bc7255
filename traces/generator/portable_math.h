#pragma once
#include <bit>
#include <cstdint>
#include <numbers>

// The last bit of std::log and std::exp differs between machines. These use only IEEE arithmetic, and are
// good to nine digits.
namespace ampflow::traces {

inline constexpr int kMantissaBits = 52;

// `x` is positive and normal.
constexpr double portable_log(double x) {
  // x = m * 2^exponent with m near 1, where the series of log((1 + s) / (1 - s)) is short.
  const auto bits = std::bit_cast<std::int64_t>(x);
  const std::int64_t exponent =
      (bits - std::bit_cast<std::int64_t>(std::numbers::sqrt2 / 2)) >> kMantissaBits;
  const auto m = std::bit_cast<double>(bits - (exponent << kMantissaBits));
  const double s = (m - 1) / (m + 1);
  double series = 0;
  for (const double term : {2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2.0})
    series = series * (s * s) + term;
  return static_cast<double>(exponent) * std::numbers::ln2 + s * series;
}

// `x` is within 700 of 0.
constexpr double portable_exp(double x) {
  const auto exponent = static_cast<std::int64_t>(x * std::numbers::log2e + (x < 0 ? -0.5 : 0.5));
  const double rest = x - static_cast<double>(exponent) * std::numbers::ln2;
  double series = 0;
  for (const double term :
       {1.0 / 40'320, 1.0 / 5'040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1.0, 1.0})
    series = series * rest + term;
  return std::bit_cast<double>(std::bit_cast<std::int64_t>(series) + (exponent << kMantissaBits));
}

}  // namespace ampflow::traces
