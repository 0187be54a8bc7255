#include <gtest/gtest.h>

#include "tests/support/workspace.h"

namespace ampflow::test {
namespace {

using nlohmann::json;

bool says(const std::string& text, const std::string& words) { return text.find(words) != std::string::npos; }

json scores(double light_per_s, double noise, int version = 1) {
  const auto one_case = [&](const char* shape, double per_s) {
    return json{{"shape", shape}, {"threads", 1}, {"amp_tasks_per_s", per_s}, {"noise", noise}};
  };
  return {{"suite_version", version}, {"cases", {one_case("light", light_per_s), one_case("rows", 3e6)}}};
}

class Bench : public testing::Test {
 protected:
  Exit compare(const json& before, const json& after, const std::string& options = "") {
    work_.write("old.json", before.dump());
    work_.write("new.json", after.dump());
    return work_.shell("ampflow compare old.json new.json " + options);
  }

  void expect_refused(const json& before, const json& after, const std::string& words) {
    const Exit exit = compare(before, after);
    EXPECT_EQ(exit.status, 2);
    EXPECT_TRUE(says(exit.err, words)) << exit.err;
  }

  Workspace work_;
};

TEST_F(Bench, ScoresAShapeOnEachThreadCountFromItsMedianRun) {
  const json printed = work_.json("bench --shape light --threads 2 --seconds 0");
  EXPECT_EQ(printed["host"]["simd"], work_.json("topology")["simd"]);
  ASSERT_EQ(printed["cases"].size(), 2);
  double best_per_s = 0;
  for (int threads = 0; const json& timed : printed["cases"]) {
    EXPECT_EQ(timed["threads"], ++threads);
    EXPECT_EQ(timed["amp_tasks"], 10'000 * 4 * 1'000);  // requests, steps, AMPs
    const std::vector<double> walls_s = timed["wall_s"];
    ASSERT_EQ(walls_s.size(), 3);
    EXPECT_DOUBLE_EQ(timed["amp_tasks_per_s"], 4e7 / walls_s[1]);
    EXPECT_DOUBLE_EQ(timed["noise"], (walls_s[2] - walls_s[0]) / walls_s[1]);
    best_per_s = std::max(best_per_s, 4e7 / walls_s[1]);
  }
  EXPECT_DOUBLE_EQ(printed["score"], best_per_s);
  EXPECT_EQ(compare(printed, printed).status, 0);
}

TEST_F(Bench, RefusesAnUnknownShape) {
  EXPECT_TRUE(says(work_.refusal("bench --shape heavy"), "use light, busy"));
}

TEST_F(Bench, FailsOnlyOnASlowdownBeyondTheToleranceAndTheNoiseOfBoth) {
  // 5% + 1% + 3% is allowed.
  EXPECT_EQ(compare(scores(108.9e6, 0.01), scores(100e6, 0.03)).status, 0);
  const Exit slower = compare(scores(109.1e6, 0.01), scores(100e6, 0.03));
  EXPECT_EQ(slower.status, 1);
  EXPECT_TRUE(says(slower.out, "FAILED: 1 case is slower")) << slower.out;
  EXPECT_EQ(compare(scores(109.1e6, 0.01), scores(100e6, 0.03), "--tolerance 6").status, 0);
  EXPECT_EQ(compare(scores(100e6, 0), scores(900e6, 0)).status, 0);

  const json verdict = json::parse(compare(scores(200e6, 0.2), scores(100e6, 0.2), "--json").out);
  EXPECT_EQ(verdict["cases"][0]["regressed"], true);
  EXPECT_EQ(verdict["cases"][1]["regressed"], false);
  EXPECT_TRUE(says(verdict["notes"].at(0), "Noise of up to 40%"));
}

TEST_F(Bench, RefusesScoresThatCannotBePaired) {
  const json usual = scores(1e8, 0);
  expect_refused(usual, scores(1e8, 0, 2), "different versions of the suite");
  expect_refused({{"format_version", 1}}, usual, "old.json: these are not the scores");
  expect_refused(usual, scores(0, 0), "out of range");
  json fewer = usual;
  fewer["cases"].erase(1);
  expect_refused(usual, fewer, "no run of \"rows\" on 1 thread");
  fewer["cases"][0].erase("noise");
  expect_refused(fewer, usual, "'noise' not found");
}

}  // namespace
}  // namespace ampflow::test
