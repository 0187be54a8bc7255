#include <gmock/gmock.h>

#include "tests/support/worked_replay.h"

namespace ampflow::test {
namespace {

using testing::HasSubstr;
using Throttles = WorkedReplay;
using Schedulers = WorkedReplay;
using Windows = WorkedReplay;
using Bandwidth = WorkedReplay;

TEST_F(Throttles, ARequestNeedsRoomInAllOfThemAndDoesNotHoldUpOthers) {
  replay(
      "request,at_s,workload,table,each_s\n"
      "a1,0,a,t,10\na2,1,a,,10\nb1,2,b,t,10\nb2,3,b,,4\nb3,4,b,,1\n",
      "system.throttle=2;workload.a.throttle=1;table.t.throttle=1");
  // b2 passes a2 and b1. b3 follows it. When a1 ends, a2 and b1 both have room.
  for (const auto& [request, delay_s] : {std::pair("b2", 0), {"b3", 3}, {"a2", 9}, {"b1", 8}})
    EXPECT_NEAR(of(request, "DelayTime"), delay_s, kMessages) << request;
  EXPECT_NEAR(of("b1"), 18, kMessages);
  EXPECT_EQ(result("awt/inuse_max"), 2);
}

TEST_F(Throttles, TheLongestDelayedGoesFirstWhateverItsPriority) {
  replay("request,at_s,workload,each_s\nfirst,0,low,5\nsecond,1,low,5\nthird,2,top,5\n",
         "system.throttle=1;workload.low.priority='low';workload.top.priority='top'");
  EXPECT_NEAR(of("second", "DelayTime"), 4, kMessages);
  EXPECT_NEAR(of("third", "DelayTime"), 8, kMessages);
}

TEST_F(Throttles, ExemptWorkloadsAndFewAmpRequestsAreNeitherCountedNorDelayed) {
  replay(
      "request,at_s,workload,kind,each_s\n"
      "dba,0,Admin,all,10\none,0,w,single,10\nfirst,1,w,all,10\nsecond,1,w,all,10\nlate,2,w,single,1\n",
      "system.throttle=1;system.throttle_exempt=['admin'];system.throttle_all_amp_only=true");
  for (const char* request : {"dba", "one", "first", "late"})
    EXPECT_EQ(of(request, "DelayTime"), 0) << request;
  EXPECT_NEAR(of("second", "DelayTime"), 10, kMessages);
}

TEST_F(Throttles, EachPackOfATpumpJobMeetsThem) {
  replay("request,at_s,kind,each_s,table,rows,sessions,pack\njob,0,stream,1,t,8,4,1\n",
         "table.t.throttle=2;table.t.fallback=false");
  EXPECT_NEAR(result("makespan_s"), 4, kMessages);
}

// One core, and requests that want all of it.
constexpr const char* kBurners = "request,at_s,workload,kind,cpu,each_s\n";

TEST_F(Schedulers, AnSlgShareIsOfWhatReachesItsTierAndItsRequestsSplitIt) {
  // Tier 1 gives a 40%. Of the other 60, tier 2 gives b a half, and timeshare has the rest.
  replay(std::string(kBurners) + "a1,0,a,single,1,2\na2,0,a,single,1,2\nb,0,b,single,1,3\nc,0,c,single,1,3\n",
         "system.cores_per_node=1;workload.a.share=40;workload.b.share=50;workload.b.tier=2");
  for (const char* request : {"a1", "a2", "b", "c"}) EXPECT_NEAR(of(request), 10, kMessages) << request;
}

TEST_F(Schedulers, TacticalGoesBeforeSlgAndNothingIsLeftIdle) {
  replay(std::string(kBurners) + "t,0,t,single,1,2\na,0,a,single,1,3\n",
         "system.cores_per_node=1;workload.t.priority='tactical';workload.a.share=5");
  EXPECT_NEAR(of("t"), 2, kMessages);
  EXPECT_NEAR(of("a"), 5, kMessages);
}

TEST_F(Schedulers, AGroupCountsForSixtyOneSecondsAfterItsWork) {
  const std::string settings =
      "system.cores_per_node=1;partition.p.weight=50;partition.q.weight=50;"
      "group.a={partition='p',weight=30};group.b={partition='p',weight=10};group.c={partition='q',weight=5};"
      "workload.a.group='a';workload.b.group='b';workload.c.group='c'";
  replay(std::string(kBurners) + "a,0,a,single,1,1\nb,52,b,single,1,7\nc,52,c,single,1,100\n", settings);
  // Until 62 s, b has 12.5 to c's 50, a fifth: 2 s of work. Then it has half, for the other 5.
  EXPECT_NEAR(of("b"), 20, kMessages);
}

TEST_F(Windows, ALimitThatRisesLetsTheDelayedInAndOneThatFallsStopsNobody) {
  replay("request,at_s,each_s\n" + times(3, "early{},28000,1000") + times(2, "late{},64799,100") +
             "last,64801,1\n",
         "[system];throttle=1;[window.day];from='8:00';until=18:00:00;system.throttle=5");
  EXPECT_NEAR(of("early1", "DelayTime"), 800, kMessages);
  EXPECT_NEAR(of("early2", "DelayTime"), 800, kMessages);
  EXPECT_NEAR(of("late1"), 100, kMessages);
  EXPECT_NEAR(of("last", "DelayTime"), 98, kMessages);
}

TEST_F(Windows, ANightBelongsToTheDayOnWhichItStarts) {
  // 2026-03-13 is a Friday. These come at 01:00 on that day, on Saturday and on Sunday.
  replay("request,at_s,each_s,origin_date\n" + times(2, "fri{},3600,10,2026-03-13") +
             times(2, "sat{},90000,10,") + times(2, "sun{},176400,10,"),
         "[[window]];from='10:00 PM';until='06:00';days=['Fri'];workload.default.throttle=1");
  EXPECT_EQ(of("fri1", "DelayTime"), 0);
  EXPECT_NEAR(of("sat1", "DelayTime"), 10, kMessages);
  EXPECT_EQ(of("sun1", "DelayTime"), 0);
}

TEST_F(Windows, AreUpToDateAfterYearsOfRest) {
  // Pairs come at noon on the first day, and at 23:00 and noon 20,000 days later.
  work_.write("trace.csv", "request,at_s,workload,each_s\n" + times(2, "a{},43200,first,10") +
                               times(2, "b{},1728082800,night,10") + times(2, "c{},1728129600,day,10"));
  result_ = work_.json(
      "replay trace.csv --set window.n.from=22:00 --set window.n.until=06:00 --set "
      "window.n.system.throttle=1")["result"];
  EXPECT_NEAR(result("workloads/night/response_s/max"), 20, kMessages);
  EXPECT_NEAR(result("workloads/day/response_s/max"), 10, kMessages);
}

TEST_F(Bandwidth, DiskIsNoLimitUnlessSetAndThenSlowsOnlyThoseThatUseIt) {
  const std::string trace = "request,at_s,each_s,io_mb\nscan,0,10,4000\nlight,0,10,100\nnone,0,10,\n";
  replay(trace);
  EXPECT_NEAR(of("scan"), 10, kMessages);
  // The light one keeps its 10 MB/s. The scan has 90 for 10 s, and 100 for the other 3,100 MB.
  replay(trace, "system.disk_mb_per_s=100");
  EXPECT_NEAR(of("scan"), 41, kMessages);
  EXPECT_NEAR(of("light"), 10, kMessages);
  EXPECT_NEAR(of("none"), 10, kMessages);
}

TEST_F(Bandwidth, ATaskSlowedForALifetimeEndsOnTime) {
  // 25,000,000 MB at 10 kB a second are 81 years.
  work_.write("trace.csv",
              "request,at_s,kind,each_s,io_mb\na,0,single,1000,25000000\nb,3100000000,single,1,\n");
  result_ = work_.json("replay trace.csv --set system.disk_mb_per_s=0.01")["result"];
  EXPECT_NEAR(result("response_s/max"), 2.56e9, 0.001 * 2.56e9);
}

TEST_F(Bandwidth, AStepWithDataAndNoDemandTakesAsLongAsItsData) {
  replay("request,at_s,bynet_mb\nq,0,500\n", "system.bynet_mb_per_s=50");
  EXPECT_NEAR(of("q"), 10, 0.01);
}

TEST_F(Bandwidth, ATaskThatWaitsForDiskLeavesItsCpuToOthers) {
  // The scan runs at a quarter speed, and so uses a quarter of the core.
  replay("request,at_s,kind,each_s,cpu,io_mb\nscan,0,single,10,1,4000\nsums,0,single,6,1,\n",
         "system.cores_per_node=1;system.disk_mb_per_s=100");
  EXPECT_NEAR(of("sums"), 8, kMessages);
  EXPECT_NEAR(of("scan"), 40, kMessages);
}

TEST_F(Bandwidth, SpmaHasEachNodesCpuDataAndMemoryByPeriod) {
  replay("request,at_s,each_s,cpu,io_mb\n" + times(5, "q{},0,15,0.1,30"),
         "system.cores_per_node=4;replay.interval_s=10;system.memory_mb=290;awt.memory_mb=20");
  const std::vector<CsvRow> rows = work_.read_csv("out/spma.csv");
  ASSERT_EQ(rows.size(), 2);
  // Ten tasks of a tenth of a core and 1 MB/s each, which leave 90 MB.
  EXPECT_THAT(rows[0], testing::IsSupersetOf(CsvRow{{"TheTime", "000010"},
                                                    {"NCPUs", "4"},
                                                    {"CPUUExec", "1000"},
                                                    {"CPUIdle", "3000"},
                                                    {"DiskKB", "102400"},
                                                    {"AwtInuse", "10"},
                                                    {"MemFreeKB", "92160"},
                                                    {"MemAlert", "low"}}));
  EXPECT_THAT(rows[1], testing::IsSupersetOf(
                           CsvRow{{"CPUUExec", "500"}, {"MemFreeKB", "296960"}, {"MemFreeMinKB", "92160"}}));
  EXPECT_EQ(result("nodes/memory/free_min_mb"), 90);
  EXPECT_EQ(result("nodes/memory/nodes_under_100_mb"), 1);
  EXPECT_EQ(result("nodes/memory/nodes_under_40_mb"), 0);
}

TEST(ManagementSettings, ThoseThatCannotHoldTogetherAreRefusedByName) {
  const Workspace work;
  work.write("t.csv", "request,at_s,workload,table\n1,0,a,t\n2,0,b,t\n");
  for (const auto& [settings, words] : std::vector<std::pair<std::string, std::string>>{
           {"workload.a.share=60 workload.b.share=40", "tier 1 add up to 100"},
           {"workload.a.priority=slg", "workload.a.share"},
           {"workload.a.group=g", "group.g.weight"},
           {"workload.a.group=g group.g.partition=p", "partition.p.weight"},
           {"workload.a.group=g group.g.weight=1 workload.b.share=5", "one of the two schedulers"},
           {"workload.a.tier=6", "from 1 to 5"},
           {"system.throttle_exempt=c", "no such workload"},
           {"window.day.workload.c.throttle=1", "no such workload"},
           {"window.day.awt.total=90", "workload.NAME.throttle"},
           {"window.day.utilities.max_load_awt=60", "from 5 to 48"},
           {"window.day.from=25:00", "24:00"},
           {"system.memory_mb=1000", "awt.memory_mb"},
           {"fault.amp=96", "from 0 to 95"},
           {"fault.node=4", "from 0 to 3"},
           {"fault.from_s=5", "fault.amp"},
           {"fault.amp=1 fault.node=1", "one of"},
           {"fault.amp=1 fault.from_s=9 fault.until_s=9", "later than"},
           {"node_group.nodes=700", "16200"},
           {"table.t.move_at=0", "size_gb"},
           {"rule.r.cpu_min_s=2 rule.r.cpu_max_s=1", "cpu_max_s"},
           {"workload.a.shift_s=-1", "make it 0 or more"},
           {"workload.a.drop=true workload.b.drop=true", "no request"}}) {
    EXPECT_THAT(work.refusal("replay t.csv --set " + replaced(settings, " ", " --set ")), HasSubstr(words))
        << settings;
  }
}

}  // namespace
}  // namespace ampflow::test
