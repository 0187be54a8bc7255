#include "replay/planning/goals.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "core/input_error.h"
#include "replay/analysis/slip_trend.h"
#include "tests/support/dice.h"

namespace ampflow::test {
namespace {

using planning::Goals;
using planning::Json;

Json sound_result() {
  return Json::parse(R"({
    "verdict": "clear", "requests": {"completed": 9, "rejected": 0, "failed": 0},
    "response_s": {"p95": 2.0}, "session_wait_s": {"max": 30, "growing": false},
    "awt": {"work_type_max": [50, 7]}, "saturation": {"episodes": []},
    "workloads": {"Web v1.2 <eu>": {"requests": 9, "response_s": {"p95": 0.5}},
                  "idle": {"requests": 0, "response_s": {"p95": 0}}}})");
}

Json verdict(const std::vector<std::string>& goals, const Json& result = sound_result()) {
  Goals(goals).check_fields(result);
  return Goals(goals).judge(result);
}
bool met(const std::string& goal, const Json& result = sound_result()) {
  return verdict({goal}, result)["met"];
}

std::string refusal(const std::string& goal) {
  try {
    met(goal);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST(Goals, CompareAsWritten) {
  for (const std::string limit : {"<=2", "<2.1", ">=2", "> 1", "==2", " = 2e0"})
    EXPECT_TRUE(met("response_s.p95" + limit)) << limit;
  for (const std::string limit : {"<=1.9", "<2", ">=2.1", ">2", "==3"})
    EXPECT_FALSE(met("response_s.p95" + limit)) << limit;
  EXPECT_EQ(verdict({"response_s.p95<=2", "response_s.p95<=1"})["met"], false);
}

TEST(Goals, FindAnyNumberHoweverItsPathIsSpelled) {
  for (const std::string field :
       {"workloads.Web v1.2 <eu>.response_s.p95", "WORKLOADS.web V1.2 <EU>.response_s.P95",
        "result.workloads.\"web v1.2 <eu>\".response_s.p95"}) {
    EXPECT_EQ(verdict({field + "<=1"})["checks"][0]["value"], 0.5) << field;
  }
  EXPECT_TRUE(met("awt.work_type_max[1]==7"));
  EXPECT_TRUE(met("awt.work_type_max.0==50"));
  EXPECT_FALSE(met("saturation.episodes.0.amps<=5"));
}

TEST(Goals, ASlipIsRefusedWithTheNearestField) {
  EXPECT_NE(refusal("response.p95<=1").find("nearest is response_s.p95"), std::string::npos);
  EXPECT_NE(refusal("p95<=1").find("nearest is response_s.p95"), std::string::npos);
  EXPECT_NE(refusal("workloads.idel.requests<=1").find("nearest is workloads.idle.requests"),
            std::string::npos);
  for (const std::string goal : {"", "response_s.p95", "<=1", "response_s.p95=<1", "response_s.p95!=1",
                                 "response_s.p95<=", "response_s.p95<=1,5", "response_s.p95<=500ms",
                                 "response_s.p95<=nan", "verdict==1"}) {
    EXPECT_NE(refusal(goal), "") << goal;
  }
}

TEST(Goals, FiguresThatFlatterARunMeetNone) {
  for (const auto& [pointer, value, reason] : std::vector<std::tuple<std::string, Json, std::string>>{
           {"/verdict", "overloaded", "given up"},
           {"/requests/failed", 2, "2 failed requests"},
           {"/requests/rejected", 1, "1 rejected request"},
           {"/requests/completed", 0, "No request"},
           {"/session_wait_s/growing", true, "ever further behind"}}) {
    Json result = sound_result();
    result[Json::json_pointer(pointer)] = value;
    EXPECT_FALSE(met("response_s.p95<=10", result)) << pointer;
    EXPECT_NE(planning::goals_text(verdict({"response_s.p95<=10"}, result)).find(reason), std::string::npos)
        << pointer;
  }
  EXPECT_FALSE(met("workloads.idle.response_s.p95<=10"));
}

TEST(Goals, AGoalOnRejectionsSaysHowManyWillDo) {
  Json result = sound_result();
  result["requests"]["rejected"] = 2;
  EXPECT_TRUE(met("requests.rejected<=2", result));
  EXPECT_FALSE(met("requests.rejected<=1", result));
}

// One session, with a request every 10 s from 08:00 on, each of which takes what `run_s` says.
template <class RunSeconds>
bool falls_behind(const RunSeconds& run_s) {
  analysis::SlipTrend trend;
  Nanos free_at_ns = 0;
  for (int request = 0; request < 1000; ++request) {
    const Nanos arrival_ns = (8 * 3600 + 10 * request) * kSecond;
    const Nanos start_ns = std::max(arrival_ns, free_at_ns);
    trend.add(arrival_ns, start_ns);
    free_at_ns = start_ns + round_nanos(1.0 * run_s(request) * kSecond);
  }
  return trend.growing();
}

TEST(SlipTrend, GrowsWhereASessionCannotKeepUp) {
  EXPECT_TRUE(falls_behind([](int) { return 10.2; }));
  EXPECT_TRUE(falls_behind([](int) { return 500; }));
  EXPECT_TRUE(falls_behind([](int request) { return request < 850 ? 5 : 20; }));
  EXPECT_TRUE(falls_behind([](int request) { return request % 100 < 50 ? 19 : 3; }));
}

TEST(SlipTrend, ABurstIsNoGrowth) {
  EXPECT_FALSE(falls_behind([](int) { return 10; }));
  EXPECT_FALSE(falls_behind([](int request) { return request >= 600 && request < 800 ? 14 : 5; }));
  EXPECT_FALSE(falls_behind([](int request) { return request == 950 ? 2000 : 5; }));
  EXPECT_FALSE(falls_behind([](int request) { return request < 50 ? 30 : 10; }));
}

TEST(SlipTrend, ChanceDoesNotHideOrFeignIt) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Dice dice(seed);
    EXPECT_FALSE(falls_behind([&](int) { return dice.between(0, 18); })) << seed;
    EXPECT_TRUE(falls_behind([&](int) { return dice.between(0, 24); })) << seed;
  }
}

}  // namespace
}  // namespace ampflow::test
