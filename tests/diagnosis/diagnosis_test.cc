#include <fmt/format.h>
#include <gmock/gmock.h>

#include "replay/analysis/diagnosis/suspects.h"
#include "tests/diagnosis/plants.h"
#include "tests/support/dice.h"
#include "tests/support/worked_replay.h"

namespace ampflow::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using Diagnosis = WorkedReplay;

void expect_found(const Planted& planted, const json& diagnosis) {
  ASSERT_EQ(diagnosis["cause"], planted.cause) << diagnosis["causes"];
  const json evidence = json::parse(planted.evidence.empty() ? "{}" : planted.evidence);
  for (const auto& [key, value] : evidence.items())
    EXPECT_EQ(diagnosis["evidence"].value(key, json()), value);
  if (planted.cause == "failure") return;
  const json& culprits = diagnosis["culprits"];
  EXPECT_EQ(culprits["workloads"].at(0)["name"], "guilty");
  EXPECT_EQ(culprits["users"].at(0)["name"], "guilty_user");
  EXPECT_EQ(culprits["applications"].at(0)["name"], "guilty_app");
  EXPECT_TRUE(planted.request.empty() || culprits["requests"].at(0)["name"] == planted.request) << culprits;
  EXPECT_THAT(diagnosis["sentences"][1].get<std::string>(), HasSubstr("\"guilty\""));
}

class PlantedCause : public testing::TestWithParam<int> {};

TEST_P(PlantedCause, IsNamedWithItsCulprit) {
  const Workspace work;
  const int seed = GetParam() + GTEST_FLAG_GET(random_seed);
  for (const Planted& planted : plant_causes(seed)) {
    SCOPED_TRACE(fmt::format("{}, seed {}: {}", planted.name, seed, planted.settings));
    work.write("t.csv", planted.trace);
    expect_found(planted, work.json("replay t.csv " + planted.settings)["diagnosis"]);
  }
}
INSTANTIATE_TEST_SUITE_P(Seeds, PlantedCause, testing::Range(0, 3));

TEST_F(Diagnosis, IsTheSameHoweverTheReplayIsRun) {
  const std::vector<Planted> plants = plant_causes(7);
  for (std::size_t place = 1; place < plants.size(); place += 4) {
    SCOPED_TRACE(plants[place].name);
    work_.write("t.csv", plants[place].trace);
    const std::string options = " " + plants[place].settings + " --set system.nodes=40";
    const json plain = work_.json("replay t.csv --threads 1" + options);
    const json with_files =
        work_.json("replay t.csv --out out --threads 3 --topology 'numa:3 core:1 pu:1'" + options);
    EXPECT_EQ(with_files["diagnosis"], plain["diagnosis"]);
    EXPECT_EQ(with_files["result"], plain["result"]);
  }
  work_.write("t.csv", plants[0].trace);
  const json of_text = work_.json("replay t.csv")["diagnosis"];
  EXPECT_EQ(work_.json("import t.csv -o t.aft && ampflow replay t.aft")["diagnosis"], of_text);
  EXPECT_EQ(work_.json("import t.csv -o - | ampflow replay -")["diagnosis"], of_text);
}

TEST_F(Diagnosis, CountsTheAwtsOfThoseWhoHoldThem) {
  const std::string rows = "request,at_s,workload,user,each_s\n" + times(40, "a{},0,etl,ANNA,100") +
                           times(10, "b{},0,etl,BEN,100") + times(15, "w{},1,web,CARL,0.001");
  work_.write("t.csv", rows);
  const json episode = work_.json("replay t.csv")["diagnosis"]["episodes"].at(0);
  EXPECT_EQ(episode["work_types"], json::array({"Work00"}));
  EXPECT_EQ(episode["amps"], 96);
  const json& users = episode["holders"]["users"];
  ASSERT_EQ(users.size(), 2) << "those who only waited held nothing";
  EXPECT_EQ(users[0]["name"], "ANNA");
  EXPECT_NEAR(users[0]["awts"].get<double>(), 40, 1e-6);
  EXPECT_NEAR(users[1]["share"].get<double>(), 0.2, 1e-6);
}

TEST_F(Diagnosis, GivesEachEpisodeItsOwnCauseAndTellsBriefFlowControlFromSustained) {
  work_.write("t.csv", "request,at_s,workload,kind,amp,each_s\n" + times(80, "a{},3600,burst,all,,2") +
                           times(80, "b{},9000,lookups,single,5,60") + times(55, "c{},20000,few,all,,1"));
  const json diagnosis = work_.json("replay t.csv")["diagnosis"];
  std::vector<std::string> found;
  for (const json& episode : diagnosis["episodes"]) {
    found.push_back(fmt::format("{} {} {} {}", episode["from"].dump(), episode["cause"].dump(),
                                episode["culprits"]["workloads"][0]["name"].dump(),
                                episode["flow_control"].dump()));
  }
  EXPECT_THAT(found, testing::ElementsAre(R"("2000-01-01 01:00:00" "concurrency" "burst" "brief")",
                                          R"("2000-01-01 02:30:00" "skew" "lookups" "sustained")",
                                          R"("2000-01-01 05:33:20" "concurrency" "few" "none")"));
  EXPECT_EQ(diagnosis["cause"], "skew") << "the longest counts the most";
  EXPECT_THAT(work_.shell("ampflow replay t.csv | tr '\\n' ' '").out,
              AllOf(testing::StartsWith(
                        "AWTs ran out on 96 of 96 AMPs in 3 episodes, the longest from 2000-01-01 02:30:00"),
                    HasSubstr("fell on AMP 5"), HasSubstr("workload.lookups.throttle")));
}

