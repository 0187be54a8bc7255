#include "traces/work/classifier.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "core/input_error.h"
#include "core/text.h"

namespace ampflow::traces {
namespace {

// In the order of RuleSettings::Field.
constexpr std::array kLabelOfField = {kUserLabel, kAccountLabel, kAppLabel, kStatementLabel, kQueryBandLabel};

// A NUL follows `text`, unless it is empty.
bool matches(const std::vector<std::string>& patterns, std::string_view text) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): see above
           return fnmatch(pattern.c_str(), text.empty() ? "" : text.data(), FNM_CASEFOLD | FNM_NOESCAPE) == 0;
         });
}

void check_rule(const RuleSettings& rule) {
  if (rule.workload.empty()) {
    throw InputError(
        {.where = rule.where, .what = "the rule names no workload", .fix = "give it rule.workload"});
  }
  if (rule.cpu_min_s && rule.cpu_max_s && *rule.cpu_min_s >= *rule.cpu_max_s) {
    throw InputError({.where = rule.where,
                      .what = "no request can meet this rule",
                      .fix = "make rule.cpu_max_s greater than rule.cpu_min_s"});
  }
}

}  // namespace

std::uint32_t number_of(std::span<const std::string> names, std::string_view name) {
  return static_cast<std::uint32_t>(
      std::ranges::find_if(names, [&](const std::string& one) { return equal_ignoring_case(one, name); }) -
      names.begin());
}

Classifier::Classifier(const Settings& settings, const TraceNames& names)
    : amps_(static_cast<int>(settings.amps())) {
  for (const RuleSettings& given : settings.rules) {
    check_rule(given);
    Rule& rule = rules_.emplace_back(Rule{&given, number_of(names.workloads, given.workload), {}});
    for (const std::string& workload : names.workloads)
      rule.takes_from.push_back(matches(given.patterns[RuleSettings::kFromWorkload], workload));
  }
}

bool Classifier::reads_labels() const {
  return std::ranges::any_of(rules_, [](const Rule& rule) {
    return !std::ranges::all_of(std::span(rule.given->patterns).first(kLabelOfField.size()),
                                &std::vector<std::string>::empty);
  });
}

bool Classifier::uses_cpu_as_asked(const RuleSettings& rule, std::span<const Step> steps) const {
  if (!rule.cpu_min_s && !rule.cpu_max_s) return true;
  double cpu_ns = 0;
  for (const Step& step : steps)
    cpu_ns +=
        step_cpu_ns(step, amps_) * (step.kind == StepKind::kStream ? static_cast<double>(step.rows) : 1);
  const double cpu_s = to_seconds(round_nanos(cpu_ns));
  return cpu_s >= rule.cpu_min_s.value_or(0) && (!rule.cpu_max_s || cpu_s < *rule.cpu_max_s);
}

std::uint32_t Classifier::workload_of(const Request& request, std::span<const Step> steps,
                                      std::string_view labels) const {
  if (rules_.empty()) return request.workload;
  const auto split = split_labels(labels);
  for (const Rule& rule : rules_) {
    bool met = rule.takes_from[request.workload] && uses_cpu_as_asked(*rule.given, steps);
    for (std::size_t field = 0; met && field < kLabelOfField.size(); ++field)
      met = matches(rule.given->patterns[field], split[kLabelOfField[field]]);
    if (met) return rule.workload;
  }
  return request.workload;
}

}  // namespace ampflow::traces
