#include <gmock/gmock.h>

#include "tests/support/worked_replay.h"

namespace ampflow::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using ReplayCommand = WorkedReplay;

TEST_F(ReplayCommand, SaysWhenAndWhereAwtsRanOut) {
  work_.write("t.csv",
              "request,at_s,kind,amp,workload,each_s\n" + times(60, "q{},3600,single,30,reports,90"));
  EXPECT_THAT(
      work_.shell("ampflow replay t.csv").out,
      AllOf(HasSubstr("AWTs ran out on 1 of 96 AMPs"), HasSubstr("2000-01-01 01:00:00  2000-01-01 01:01:30"),
            HasSubstr("AMP 30 (node 1) for 90.00 s"), HasSubstr("reports"), HasSubstr("14.3%")));
  EXPECT_THAT(work_.shell("ampflow replay t.csv --set awt.total=90").out, HasSubstr("AWTs never ran out"));
}

TEST_F(ReplayCommand, ScoresOnlyTheWindowThoughEarlierWorkRuns) {
  // The early requests hold every AWT for new work from 01:00:00 to 01:01:40.
  work_.write("t.csv", "request,at_s,workload,each_s\n" + times(50, "a{},3600,early,100") +
                           "waiter,3605,early,1\nscored,3630,inside,2\nlate,3660,after,5000\n");
  const nlohmann::json summary = work_.json("replay t.csv --from 1:00:20 --to '2000-01-01 01:01' --out out");
  result_ = summary["result"];
  EXPECT_EQ(result("requests/arrived"), 1);
  EXPECT_NEAR(result("response_s/max"), 72, kMessages);
  EXPECT_NEAR(result("makespan_s"), 72, kMessages);
  EXPECT_EQ(result("awt/saturated_s"), 40);
  EXPECT_EQ(summary["diagnosis"]["holders"]["workloads"].at(0)["name"], "early");
  EXPECT_EQ(summary["assumptions"]["from"], "2000-01-01 01:00:20");
  EXPECT_EQ(work_.read_csv("out/requests.csv").size(), 1);
  EXPECT_EQ(work_.read_csv("out/sawt.csv").size(), 96);
  EXPECT_EQ(work_.json("replay t.csv --from 3620 --to 3660")["result"], summary["result"]);

  EXPECT_THAT(work_.refusal("replay t.csv --from noon"), HasSubstr("--from"));
  EXPECT_THAT(work_.refusal("replay t.csv --from 2:00 --to 1:00"),
              HasSubstr("not after 2000-01-01 02:00:00"));
  EXPECT_THAT(work_.refusal("replay t.csv --from 9:00"), HasSubstr("starts at 2000-01-01 01:00:00"));
  EXPECT_THAT(work_.refusal("replay t.csv --to 0:59"), HasSubstr("no request arrives"));
}

TEST_F(ReplayCommand, StopsBeforeAnOverloadThatIsNotAskedAbout) {
  work_.write("t.csv", "request,at_s,each_s\nmorning,0,1\n" + times(2000, "q{},7200,1000"));
  const std::string command = "replay t.csv --set replay.backlog_limit=1000";
  EXPECT_EQ(work_.json(command)["result"]["verdict"], "overloaded");
  EXPECT_EQ(work_.json(command + " --to 1:00")["result"]["verdict"], "clear");
}

TEST_F(ReplayCommand, ExitsWithOneIfAGoalIsMissed) {
  work_.write("t.csv", "request,at_s,workload,each_s\na,0,web,2\n");
  EXPECT_EQ(work_.json("replay t.csv --goal 'workloads.web.response_s.max<=3'")["goals"]["met"], true);
  const Exit missed =
      work_.shell("ampflow replay t.csv --goal 'response_s.max<=3' --goal 'makespan_s<=1' --out out");
  EXPECT_EQ(missed.status, 1);
  EXPECT_THAT(missed.out, HasSubstr("makespan_s<=1"));
  EXPECT_EQ(nlohmann::json::parse(work_.read("out/summary.json"))["goals"]["met"], false);
  EXPECT_THAT(work_.refusal("replay t.csv --goal 'response_s.p59<=1'"), HasSubstr("response_s.p"));
}