TEST_F(Diagnosis, SinglesOutNoWorkloadWhenAllAreAlike) {
  work_.write("t.csv", "request,at_s,workload,each_s\n" + times(60, "q{},0,w{},5"));
  const json sentences = work_.json("replay t.csv")["diagnosis"]["sentences"];
  EXPECT_THAT(sentences[1].get<std::string>(), HasSubstr("many workloads"));
  EXPECT_THAT(sentences[2].get<std::string>(), HasSubstr("system.throttle"));
}

TEST_F(Diagnosis, NamesABlockerWhoseSlotHasGoneToAnother) {
  // The newcomer arrives after the blocker has ended and before its lock is released.
  work_.write("t.csv", "request,at_s,kind,table,lock,each_s\nblocker,0,lock,t,write,100\n" +
                           times(60, "r{},20,lock,t,read,0") + "newcomer,104.5,single,,,1\n");
  const json blockers =
      work_.json("replay t.csv --set bynet.latency_us=1000000")["diagnosis"]["culprits"]["requests"];
  ASSERT_EQ(blockers.size(), 1);
  EXPECT_EQ(blockers[0]["name"], "blocker");
}

TEST_F(Diagnosis, SaysWhatRequestsWaitedForWhenAwtsWereLeft) {
  work_.write("t.csv", "request,at_s,each_s\n" + times(3, "q{},0,10"));
  const json diagnosis = work_.json("replay t.csv --set system.throttle=1")["diagnosis"];
  EXPECT_EQ(diagnosis["cause"], "none");
  EXPECT_EQ(diagnosis["sentences"][1], "Requests spent 50% of their time waiting for throttles.");
}

TEST_F(Diagnosis, DoesNotCallARunCalmWhoseRequestsNeverEnded) {
  work_.write("t.csv", "request,at_s,each_s\n" + times(1500, "q{},0,10"));
  const auto who = [&](const std::string& settings) {
    return work_.json("replay t.csv --set system.throttle=1 " + settings)["diagnosis"]["sentences"][1].dump();
  };
  EXPECT_THAT(who("--set replay.backlog_limit=1000"), HasSubstr("backlog had grown to 1,001 requests"));
  EXPECT_THAT(
      who("--set system.nodes=1 --set system.amps_per_node=2 --set fault.a.amp=0 --set fault.b.amp=1"),
      HasSubstr("did not come back"));
}

TEST_F(Diagnosis, SendsTroubleThatLeavesAwtsFreeToAdvise) {
  work_.write("t.csv", "request,at_s,kind,each_s\n" + times(7, "q{},0,fastload_load,10"));
  const auto sentences = [&](const std::string& settings) {
    return work_.json("replay t.csv --set " + settings)["diagnosis"]["sentences"].dump();
  };
  EXPECT_THAT(sentences("utilities.over_limit=reject"), HasSubstr("rejected 2 jobs"));
  for (const char* settings :
       {"utilities.over_limit=reject", "system.throttle=1", "system.nodes=1 --set fault.node=0"})
    EXPECT_THAT(sentences(settings), HasSubstr("Try ampflow advise")) << settings;
}

TEST(Suspects, KeepTheHeaviestAndTheSharesOfTheManyInBoundedRoom) {
  Dice dice(1);
  analysis::Suspects suspects;
  for (std::uint64_t position = 0; position < 50'000; ++position) {
    suspects.add({.position = position, .labels = dice.between(1, 10) <= 7 ? "many" : "few"},
                 position == 123 ? 500 : 1);
    if (position % 5000 == 4999) suspects.shrink_to(1024);
  }
  EXPECT_LE(suspects.requests().size(), 1024);
  EXPECT_EQ(suspects.requests().at(123).own, 500);
  std::map<std::string, double> weights;
  for (const auto& [position, entry] : suspects.requests()) weights[entry.request.labels] += entry.stands_for;
  EXPECT_NEAR(weights["many"] + weights["few"], 50'499, 0.01);
  EXPECT_NEAR(weights["many"] / 50'499, 0.7, 0.06);
}

TEST_F(Diagnosis, ASlipIsJudgedWithinTheWindowAndThePeriodThatItIsIn) {
  // One session, which loses 2 s with each request, and a lone request years later.
  std::string trace = "request,at_s,session,each_s\n";
  for (int request = 0; request < 1000; ++request)
    trace += fmt::format("{},{},s,12\n", request, 10 * request);
  work_.write("late.csv", trace + "lone,1e8,,1\n");
  for (const std::string window : {"", " --from 8000", " --from 8000 --to 9000"})
    EXPECT_EQ(work_.json("replay late.csv" + window)["result"]["session_wait_s"]["growing"], true) << window;
  // It stays as far behind as it was.
  for (int request = 1000; request < 2000; ++request)
    trace += fmt::format("{},{},s,10\n", request, 10 * request);
  work_.write("level.csv", trace);
  EXPECT_EQ(work_.json("replay level.csv --from 11000")["result"]["session_wait_s"]["growing"], false);
}

}  // namespace
}  // namespace ampflow::test
