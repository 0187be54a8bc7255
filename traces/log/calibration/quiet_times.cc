#include "traces/log/calibration/quiet_times.h"

#include <algorithm>
#include <bit>

namespace ampflow::traces {
namespace {

constexpr std::size_t kSampleMax = 128;
constexpr std::size_t kEnoughOfASize = 16;
constexpr std::size_t kEnoughForARange = 3;

std::uint64_t key_of_any_size(const Run& run) { return std::uint64_t{run.likeness} << 8; }

// Sizes go by factors of four in CPU time.
std::uint64_t key_of_size(const Run& run) {
  const auto cpu_ms = static_cast<std::uint64_t>(run.cpu_basis_s() * 1000);
  return key_of_any_size(run) + 1 + std::bit_width(cpu_ms) / 2;
}

// A small sample understates its range, and so has it widened.
Estimate estimate_of(std::vector<float> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  // A few examples come from the edge of a busy time, where some were slowed after all.
  const double likely = values[values.size() / (values.size() < kEnoughOfASize ? 3 : 2)];
  if (values.size() < kEnoughForARange) return {.likely = likely};
  const std::size_t outliers = values.size() / 48;
  const double low = values[outliers];
  const double high = values[values.size() - 1 - outliers];
  const double widening = 1 + 4 * (1 - low / high) / static_cast<double>(values.size());
  return {low / widening, likely, high * widening};
}

double relative_range(const Estimate& estimate) { return 1 - estimate.low / estimate.high; }

}  // namespace

template <class Value>
void QuietTimes::Sample<Value>::add(const Value& value) {
  if ((seen++ & (stride - 1)) != 0) return;
  values.push_back(value);
  if (values.size() < kSampleMax) return;
  for (std::size_t kept = 0; kept < kSampleMax / 2; ++kept) values[kept] = values[2 * kept];
  values.resize(kSampleMax / 2);
  stride *= 2;
}

void QuietTimes::add(const Run& run, double demand_s) {
  if (demand_s <= 0) return;
  const double excess_s = run.busiest_cpu_s - run.cpu_s / run.amps;
  const Stretches stretches = {
      static_cast<float>(demand_s / run.cpu_basis_s()),
      static_cast<float>(std::max(demand_s - excess_s, 1e-6) / std::max(run.cpu_basis_s() - excess_s, 1e-6))};
  for (const std::uint64_t key : {key_of_any_size(run), key_of_size(run)}) kinds_[key].cpu.add(stretches);
}

void QuietTimes::add_hold(const Run& run) {
  if (run.awt_s <= 0 || run.work_s() <= 0) return;
  kinds_[key_of_any_size(run)].awt.add(static_cast<float>(run.work_s() * run.amps / run.awt_s));
}

void QuietTimes::summarize() {
  for (auto& [key, kind] : kinds_) {
    const auto estimate = [&](float Stretches::* stretch) {
      std::vector<float> values(kind.cpu.values.size());
      std::ranges::transform(kind.cpu.values, values.begin(), stretch);
      return estimate_of(std::move(values));
    };
    kind.cpu_stretch = estimate(&Stretches::of_busiest);
    kind.awt_stretch = estimate_of(kind.awt.values);
    // Only if the busiest AMP's CPU explains the times much better than the average does.
    kind.skew_waits = kind.cpu_stretch.known() &&
                      2 * relative_range(kind.cpu_stretch) < relative_range(estimate(&Stretches::of_average));
  }
}

const QuietTimes::Kind* QuietTimes::find(std::uint64_t key) const {
  const auto found = kinds_.find(key);
  return found == kinds_.end() ? nullptr : &found->second;
}

Estimate QuietTimes::cpu_stretch_of(const Run& run) const {
  const Kind* any_size = find(key_of_any_size(run));
  if (any_size == nullptr) return {};
  const Estimate& all = any_size->cpu_stretch;
  const Kind* same_size = find(key_of_size(run));
  if (same_size == nullptr || same_size->cpu.values.size() < kEnoughOfASize) return all;
  // Long requests seldom fit into a quiet time, so the range of one size may be too narrow.
  const Estimate& own = same_size->cpu_stretch;
  return {std::min(all.low, own.low), own.likely, std::max(all.high, own.high)};
}

bool QuietTimes::skew_waits(const Run& run) const {
  const Kind* kind = run.amps > 1 ? find(key_of_any_size(run)) : nullptr;
  return kind != nullptr && kind->skew_waits;
}

void QuietTimes::describe(Run& run) const {
  run.cpu_stretch = cpu_stretch_of(run);
  run.skew_waits = skew_waits(run);
  if (const Kind* kind = run.awt_s > 0 ? find(key_of_any_size(run)) : nullptr)
    run.awt_stretch = kind->awt_stretch;
}

}  // namespace ampflow::traces
