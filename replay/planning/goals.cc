#include "replay/planning/goals.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/input_error.h"
#include "core/text.h"
#include "replay/report/wording.h"
#include "traces/text/numbers.h"

namespace ampflow::planning {
namespace {

// Lower case, with a[0] as a.0, and without the quotes that TOML would want around a name.
std::string plain(std::string_view path) {
  std::string text = lower_case(path);
  std::ranges::replace(text, '[', '.');
  std::erase_if(text, [](char c) { return c == ']' || c == '"'; });
  return text.starts_with("result.") ? text.substr(text.find('.') + 1) : text;
}

// The numbers of a result by their dotted paths. Names may hold dots, so a path is never split.
class Fields {
 public:
  explicit Fields(const Json& result) { collect(result, ""); }

  // The path as the result spells it, or null.
  [[nodiscard]] const std::string* find(const std::string& path) const {
    auto found = std::ranges::find(paths_, path);
    if (found == paths_.end()) found = std::ranges::find(paths_, plain(path), plain);
    return found == paths_.end() ? nullptr : &*found;
  }
  [[nodiscard]] Json value(const std::string& path) const {
    const std::string* found = find(path);
    return found == nullptr ? Json() : *values_[found - paths_.data()];
  }
  // Whether it leads into a list or object that only a replay fills.
  [[nodiscard]] bool may_come(const std::string& path) const {
    return std::ranges::any_of(unfilled_, [&](const auto& list) { return plain(path).starts_with(list); });
  }
  [[nodiscard]] const std::string& nearest_to(const std::string& path) const {
    const auto shortened = std::ranges::find_if(paths_, [part = "." + plain(path) + "."](const auto& known) {
      return ("." + plain(known) + ".").find(part) != std::string::npos;
    });
    return shortened != paths_.end() ? *shortened : nearest(plain(path).substr(0, 256), paths_);
  }

 private:
  void collect(const Json& node, const std::string& prefix) {
    if (node.empty()) unfilled_.push_back(plain(prefix));
    for (const auto& [key, child] : node.items()) {
      if (child.is_structured()) collect(child, prefix + key + ".");
      if (!child.is_number()) continue;
      paths_.push_back(prefix + key);
      values_.push_back(&child);
    }
  }