TEST_F(ReplayCommand, GivesEachWorkloadItsCpuAndCountsATpumpJobOnceInTurnaround) {
  replay(
      "request,at_s,workload,session,kind,each_s,cpu,rows,pack\n"
      "a,0,etl,s,all,10,0.5\nb,4,etl,s,all,2,0.25\njob,1,tpump,,stream,1,0,5,1\n");
  EXPECT_EQ(result("workloads/etl/cpu_s"), 11);
  EXPECT_NEAR(result("workloads/etl/awt_held_s"), 24, kMessages);
  EXPECT_NEAR(result("workloads/etl/session_wait_s/max"), 6, kMessages);
  EXPECT_NEAR(result("workloads/etl/turnaround_s"), 10 + 8, kMessages);
  EXPECT_NEAR(result("workloads/tpump/turnaround_s"), 10, kMessages)
      << "five rows, each with its fallback copy";
}

TEST_F(ReplayCommand, GivesTheVerdictAtTwoAwtsForALogThatDoesNotShowTheNumber) {
  // Forty at once fit as new work, but not with a receiver each.
  work_.write("log.csv", "QueryID,StartTime,FirstRespTime,NumOfActiveAMPs,AMPCPUTime\n" +
                             times(40, "1{},2026-03-16 08:00:00,2026-03-16 08:00:30,8,1"));
  const nlohmann::json summary = work_.json("replay log.csv");
  EXPECT_EQ(summary["result"]["verdict"], "clear");
  EXPECT_EQ(summary["at_two_awts"]["verdict"], "saturated");
  EXPECT_EQ(summary["at_two_awts"]["awt"]["inuse_max"], 62);
  EXPECT_THAT(work_.shell("ampflow replay - < log.csv | tr '\\n' ' '").out,
              HasSubstr("With 2, AWTs ran out on 8 of 8"));
  EXPECT_FALSE(work_.json("replay log.csv --logged import.awts_per_request=1").contains("at_two_awts"));
}

TEST_F(ReplayCommand, WritesTheSameBytesOnAnyHostLayout) {
  work_.write("t.csv", "request,at_s,kind,amp,each_s,hot_s,cpu\n" +
                           times(400, "q{},0.0{},redistribute,{},1,0.{},0.3"));
  std::vector<std::string> outputs;
  for (const char* host : {"--threads 1", "--threads 3 --topology 'numa:2 core:2 pu:1'", "--threads 64"}) {
    const nlohmann::json summary =
        work_.json(std::string("replay t.csv --set system.nodes=9 --out out ") + host);
    EXPECT_EQ(summary, nlohmann::json::parse(work_.read("out/summary.json")));
    outputs.push_back(summary["result"].dump() + work_.read("out/requests.csv") + work_.read("out/sawt.csv"));
    EXPECT_EQ(outputs.back(), outputs.front()) << host;
  }
  EXPECT_THAT(outputs.front(),
              testing::StartsWith(work_.json("replay t.csv --set system.nodes=9")["result"].dump()));
}

TEST_F(ReplayCommand, KeepsUsersTextAsText) {
  replay("request,at_s,workload\n\"=1+1\",0,\"a,\"\"b\"\"\x1b[2J\"\n");
  EXPECT_EQ(row_of("'=1+1").at("WDName"), "a,\"b\"\x1b[2J");
  EXPECT_THAT(work_.shell("ampflow replay trace.csv").out, Not(HasSubstr("\x1b")));
}

