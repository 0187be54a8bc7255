#include "replay/planning/size_range.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/settings/system_file.h"

namespace ampflow::planning {
namespace {

// A setting by the last part of its key. Of any other, the least is best and nothing is assumed.
struct Nature {
  std::string_view name;
  bool highest_is_best = false;
  bool one_way = false;
  bool zero_is_unlimited = false;
};

constexpr auto kNatures = std::to_array<Nature>({
    {.name = "nodes", .one_way = true},
    {.name = "cores_per_node", .one_way = true},
    {.name = "cpu_speed", .one_way = true},
    {.name = "disk_mb_per_s", .one_way = true, .zero_is_unlimited = true},
    {.name = "bynet_mb_per_s", .one_way = true, .zero_is_unlimited = true},
    {.name = "arrival_rate", .highest_is_best = true, .one_way = true},
    {.name = "requests", .highest_is_best = true, .one_way = true},
    {.name = "data", .highest_is_best = true, .one_way = true},
    {.name = "latency_us", .highest_is_best = true, .one_way = true},
    {.name = "restart_s", .highest_is_best = true},
    {.name = "until_s", .highest_is_best = true},
    {.name = "skew", .highest_is_best = true},
    {.name = "max_load_tasks", .highest_is_best = true},
    {.name = "max_load_awt", .highest_is_best = true},
    {.name = "throttle", .highest_is_best = true, .zero_is_unlimited = true},
    {.name = "rate", .highest_is_best = true, .zero_is_unlimited = true},
    {.name = "max_stream_sessions", .highest_is_best = true, .zero_is_unlimited = true},
});

Nature nature_of(const std::string& key) {
  const auto* const found = std::ranges::find(kNatures, traces::KeyParts(key).last, &Nature::name);
  return found == kNatures.end() ? Nature{} : *found;
}

[[noreturn]] void refuse(const std::string& range, const std::string& what) {
  throw InputError({.where = "--vary",
                    .what = what,
                    .found = excerpt(range),
                    .fix = "write it like --vary system.nodes=1..64; ampflow sweep takes a list of values"});
}

// Throws InputError unless the setting can take it.
traces::Setting checked(const std::string& key, const std::string& value) {
  traces::Setting setting = traces::parse_assignment("--vary", key + "=" + value);
  traces::SettingChanges().add(setting);
  return setting;
}

bool takes_fractions(const std::string& key, double low, double high) {
  try {
    checked(key, fmt::to_string(low + std::min(high - low, 1.0) / 2));
  } catch (const InputError&) {
    return false;
  }
  return true;
}

std::vector<double> ascending_values(double low, double high, bool whole) {
  // Digits have no end towards 0.
  const double floor = low > 0 || whole ? low : high / 1000;
  std::vector<double> values = {low};
  for (int exponent = -9; exponent <= 15; ++exponent) {
    double scale = 1;
    for (int digit = 0; digit < std::abs(exponent); ++digit) scale *= 10;
    for (int digits = 100; digits < 1000; ++digits) {
      const double value = exponent < 0 ? digits / scale : digits * scale;
      if (value > floor && value < high && (!whole || value == std::floor(value))) values.push_back(value);
    }
  }
  if (high > low) values.push_back(high);
  return values;
}

}  // namespace

SizeRange::SizeRange(const std::string& range, Prefer prefer)
    : ends(trimmed(range.substr(range.rfind('=') + 1))) {
  const std::size_t dots = ends.find("..");
  if (dots == std::string::npos || range.find('=') == std::string::npos)
    refuse(range, "this is not KEY=LO..HI");
  key = traces::parse_assignment("--vary", range).key;
  const std::optional<double> low = checked(key, ends.substr(0, dots)).as_number;
  const std::optional<double> high = checked(key, ends.substr(dots + 2)).as_number;
  if (!low || !high) refuse(range, "the ends of the range are not numbers");
  if (*low > *high) refuse(range, "the range runs backward");

  const Nature nature = nature_of(key);
  whole = !takes_fractions(key, *low, *high);
  highest_is_best = prefer == Prefer::kByKey ? nature.highest_is_best : prefer == Prefer::kHighest;
  one_way = nature.one_way && highest_is_best == nature.highest_is_best;
  values = ascending_values(*low, *high, whole);
  if (nature.zero_is_unlimited && *low == 0) std::ranges::rotate(values, values.begin() + 1);
  if (highest_is_best) std::ranges::reverse(values);
}

WhatIf SizeRange::what_if(std::size_t index) const { return {fmt::format("{}={}", key, values[index])}; }

}  // namespace ampflow::planning
