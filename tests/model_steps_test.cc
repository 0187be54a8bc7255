#include "tests/support/worked_replay.h"

namespace ampflow::test {
namespace {

using Steps = WorkedReplay;
using Awts = WorkedReplay;
using Cpu = WorkedReplay;

TEST_F(Steps, RunInOrderOfNumberAndTogetherWhenEqual) {
  replay("request,at_s,step,each_s\na,0,7,3\na,,2,1\na,,7,4\na,,,2\n");
  EXPECT_NEAR(of("a"), 1 + 4 + 2, kMessages);
  EXPECT_EQ(result("awt/inuse_max"), 2);
}

TEST_F(Steps, PayOneLatencyForEachMessage) {
  replay(
      "request,at_s,kind,each_s,rows,key\nall,0,all,1,,\nrow,10,dml,1,,5\nmoved,20,redistribute,1,,\nsorted,"
      "30,merge,1,3000000,\n",
      "bynet.latency_us = 250000");
  EXPECT_EQ(of("all"), 1.5);
  EXPECT_EQ(of("row"), 3);
  EXPECT_EQ(of("row", "MaxReqAWTTime"), 2.5);
  EXPECT_EQ(of("moved"), 1.75);
  EXPECT_EQ(of("sorted"), 4.5);
  EXPECT_EQ(of("sorted", "ReqAWTTime"), 2);
}

TEST_F(Steps, SplitTheirTotalByRowsAndKeepTheirSkew) {
  const std::string trace = "request,at_s,each_s,total_s,hot_s,amp,table,cpu\na,0,1,12,5,0,t,0.5\n";
  replay(trace, "table.t.amp_rows = [1, 2]");
  EXPECT_NEAR(of("a"), 1 + 4 + 5, kMessages);
  EXPECT_EQ(of("a", "MinReqAWTTime"), 1 + 8);
  EXPECT_EQ(of("a", "AMPCPUTime"), 9.5);
  EXPECT_EQ(of("a", "MaxAMPCPUTime"), 5);
  replay(trace, "system.nodes = 6");
  EXPECT_NEAR(of("a"), 1 + 1 + 5, kMessages);
  replay(trace, "system.nodes = 6;table.t.amps = 3");
  EXPECT_NEAR(of("a"), 1 + 4 + 5, kMessages);
  EXPECT_EQ(of("a", "NumOfActiveAMPs"), 3);
}

TEST_F(Steps, OfASessionWaitTheirTurnAndTheSlipIsReported) {
  replay("request,at_s,session,think_s,parse_s,each_s\nb,1,s,2,0.5,4\na,0,s,,,6\n");
  EXPECT_NEAR(of("b"), 4.5, kMessages);
  EXPECT_NEAR(of("b", "SessionWaitTime"), 7, kMessages);
  EXPECT_NEAR(result("session_wait_s/mean"), 3.5, kMessages);
}

TEST_F(Awts, ForNewWorkRunOutAtTheLimitWhileOthersAreFree) {
  replay("request,at_s,kind,amp,each_s\n" + times(55, "q{},100,single,1,30") + "commit,101,end,,1\n");
  EXPECT_NEAR(of("commit"), 1, kMessages);
  EXPECT_NEAR(of("q54", "AWTWaitTime"), 30, kMessages);
  EXPECT_EQ(result("awt/inuse_max"), 51);
  EXPECT_EQ(result("awt/available_min"), 56 - 47);
  EXPECT_EQ(result_["saturation"]["episodes"],
            R"([{"from": "2000-01-01 00:01:40", "to": "2000-01-01 00:02:10",
      "amps": 1, "worst_amp": 1, "saturated_s": 30.0, "flow_control": false}])"_json);
}

TEST_F(Awts, ThatAreReservedLetExpeditedWorkPass) {
  const std::string trace =
      "request,at_s,kind,workload,each_s\n" + times(70, "q{},0,redistribute,,20") + "t,1,single,web,1\n";
  replay(trace, "workload.web.priority = 'tactical'");
  EXPECT_NEAR(of("t"), 20, kMessages);
  replay(trace, "workload.web.priority = 'tactical';awt.expedited_reserve = 3");
  EXPECT_NEAR(of("t"), 1, kMessages);
  EXPECT_EQ(result("awt/inuse_max"), 62 - 8 + 1);
}

