#include "traces/settings/setting.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/input_error.h"
#include "core/limits.h"
#include "core/text.h"
#include "traces/settings/moment_text.h"
#include "traces/text/decoder.h"

namespace ampflow::traces {
double Setting::number(double min, double max) const {
  if (!as_number || std::isnan(*as_number) || *as_number < min || *as_number > max)
    refuse(fmt::format("a number from {} to {}", min, max));
  return *as_number;
}

double Setting::amount(double min, double max) const {
  if (!as_number || std::isnan(*as_number) || (*as_number != 0 && (*as_number < min || *as_number > max)))
    refuse(fmt::format("a number from {} to {}, or 0 for none", min, max));
  return *as_number;
}

std::int64_t Setting::whole_number(std::int64_t min, std::int64_t max) const {
  if (!as_number || *as_number != std::floor(*as_number) || *as_number < static_cast<double>(min) ||
      *as_number > static_cast<double>(max)) {
    refuse(fmt::format("a whole number from {} to {}", min, max));
  }
  return static_cast<std::int64_t>(*as_number);
}

std::size_t Setting::choice(std::span<const std::string_view> names) const {
  const auto found = std::ranges::find(names, lower_case(text));
  if (found == names.end()) refuse(fmt::format("one of {}", fmt::join(names, ", ")));
  return found - names.begin();
}

bool Setting::flag() const { return choice(std::to_array<std::string_view>({"false", "true"})) == 1; }

int Setting::count_or_flag(int max) const {
  const std::string word = lower_case(text);
  return word == "true" || word == "false" ? static_cast<int>(flag()) : integer(0, max);
}

std::vector<double> Setting::weights(std::string_view meaning) const {
  constexpr double kWeightMax = 1e18;
  std::vector<double> numbers;
  for (const Setting& item : items()) numbers.push_back(item.as_number.value_or(-1));
  if (!std::ranges::all_of(numbers, [](double weight) { return weight >= 0 && weight <= kWeightMax; }) ||
      std::ranges::none_of(numbers, [](double weight) { return weight > 0; })) {
    refuse(fmt::format("a list of numbers, {}, none negative and not all 0, such as [100, 400]", meaning));
  }
  return numbers;
}

std::string Setting::name() const {
  if (text.empty() || !is_name(text))
    refuse(fmt::format("a name, in UTF-8 and of at most {} bytes", limits::kNameBytes));
  return text;
}

std::vector<std::string> Setting::names() const {
  if (!is_list()) return {name()};
  std::vector<std::string> all;
  for (const Setting& item : items()) all.push_back(item.name());
  return all;
}

Moment Setting::moment() const {
  const std::optional<Moment> parsed = parse_moment(text);
  if (!parsed) refuse(R"(seconds on the trace's clock, a time such as "10:30", or "2026-03-14 10:30")");
  return *parsed;
}

Nanos Setting::time_of_day() const {
  const std::optional<Nanos> parsed = parse_time_of_day(text);
  if (!parsed) refuse(R"(a time from "00:00" to "24:00")");
  return *parsed;
}

std::string Setting::path() const {
  std::string file = folder / name();
  std::error_code error;
  if (!std::filesystem::exists(file, error))
    refuse(fmt::format("the name of a file; there is none at {}", printable(file)));
  return file;
}

void Setting::refuse(const std::string& wanted) const {
  throw InputError({.where = where,
                    .what = printable(key) + " cannot have this value",
                    .found = excerpt(is_list() ? toml : text),
                    .fix = "give " + wanted +
                           (text.ends_with('%') ? ", with no % sign; as a factor, 20% more is 1.2" : "")});
}

bool is_name(std::string_view text) {
  return text.size() <= limits::kNameBytes && text.find('\0') == std::string_view::npos && is_utf8(text);
}

KeyParts::KeyParts(std::string_view key) {
  const std::size_t first_dot = key.find('.');
  const std::size_t last_dot = key.rfind('.');
  if (first_dot != std::string_view::npos) section = lower_case(key.substr(0, first_dot));
  if (first_dot < last_dot) name = lower_case(key.substr(first_dot + 1, last_dot - first_dot - 1));
  if (name.size() > 2 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
  last = lower_case(key.substr(last_dot + 1));
}

std::string KeyParts::with_name(const std::string& part) const {
  return (section.empty() ? "" : section + ".") + (name.empty() ? "" : part + ".") + last;
}

void refuse_unknown_key(const Setting& setting, std::span<const std::string> known, std::string_view page) {
  const std::string pattern = KeyParts(setting.key).pattern();
  const auto same_ending =
      std::ranges::find_if(known, [&](const std::string& one) { return one.ends_with("." + pattern); });
  throw InputError(
      {.where = setting.where,
       .what = "no such setting",
       .found = excerpt(setting.key),
       .fix = fmt::format("the nearest is {}; {} lists them all",
                          same_ending != known.end() ? *same_ending : nearest(pattern.substr(0, 256), known),
                          page)});
}

}  // namespace ampflow::traces
