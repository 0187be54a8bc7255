#include "tests/support/worked_replay.h"

namespace ampflow::test {
namespace {

using Work = WorkedReplay;

TEST_F(Work, TheFirstRuleThatARequestMeetsWholeChoosesItsWorkload) {
  replay(
      "request,at_s,workload,user,app,account,statement,query_band,each_s,cpu\n"
      "etl,0,,ETL_01,bteq,,Insert,,1,1\n"
      "etl_reads,0,,etl_02,bteq,,Select,,1,1\n"
      "heavy,0,bi,ann,tableau,,Select,,50,1\n"
      "heavy_elsewhere,0,other,ann,tableau,,Select,,50,1\n"
      "banded,0,,bob,,$H&D,,a=1;job=close;,1,\n",
      "[rule.writes];user='etl_*';statement=['insert','update'];"
      "[rule.x];workload='Heavy';from_workload='bi';cpu_min_s=100;"
      "[rule.closing];account='$h*';query_band='*job=close*';"
      "[rule.batch];app='BTEQ';cpu_max_s=2.5");
  for (const auto& [request, workload] : {std::pair("etl", "writes"),
                                          {"etl_reads", "batch"},
                                          {"heavy", "Heavy"},
                                          {"heavy_elsewhere", "other"},
                                          {"banded", "closing"}})
    EXPECT_EQ(row_of(request).at("WDName"), workload);
}

TEST_F(Work, AWorkloadThatARuleMakesCanBeThrottledWithOrWithoutOut) {
  replay("request,at_s,user,each_s\n" + times(3, "q{},0,ann,10"),
         "rule.adhoc.user='ann';workload.adhoc.throttle=1");
  EXPECT_NEAR(of("q2"), 30, kMessages);
  EXPECT_EQ(work_.json("replay trace.csv --system base.toml --change change.toml")["result"], result_);
}

TEST_F(Work, AWorkloadIsDroppedOrMovedEitherWay) {
  replay("request,at_s,workload,each_s\na,100,a,1\nb,200,b,1\nc,300,c,1\nd,400,d,1\n",
         "workload.a.shift_s=250;workload.b.drop=true;workload.d.shift_s=-390");
  ASSERT_EQ(requests_.size(), 3);
  EXPECT_EQ(requests_[0].at("StartTime"), "2000-01-01 00:00:10.000000");
  EXPECT_EQ(requests_[1].at("QueryID"), "c");
  EXPECT_EQ(requests_[2].at("StartTime"), "2000-01-01 00:05:50.000000");
}

TEST_F(Work, MoreDataLengthensWhatIsSplitAndWhatIsHot) {
  const std::string trace = "request,at_s,workload,each_s,total_s,hot_s\na,0,a,1,8,2\nb,0,b,1,8,2\n";
  replay(trace, "growth.data=2;growth.b.data=1.5");
  EXPECT_NEAR(of("a"), 1 + 8 + 4, kMessages);
  EXPECT_NEAR(of("b"), 1 + 12 + 6, kMessages);
  replay(trace, "workload.a.skew=0");
  EXPECT_NEAR(of("a"), 1 + 5, kMessages);
}

TEST_F(Work, GrowthAddsOrThinsRequestsOnTheSameClock) {
  const std::string trace = "request,at_s,each_s\n" + times(1000, "q{},{},0.5");
  for (const double growth : {0.25, 1.3, 3.0}) {
    replay(trace, fmt::format("growth.requests={}", growth));
    EXPECT_NEAR(result("requests/completed"), 1000 * growth, 3);
    EXPECT_NEAR(result("makespan_s"), 1000, 10);
  }
}

TEST_F(Work, EvenOneSessionGrowsByTheFractionAsked) {
  replay("request,at_s,session,each_s\n" + times(3200, "q{},{},s,0.5"), "growth.requests=1.3");
  EXPECT_NEAR(result("requests/completed"), 4160, 64);
}

TEST_F(Work, ACopiedSessionRunsBesideItsOriginalAndKeepsItsOwnOrder) {
  replay("request,at_s,session,each_s\n" + times(3, "q{},0,s,10"), "growth.requests=2");
  EXPECT_NEAR(result("makespan_s"), 30, kMessages);
  EXPECT_EQ(row_of("q2+1").at("SessionID"), "s+1");
  EXPECT_NEAR(of("q2+1", "SessionWaitTime"), 20, kMessages);
}

TEST_F(Work, AGrownTpumpJobSendsMoreRows) {
  replay("request,at_s,kind,rows,pack\njob,0,stream,100,10\n", "growth.requests=1.5");
  EXPECT_EQ(result("requests/completed"), 15);
}

TEST_F(Work, AWorkloadIsMovedInAPipedBinaryTraceToo) {
  replay("request,at_s,workload,each_s\na,100,a,1\nb,200,b,1\n", "workload.a.shift_s=250");
  const Exit piped = work_.shell(
      "ampflow import trace.csv -o - | ampflow replay - --system base.toml --change change.toml --json");
  ASSERT_EQ(piped.status, 0) << piped.err;
  EXPECT_EQ(nlohmann::json::parse(piped.out)["result"], result_);
  EXPECT_NEAR(result("makespan_s"), 151, kMessages);
}

}  // namespace
}  // namespace ampflow::test
