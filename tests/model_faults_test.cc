#include <gmock/gmock.h>

#include "tests/support/worked_replay.h"

namespace ampflow::test {
namespace {

using Faults = WorkedReplay;
using Hardware = WorkedReplay;

TEST_F(Faults, TheRestOfAClusterShareADownAmpsWorkAndTasksAlreadyThereFinish) {
  replay("request,at_s,each_s\nbefore,95,9\nduring,110,9\nafter,200,9\n",
         "system.nodes=2;hashmap.cluster_size=4;[[fault]];amp=1;from_s=100;until_s=200");
  EXPECT_NEAR(of("before"), 9, kMessages);
  EXPECT_NEAR(of("during"), 12, kMessages);
  EXPECT_EQ(of("during", "NumOfActiveAMPs"), 3);
  EXPECT_NEAR(of("during", "ReqAWTTime"), 36, kMessages);
  EXPECT_NEAR(of("after"), 9, kMessages);
  EXPECT_EQ(result("awt/work_type_max/4"), 0) << "reads leave nothing to catch up on";
}

TEST_F(Faults, MissedWritesAreMadeInWork04WhenTheAmpReturns) {
  replay("request,at_s,kind,amp,each_s\nprimary,10,dml,1,3\ncopy,20,dml,0,4\n",
         "[[fault]];amp=1;until='00:30'");
  EXPECT_NEAR(of("primary"), 6, kMessages);
  EXPECT_EQ(of("copy", "NumOfActiveAMPs"), 1);
  EXPECT_EQ(result("awt/work_type_max/4"), 1);
  EXPECT_NEAR(result("outages/catch_ups/0/took_s"), 7, kMessages);
  EXPECT_EQ(result("amp_tasks"), 5);
  EXPECT_NEAR(result("makespan_s"), 18, kMessages);
}

TEST_F(Faults, TwoAmpsOfAClusterStopTheSystemUntilOneIsBack) {
  replay("request,at_s,each_s\nrunning,15,10\nwaiting,30,1\n",
         "[[fault]];amp=0;from_s=20;until_s=50;[[fault]];amp=1;from_s=20;until_s=500");
  EXPECT_NEAR(of("running"), 35 + 20, kMessages);
  EXPECT_NEAR(of("waiting", "OutageWaitTime"), 20, kMessages);
  EXPECT_EQ(result("outages/stopped_s"), 30);
  EXPECT_EQ(result_["outages"]["stops"][0]["cause"], "cluster_down");
}

TEST_F(Faults, IfNoneComesBackTheRemainingRequestsFail) {
  replay("request,at_s,session,each_s\ndone,0,,1\nrunning,15,s,10\nnext,16,s,1\nlater,30,,1\n",
         "[[fault]];amp=0;from_s=20;[[fault]];amp=1;from_s=5");
  EXPECT_EQ(result_["verdict"], "stopped");
  EXPECT_EQ(result("requests/completed"), 1);
  EXPECT_EQ(result("requests/failed"), 3);
  EXPECT_EQ(row_of("next").at("Status"), "failed");
}

// Each node has just enough CPU for its own two AMPs.
constexpr const char* kThreeRequests =
    "request,at_s,each_s,cpu\nhit,95,10,1\nduring,300,10,1\nreturn,995,10,1\n";
constexpr const char* kNodeDown =
    "[system];nodes=3;cores_per_node=2;restart_s=60;{};[[fault]];node=0;from_s=100;until_s=1000";

TEST_F(Faults, ANodesAmpsShareItsCliqueAndItsReturnIsASecondRestart) {
  replay(kThreeRequests, replaced(kNodeDown, "{}", ""));
  EXPECT_NEAR(of("hit"), 5 + 60 + 15, kMessages);
  EXPECT_NEAR(of("during"), 15, kMessages);
  EXPECT_EQ(of("during", "NumOfActiveAMPs"), 6);
  EXPECT_NEAR(of("return"), 5 + 60 + 10, kMessages);
}

TEST_F(Faults, AHotStandbyCostsOneRestartAndNoSpeed) {
  replay(kThreeRequests, replaced(kNodeDown, "{}", "hot_standby=true"));
  EXPECT_NEAR(of("hit"), 5 + 60 + 10, kMessages);
  EXPECT_NEAR(of("during"), 10, kMessages);
  EXPECT_NEAR(of("return"), 10, kMessages);
}

TEST_F(Faults, WithNoCliqueANodesAmpsAreDown) {
  replay("request,at_s,each_s\nq,500,10\n", "[system];nodes=2;clique_size=1;[[fault]];node=1");
  EXPECT_NEAR(of("q"), 20, kMessages);
  EXPECT_EQ(of("q", "NumOfActiveAMPs"), 2);
}

TEST_F(Faults, OneBynetDownHalvesItsBandwidth) {
  replay("request,at_s,each_s,bynet_mb\nq,0,1,1000\n",
         "system.bynet_mb_per_s=100;[[fault]];bynet=true;from_s=2;until_s=6");
  EXPECT_NEAR(of("q"), 12, kMessages);
}

TEST_F(Hardware, NewNodesTakeTheirShareOfRowsAndTheOldOnesSetThePace) {
  replay(
      "request,at_s,kind,amp,total_s,cpu\nscan,0,all,,60,1\nold,100,single,1,8,0.5\nnew,200,single,2,8,0.5\n",
      "[[node_group]];nodes=1;amps_per_node=4;cpu_speed=2");
  EXPECT_NEAR(of("scan"), 10, kMessages);
  EXPECT_NEAR(of("scan", "AMPCPUTime"), 2 * 10 + 4 * 5, kMessages);
  EXPECT_NEAR(of("old"), 8, kMessages);
  EXPECT_NEAR(of("new"), 6, kMessages);
}

TEST_F(Hardware, ATableGainsFromNewNodesOnceItHasMovedAndWritersWaitForTheMove) {
  // 1 GB on two AMPs at 8 MB/s each takes 64 s.
  replay(
      "request,at_s,kind,table,total_s,lock\nbefore,0,all,t,40,\nwriter,110,lock,t,,write\nafter,300,all,t,"
      "40,\n",
      "system.nodes=4;hashmap.move_mb_per_s=8;[table.t];amps=2;size_gb=1;move_at=100");
  EXPECT_NEAR(of("before"), 20, kMessages);
  EXPECT_NEAR(result("table_moves/t/took_s"), 64, kMessages);
  EXPECT_NEAR(of("writer", "LockWaitTime"), 54, kMessages);
  EXPECT_NEAR(of("after"), 5, kMessages);
}

TEST_F(Hardware, AWhatIfAddsToTheListsOfTheSystemOrChangesTheirEntries) {
  work_.write("t.csv", "request,at_s\nq,0\n");
  work_.write("system.toml", "[[node_group]]\nnodes = 2\n[[node_group]]\nnodes = 3\namps_per_node = 10\n");
  work_.write("more.toml", "[[node_group]]\nnodes = 1\n");
  const auto amps = [&](const std::string& what_if) {
    return work_.json("replay t.csv --system system.toml " + what_if)["system"]["amps"];
  };
  EXPECT_EQ(amps(""), 96 + 48 + 30);
  EXPECT_EQ(amps("--change more.toml"), 96 + 48 + 30 + 24);
  EXPECT_EQ(amps("--set node_group.1.nodes=0"), 96 + 30);
  EXPECT_EQ(amps("--set node_group.nodes=5"), 96 + 48 + 50);
  EXPECT_EQ(amps("--set node_group.new.nodes=2 --set node_group.new.amps_per_node=1"), 96 + 48 + 30 + 2);
}

}  // namespace
}  // namespace ampflow::test