TEST_F(ReplayCommand, LeavesAnEarlierResultAndItsInputAloneWhenItFails) {
  replay("request,at_s\na,0\n");
  const std::string before = work_.shell("ls -A out; cat out/*").out;
  work_.write("bad.csv", "request,at_s\na,0\nb,soon\n");
  EXPECT_THAT(work_.refusal("replay bad.csv --out out"), HasSubstr("bad.csv, line 3, column 2 (at_s)"));
  EXPECT_THAT(work_.refusal("replay out/requests.csv --out out"), HasSubstr("would replace"));
  EXPECT_THAT(work_.shell("mkdir in && cp trace.csv in && ampflow replay in --out in/").err,
              HasSubstr("also an input"));
  EXPECT_EQ(work_.shell("ls -A out; cat out/*").out, before);
}

TEST_F(ReplayCommand, GivesUpOnABacklogThatGrowsAfterTheLastArrival) {
  // Each step that the open gates let in takes a place in the queue of every node.
  work_.write("t.csv", "request,at_s,each_s\n" + times(20'000, "q{},0,1"));
  const nlohmann::json summary = work_.json(
      "replay t.csv --set system.nodes=675 --set flow_control.queue_limit=1000000 --set "
      "replay.backlog_limit=100000");
  EXPECT_EQ(summary["result"]["verdict"], "overloaded");
  EXPECT_EQ(summary["result"]["requests"]["unfinished"], 20'000);
}

TEST_F(ReplayCommand, SaysThatItWasTheClockThatRanOut) {
  work_.write("t.csv", "request,at_s,session,each_s\n" + times(50, "q{},0,one,1e8"));
  EXPECT_THAT(work_.shell("ampflow replay t.csv").out,
              AllOf(HasSubstr("after 120 years"), HasSubstr("durations are in seconds")));
}

TEST_F(ReplayCommand, SaysWhichOptionAMisplacedWordBelongsTo) {
  work_.write("t.csv", "request,at_s\na,0\n");
  work_.write("site.toml", "");
  EXPECT_THAT(work_.refusal("replay t.csv site.toml"), HasSubstr("put --system before"));
  EXPECT_THAT(work_.refusal("replay t.csv --set awt.total=90 system.nodes=2"),
              HasSubstr("a flag of its own"));
  EXPECT_THAT(work_.refusal("replay t.csv --from 2000-01-01 08:30"),
              HasSubstr("--from \"2026-03-14 08:30\""));
  EXPECT_THAT(work_.refusal("replay t.csv --out report.html"), HasSubstr("takes a folder"));
  EXPECT_THAT(work_.refusal("size t.csv --vary system.nodes --goal 'cpu_s<1'"), HasSubstr("KEY=LO..HI"));
}

TEST_F(ReplayCommand, RefusesHostOptionsThatCannotBeMet) {
  work_.write("t.csv", "request,at_s\na,0\n");
  EXPECT_THAT(work_.refusal("replay t.csv --threads -1"), HasSubstr("--threads"));
  EXPECT_THAT(work_.refusal("replay t.csv --simd mmx"), HasSubstr("use best"));
  EXPECT_THAT(work_.refusal("replay t.csv --topology nonsense"), HasSubstr("numa:2"));
}

TEST_F(ReplayCommand, TopologyGivesEachArenaWholeNodes) {
  const nlohmann::json layout = work_.json("topology --topology 'numa:2 core:2 pu:2' --set system.nodes=101");
  std::vector<std::array<int, 3>> workers;
  for (const nlohmann::json& worker : layout["workers"])
    workers.push_back({worker["arena"], worker["first_amp"], worker["nodes"]});
  EXPECT_EQ(workers,
            (std::vector<std::array<int, 3>>{{0, 0, 26}, {0, 624, 25}, {1, 1224, 25}, {1, 1824, 25}}));
  EXPECT_EQ(work_.json("topology --topology 'numa:2 core:2 pu:2'")["workers"].size(), 1)
      << "96 AMPs are too few to share";
}

#if !defined(__SANITIZE_ADDRESS__)
TEST_F(ReplayCommand, AllocatesThroughMimalloc) {
  EXPECT_THAT(work_.shell("MIMALLOC_VERBOSE=1 ampflow --version").err, HasSubstr("mimalloc: process init"));
}
#endif

}  // namespace
}  // namespace ampflow::test