TEST_F(Awts, BehindAClosedGateAreAskedForAgainAtGrowingIntervals) {
  // AMP 0's gate is closed until 1 s. The step is refused at 0.5, 0.6 and 0.8 s, and taken at 1.2 s.
  replay("request,at_s,kind,each_s\n" + times(2, "q{},0,single,1") + "wide,0.5,all,1\n",
         "awt.new_work_limit = 1;flow_control.queue_limit = 1;flow_control.retry_ms = 100");
  EXPECT_EQ(result("flow_control/retries"), 3);
  EXPECT_NEAR(of("wide", "FlowCtlWaitTime"), 0.7, kMessages);
  EXPECT_NEAR(of("wide", "AWTWaitTime"), 0.8, kMessages);
  EXPECT_NEAR(result("flow_control/time_s"), 1 + 0.8, kMessages);
}

TEST_F(Awts, AreSampledByPeriodThroughQuietOnesToo) {
  replay("request,at_s,kind,each_s\n" + times(2, "q{},86395,single,40"),
         "awt.new_work_limit = 1;flow_control.queue_limit = 1;replay.interval_s = 10");
  std::vector<std::string> seen;
  for (const CsvRow& row : work_.read_csv("out/sawt.csv")) {
    if (row.at("VprId") == "0")
      seen.push_back(row.at("TheDate") + " " + row.at("TheTime") + " " + row.at("FlowCtlTime") + " " +
                     row.at("WorkTypeInuse00"));
  }
  EXPECT_EQ(seen, (std::vector<std::string>{
                      "2000-01-02 000000 4999 1", "2000-01-02 000010 10000 1", "2000-01-02 000020 10000 1",
                      "2000-01-02 000030 10000 1", "2000-01-02 000040 5001 1", "2000-01-02 000050 0 1",
                      "2000-01-02 000100 0 1", "2000-01-02 000110 0 1", "2000-01-02 000120 0 0"}));
}

TEST_F(Awts, ThatCannotKeepUpEndTheReplayWithThatVerdict) {
  replay("request,at_s,each_s\n" + times(300, "q{},{},1000"), "replay.backlog_limit = 100");
  EXPECT_EQ(result_["verdict"], "overloaded");
  EXPECT_EQ(result("requests/unfinished"), 101);
  EXPECT_EQ(result("makespan_s"), 100);
}

TEST_F(Cpu, IsSharedByWeightAfterTacticalWork) {
  // Tactical runs alone for 1 s. Then high and low share 4:1 until high ends, 5 s later.
  replay("request,at_s,kind,workload,each_s,cpu\nt,0,single,t,1,1\nh,0,single,h,4,1\nl,0,single,l,3,1\n",
         "system.cores_per_node = 1;workload.t.priority = 'tactical';workload.h.priority = "
         "'high';workload.l.priority = 'low'");
  EXPECT_NEAR(of("t"), 1, kMessages);
  EXPECT_NEAR(of("h"), 6, kMessages);
  EXPECT_NEAR(of("l"), 8, kMessages);
}

TEST_F(Cpu, LeavesAModestTaskAtFullSpeed) {
  replay("request,at_s,kind,each_s,cpu\nmodest,0,single,10,0.2\nhungry,0,single,4,1\n",
         "system.cores_per_node = 1");
  EXPECT_NEAR(of("modest"), 10, kMessages);
  EXPECT_NEAR(of("hungry"), 4 / 0.8, kMessages);
}

TEST_F(Cpu, ThatIsFasterShortensOnlyTheCpuPart) {
  replay("request,at_s,each_s,cpu\na,0,10,0.4\n", "system.cpu_speed = 4");
  EXPECT_NEAR(of("a"), 6 + 1, kMessages);
  EXPECT_NEAR(of("a", "AMPCPUTime"), 2, kMessages);
}

}  // namespace
}  // namespace ampflow::test
