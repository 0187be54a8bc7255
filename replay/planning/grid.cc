#include "replay/planning/grid.h"

#include <fmt/format.h>

#include <exception>
#include <set>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/settings/system_file.h"
#include "traces/text/numbers.h"

namespace ampflow::planning {
namespace {

constexpr std::size_t kPointsMax = 10'000;

[[noreturn]] void refuse(const std::string& list, const std::string& what) {
  throw InputError({.where = "--vary",
                    .what = what,
                    .found = excerpt(list),
                    .fix = "write it like --vary awt.total=80,120 or --vary system.nodes=2..8"});
}

[[noreturn]] void refuse_size() {
  throw InputError({.where = "--vary",
                    .what = fmt::format("this makes more than {} runs", kPointsMax),
                    .fix = "give fewer values, or let ampflow size search the range"});
}

// At the commas that are outside brackets and quotes.
std::vector<std::string> split_values(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  bool quoted = false;
  for (const char c : text) {
    if (c == '"') quoted = !quoted;
    if (!quoted) depth += static_cast<int>(c == '[') - static_cast<int>(c == ']');
    if (c == ',' && depth == 0 && !quoted) {
      values.emplace_back();
    } else {
      values.back() += c;
    }
  }
  for (std::string& value : values) value = std::string(trimmed(value));
  return values;
}

// 2..4 stands for 2, 3, 4. Dots with no number before them belong to a path.
std::vector<std::string> spelled_out(const std::string& list, const std::string& value) {
  using traces::DecimalMark;
  const std::size_t dots = value.find("..");
  if (dots == std::string::npos || !traces::parse_number(value.substr(0, dots), DecimalMark::kPoint))
    return {value};
  const auto first = traces::parse_integer(value.substr(0, dots), DecimalMark::kPoint);
  const auto last = traces::parse_integer(value.substr(dots + 2), DecimalMark::kPoint);
  if (!first || !last || *first < 0 || *first > *last)
    refuse(list, "a range in a sweep runs upward over whole numbers");
  if (*last - *first >= std::int64_t{kPointsMax}) refuse_size();
  std::vector<std::string> values(*last - *first + 1);
  for (std::int64_t index = 0; index < std::ssize(values); ++index)
    values[index] = fmt::to_string(*first + index);
  return values;
}

void check_assignments(std::span<const std::string> assignments, const std::string& encoding) {
  std::vector<std::exception_ptr> refusals;
  for (const std::string& assignment : assignments) {
    const traces::Setting setting = traces::parse_assignment("--vary", assignment);
    try {
      traces::SettingChanges().add(setting, encoding);
    } catch (const InputError&) {
      if (!setting.as_number) throw;
      refusals.push_back(std::current_exception());
    }
  }
  if (refusals.size() == assignments.size()) std::rethrow_exception(refusals.front());
}

std::vector<std::string> assignments_of(const std::string& list, const std::string& key) {
  std::vector<std::string> assignments;
  for (const std::string& value :
       split_values(list.substr(list.find('=', list.find(key) + key.size()) + 1))) {
    if (value.empty()) refuse(list, "a value is missing");
    for (const std::string& one : spelled_out(list, value))
      assignments.push_back(fmt::format("{}={}", key, one));
  }
  return assignments;
}

}  // namespace

Grid::Grid(std::span<const std::string> lists, const std::string& encoding) {
  std::set<std::string> seen;
  for (const std::string& list : lists) {
    const std::string& key = keys.emplace_back(traces::parse_assignment("--vary", list).key);
    if (!seen.insert(traces::KeyParts(key).plain()).second) refuse(list, "this key is varied twice");
    const std::vector<std::string> assignments = assignments_of(list, key);
    if (points.size() * assignments.size() > kPointsMax) refuse_size();
    check_assignments(assignments, encoding);

    std::vector<WhatIf> longer;
    for (const WhatIf& point : points) {
      for (const std::string& assignment : assignments) longer.emplace_back(point).push_back(assignment);
    }
    points = std::move(longer);
  }
}

}  // namespace ampflow::planning
