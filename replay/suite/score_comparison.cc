#include "replay/suite/score_comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/input_error.h"
#include "core/text.h"
#include "replay/report/result_json.h"
#include "replay/report/wording.h"

namespace ampflow::suite {
namespace {

using planning::Json;
using planning::StoredJson;

struct StoredCase {
  std::pair<std::string, int> key;  // shape and threads
  double tasks_per_s;
  double noise;
};

[[noreturn]] void refuse(const StoredJson& stored, const std::string& why) {
  throw InputError({.where = stored.file,
                    .what = "these are not the scores of a host: " + why,
                    .fix = "give two outputs of ampflow bench --json, or two summaries of replays"});
}

int version_of(const StoredJson& stored) {
  if (!holds_scores(stored) || !stored.json->at("suite_version").is_number_integer())
    refuse(stored, "there is no suite_version");
  return stored.json->at("suite_version");
}

std::vector<StoredCase> cases_of(const StoredJson& stored) {
  std::vector<StoredCase> cases;
  try {
    for (const Json& json : stored.json->at("cases")) {
      if (!json.at("threads").is_number_integer()) refuse(stored, "threads is not a whole number");
      cases.push_back({{json.at("shape"), json.at("threads")}, json.at("amp_tasks_per_s"), json.at("noise")});
      if (cases.back().tasks_per_s <= 0 || cases.back().noise < 0) refuse(stored, "a figure is out of range");
    }
  } catch (const Json::exception& error) {
    refuse(stored, planning::reason_of(error));
  }
  if (cases.empty()) refuse(stored, "there are no cases");
  return cases;
}

void refuse_other_version(const StoredJson& before, const StoredJson& after) {
  const int old_version = version_of(before);
  const int new_version = version_of(after);
  if (old_version == new_version) return;
  throw InputError({.what = "these scores are of different versions of the suite, which do different work",
                    .found = fmt::format("version {} in {}, and {} in {}", old_version, before.file,
                                         new_version, after.file),
                    .fix = "run ampflow bench again for a new baseline"});
}

}  // namespace

bool holds_scores(const StoredJson& stored) { return stored.json->contains("suite_version"); }

ScoreComparison::ScoreComparison(const StoredJson& before, const StoredJson& after, double tolerance)
    : tolerance_percent(tolerance) {
  refuse_other_version(before, after);
  const std::vector<StoredCase> new_cases = cases_of(after);
  double noise_max = 0;
  for (const StoredCase& old : cases_of(before)) {
    const auto& [shape, threads] = old.key;
    const auto match = std::ranges::find(new_cases, old.key, &StoredCase::key);
    if (match == new_cases.end()) {
      throw InputError({.where = after.file,
                        .what = fmt::format("it has no run of {} on {}, which {} has", excerpt(shape),
                                            report::counted(threads, "thread"), before.file),
                        .fix = "give ampflow bench the same --shape and --threads both times"});
    }
    const double noise = old.noise + match->noise;
    noise_max = std::max(noise_max, noise);
    pairs.push_back({shape, threads, old.tasks_per_s, match->tasks_per_s, tolerance / 100 + noise});
  }
  if (before.json->value("host", Json()) != after.json->value("host", Json()))
    notes.emplace_back("The hosts or SIMD targets differ, so a change may not be the program's.");
  if (constexpr double kNoisy = 0.2; noise_max > kNoisy) {
    notes.push_back(fmt::format("Noise of up to {} may hide a slowdown. Run the suite on an idle machine.",
                                report::percent(noise_max)));
  }
}

bool ScoreComparison::passed() const { return std::ranges::none_of(pairs, &Pair::regressed); }

std::string ScoreComparison::text() const {
  std::vector<std::vector<std::string>> rows = {
      {"shape", "threads", "old M tasks/s", "new M tasks/s", "time", "allowed", ""}};
  for (const Pair& pair : pairs) {
    rows.push_back({printable(pair.shape), fmt::to_string(pair.threads),
                    fmt::format("{:.1f}", pair.old_tasks_per_s / 1e6),
                    fmt::format("{:.1f}", pair.new_tasks_per_s / 1e6),
                    fmt::format("{:+.1f}%", 100 * pair.slowdown()),
                    fmt::format("{:+.1f}%", 100 * pair.allowed), pair.regressed() ? "SLOWER" : ""});
  }
  std::string text = report::table(rows);
  for (const std::string& note : notes) text += report::wrapped(note);
  const auto slower = std::ranges::count_if(pairs, &Pair::regressed);
  return text + fmt::format("{} slower by more than {}% and the noise.\n",
                            slower == 0 ? "Passed: no case is"
                                        : "FAILED: " + report::counted(slower, "case") +
                                              (slower == 1 ? " is" : " are"),
                            tolerance_percent);
}

std::string ScoreComparison::json() const {
  Json cases = Json::array();
  for (const Pair& pair : pairs) {
    cases.push_back({{"shape", pair.shape},
                     {"threads", pair.threads},
                     {"old", pair.old_tasks_per_s},
                     {"new", pair.new_tasks_per_s},
                     {"slowdown", pair.slowdown()},
                     {"allowed", pair.allowed},
                     {"regressed", pair.regressed()}});
  }
  return report::json_text(
      {{"passed", passed()}, {"tolerance_percent", tolerance_percent}, {"cases", cases}, {"notes", notes}});
}

}  // namespace ampflow::suite