  std::vector<std::string> paths_;
  std::vector<const Json*> values_;
  std::vector<std::string> unfilled_;
};

bool is_checked(const Json& checks, const std::string& field) {
  return std::ranges::any_of(checks, [&](const Json& check) { return check.at("field") == field; });
}

// A goal on the number of failed or rejected requests says how many will do.
void add_lost_requests(const Json& result, const Json& checks, Json& obstacles) {
  for (const std::string fate : {"failed", "rejected"}) {
    const std::uint64_t count = result.at("requests").at(fate);
    if (count == 0 || is_checked(checks, "requests." + fate)) continue;
    obstacles.push_back(fmt::format("The figures leave out {} {}.", report::grouped(count),
                                    fate + (count == 1 ? " request" : " requests")));
  }
}

// The times of no requests are all 0, which would meet any limit.
void add_idle_workloads(const Json& result, const Json& checks, Json& obstacles) {
  for (const auto& [name, workload] : result.at("workloads").items()) {
    const std::string prefix = "workloads." + name + ".";
    const auto is_its_time = [&](const Json& check) {
      const std::string field = check.at("field");
      return field.starts_with(prefix + "response_s.") || field.starts_with(prefix + "mean_wait_s.");
    };
    if (workload.at("requests") == 0 && std::ranges::any_of(checks, is_its_time))
      obstacles.push_back(fmt::format("No request of the workload {} was completed.", excerpt(name)));
  }
}

Json obstacles_in(const Json& result, const Json& checks) {
  if (result.at("verdict") == "overloaded")
    return Json::array({"The replay was given up, as the system could not keep up."});
  Json obstacles = Json::array();
  add_lost_requests(result, checks, obstacles);
  if (result.at("requests").at("completed") == 0) {
    obstacles.push_back("No request was completed.");
  } else {
    add_idle_workloads(result, checks, obstacles);
  }
  if (const Json& slip = result.at("session_wait_s"); slip.value("growing", false)) {
    obstacles.push_back(fmt::format("Sessions fall ever further behind the trace, by up to {}.",
                                    report::duration(slip.at("max"))));
  }
  return obstacles;
}

}  // namespace

Goals::Goal::Goal(const std::string& written) : text(trimmed(written)) {
  const auto refuse = [&](const std::string& what) {
    throw InputError({.where = "--goal",
                      .what = what,
                      .found = excerpt(text),
                      .fix = "write a field, one of <= < >= > ==, and a plain number, all in quotes: --goal "
                             "\"response_s.p95<=0.5\""});
  };
  // From the right, since a workload's name may hold these signs too.
  constexpr std::string_view kSigns = "<>=!";
  const std::size_t end = text.find_last_of(kSigns) + 1;
  const std::size_t begin = end == 0 ? 0 : text.find_last_not_of(kSigns, end - 1) + 1;
  field = trimmed(std::string_view(text).substr(0, begin));
  comparison = text.substr(begin, end - begin);
  if (comparison == "=") comparison = "==";
  constexpr auto kComparisons = std::to_array<std::string_view>({"<=", "<", ">=", ">", "=="});
  if (field.empty() || std::ranges::count(kComparisons, comparison) == 0) refuse("this is not a comparison");

  const std::string_view number = trimmed(std::string_view(text).substr(end));
  const std::optional<double> parsed = traces::parse_number(number, traces::DecimalMark::kPoint);
  if (!parsed || !std::isfinite(*parsed) || number.find(',') != std::string_view::npos)
    refuse("the limit is not a number; times are in seconds, with a decimal point");
  limit = *parsed;
}

bool Goals::Goal::met_by(double value) const {
  return comparison.find(value < limit ? '<' : value > limit ? '>' : '=') != std::string::npos;
}

Goals::Goals(std::span<const std::string> texts) : goals_(texts.begin(), texts.end()) {}

void Goals::check_fields(const Json& blank) const {
  if (empty()) return;
  const Fields fields(blank);
  for (const Goal& goal : goals_) {
    if (fields.find(goal.field) != nullptr || fields.may_come(goal.field)) continue;
    throw InputError({.where = "--goal",
                      .what = "the result has no such number",
                      .found = excerpt(goal.field),
                      .fix = fmt::format("the nearest is {}; ampflow replay --json shows them all",
                                         printable(fields.nearest_to(goal.field)))});
  }
}

Json Goals::judge(const Json& result) const {
  const Fields fields(result);
  Json checks = Json::array();
  bool all_met = true;
  for (const Goal& goal : goals_) {
    const std::string* field = fields.find(goal.field);
    const Json value = fields.value(goal.field);
    const bool met = value.is_number() && goal.met_by(value);
    all_met &= met;
    checks.push_back({{"goal", goal.text},
                      {"field", field != nullptr ? *field : goal.field},
                      {"comparison", goal.comparison},
                      {"limit", goal.limit},
                      {"value", value},
                      {"met", met}});
  }
  const Json obstacles = obstacles_in(result, checks);
  return {{"met", all_met && obstacles.empty()}, {"checks", checks}, {"obstacles", obstacles}};
}

std::string goals_text(const Json& verdict) {
  const Json& obstacles = verdict.at("obstacles");
  std::vector<std::vector<std::string>> rows;
  for (const Json& check : verdict.at("checks")) {
    const Json& value = check.at("value");
    const char* within = obstacles.empty() ? "met" : "void";
    rows.push_back({check.at("met") ? within : "MISSED", printable(check.at("goal").get<std::string>()),
                    value.is_null() ? "has no value" : fmt::format("is {:.7g}", value.get<double>())});
  }
  std::string text = verdict.at("met") ? "Goals: met\n" : "Goals: NOT MET\n";
  if (!rows.empty()) text += report::table(rows, 3);
  for (const Json& obstacle : obstacles)
    text += "  " + report::wrapped(obstacle.get<std::string>() + " Such a run meets no goal.", "  ");
  return text;
}

}  // namespace ampflow::planning
