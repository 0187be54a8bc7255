#include <algorithm>
#include <nlohmann/json.hpp>

#include "replay/planning/comparison.h"
#include "replay/planning/goals.h"
#include "replay/planning/grid.h"
#include "replay/planning/size_range.h"
#include "tests/fuzz/targets.h"
#include "traces/settings/moment_text.h"

namespace ampflow::fuzz {
namespace {

using namespace planning;

const StoredJson& known_summary() {
  static const StoredJson summary(AMPFLOW_SOURCE_DIR "/tests/data/version1_summary.json");
  return summary;
}

void judge(std::span<const std::string> texts) {
  const Json& result = known_summary().json->at("result");
  const Goals goals(texts);
  goals.check_fields(result);
  const Json verdict = goals.judge(result);
  check_printable(goals_text(verdict));
  json_line(verdict);
}

void check_what_if(const WhatIf& what_if) {
  json_line(settings_json(what_if));
  set_flags(what_if);
}

void compare(const std::string& path) {
  const StoredSummary known(known_summary());
  const StoredSummary given((StoredJson(path)));
  for (const StoredSummary* before : {&given, &known}) {
    const Comparison comparison(*before, given, 5);
    check_printable(comparison.text());
    static_cast<void>(comparison.json());
  }
}

}  // namespace

// --size stands for the --vary of that command. A file is a stored summary.
void read_questions(Case& given) {
  for (const std::string& text : given.values("--from")) {
    if (const std::optional<Moment> moment = traces::parse_moment(text))
      check_printable(WallClock(kDefaultOriginDay, moment->at_ns(kDefaultOriginDay)).to_second());
  }
  if (const std::vector<std::string> goals = given.values("--goal"); !goals.empty()) judge(goals);
  if (const std::vector<std::string> lists = given.values("--vary");
      std::ranges::none_of(lists, names_a_file))
    check_what_if(Grid(lists, "").points.back());
  for (const std::string& text : given.values("--size")) {
    if (!names_a_file(text)) check_what_if(SizeRange(text, Prefer::kByKey).what_if(0));
  }
  if (!given.files()[0].empty()) compare(given.save(given.files()[0]));
}

}  // namespace ampflow::fuzz
