#include "tests/support/worked_replay.h"

namespace ampflow::test {
namespace {

using Locks = WorkedReplay;
using Loads = WorkedReplay;
using Tpump = WorkedReplay;

const std::string kLockHeader = "request,at_s,kind,table,lock,key,each_s\n";

TEST_F(Locks, OnOneRowKeepTheWaitersAwts) {
  replay(kLockHeader + times(3, "w{},0,dml,t,,9,1") + "other,0,dml,u,,9,1\n");
  EXPECT_NEAR(of("w2", "LockWaitTime"), 4, kMessages);
  EXPECT_NEAR(of("w2", "MaxReqAWTTime"), 6, kMessages);
  EXPECT_EQ(of("other", "LockWaitTime"), 0);
}

TEST_F(Locks, FollowTheMatrix) {
  const std::map<std::string, std::string> blocked_by = {
      {"access", "e"}, {"read", "we"}, {"write", "rwe"}, {"exclusive", "arwe"}};
  for (const auto& [wanted, blockers] : blocked_by) {
    for (const auto& [held, unused] : blocked_by) {
      replay(kLockHeader + fmt::format("a,0,lock,t,{},,5\nb,1,lock,t,{},,1\n", held, wanted));
      EXPECT_NEAR(of("b"), blockers.find(held[0]) == std::string::npos ? 1 : 5, kMessages)
          << held << " then " << wanted;
    }
  }
}

TEST_F(Locks, GoToAHolderFirstAndOtherwiseInOrder) {
  replay(kLockHeader +
         "holder,0,lock,t,read,,3\nholder,,lock,t,write,,1\nwriter,1,lock,t,write,,2\nreader,2,lock,t,read,,"
         "1\n");
  EXPECT_NEAR(of("holder"), 4, kMessages);
  EXPECT_NEAR(of("writer"), 5, kMessages);
  EXPECT_NEAR(of("reader"), 5, kMessages);
  EXPECT_EQ(result("locks/deadlocks"), 0);
}

TEST_F(Locks, InACycleAbortTheYoungestAtTheNextCheck) {
  replay(kLockHeader + "old,0,dml,t,,1,1\nold,,dml,t,,2,1\nyoung,1,dml,t,,2,1\nyoung,,dml,t,,1,1\n",
         "locks.deadlock_check_s = 30");
  EXPECT_EQ(result("locks/deadlocks"), 1);
  EXPECT_NEAR(of("old"), 30 + 2, kMessages);
  EXPECT_NEAR(of("young"), 32 + 4 - 1, kMessages);
}

TEST_F(Locks, InACycleThroughAwtsAreBrokenToo) {
  // The waiters take both AWTs that new work may have, and the holder needs one for its last step.
  replay(kLockHeader + "holder,0,dml,t,,1,1\nholder,,single,,,,1\nholder,,all,t,,,1\n" +
             times(2, "w{},2.5,dml,t,,1,1"),
         "awt.new_work_limit = 2;locks.deadlock_check_s = 30");
  EXPECT_EQ(result("locks/deadlocks"), 1);
  EXPECT_NEAR(of("holder"), 31, kMessages);
  EXPECT_EQ(result("requests/completed"), 3);
}

TEST_F(Locks, ALongLineInACycleLosesItsYoungestOneByOne) {
  // `old` needs row 2, held by `mid`, which stands in the line for row 1 behind thirty younger writers.
  replay(kLockHeader +
             "old,0,dml,t,,1,1\nold,,single,,,,5\nold,,dml,t,,2,1\nmid,1,dml,t,,2,1\nmid,,dml,t,,1,1\n" +
             times(30, "w{},2,dml,t,,1,1"),
         "locks.deadlock_check_s = 30");
  EXPECT_EQ(result("locks/deadlocks"), 31);
  EXPECT_NEAR(of("old"), 30 + 2, kMessages);
}

// With a check each millisecond, or a look at each AMP each second, this would not end.
TEST_F(Locks, HeldForYearsAreStillCheckedOnTime) {
  work_.write("trace.csv", kLockHeader +
                               "old,0,lock,t,write,,90000000\nold,,lock,u,write,,1\n"
                               "young,1,lock,u,write,,1\nyoung,,lock,t,write,,1\n");
  result_ = work_.json(
      "replay trace.csv --set system.nodes=100 --set locks.deadlock_check_s=0.001 --set replay.interval_s=1")
                ["result"];
  EXPECT_EQ(result("locks/deadlocks"), 1);
  EXPECT_NEAR(result("makespan_s"), 90'000'000 + 1 + 2, 0.01);
}

const std::string kLoadHeader = "request,at_s,kind,each_s,tables\n";

TEST_F(Loads, HoldTheAwtsOfTheirPhase) {
  replay(kLoadHeader +
         "f,0,fastload_load,10,\nf,,fastload_end,1,\nm,20,multiload_acquire,10,3\nm,,multiload_apply,1,3\n"
         "x,40,fastexport_select,10,\nx,,fastexport_send,5,\n");
  EXPECT_NEAR(of("f", "ReqAWTTime"), 2 * (30 + 1), kMessages);
  EXPECT_NEAR(of("m", "ReqAWTTime"), 2 * (20 + 3), kMessages);
  EXPECT_NEAR(of("x", "ReqAWTTime"), 2 * 20, kMessages);
  EXPECT_NEAR(of("x"), 15, kMessages);
  EXPECT_EQ(result("utilities/awts_max"), 3);
}

TEST_F(Loads, OverTheLimitWaitOrSleepOrAreRejected) {
  const auto second_job = [&](const std::string& settings) {
    replay(kLoadHeader + times(2, "f{},0,fastload_load,100,\nf{},,fastload_end,50,"), settings);
    return fmt::format("{} {:.0f}", row_of("f1").at("Status"), of("f1", "DelayTime"));
  };
  EXPECT_EQ(second_job("utilities.max_load_tasks = 1"), "completed 150");
  EXPECT_EQ(second_job("utilities.max_load_awt = 5"), "completed 100");
  const std::string rejecting = "[utilities];max_load_tasks = 1;over_limit = 'reject';sleep_s = 60;";
  EXPECT_EQ(second_job(rejecting + "tenacity_s = 180"), "completed 180");
  EXPECT_EQ(second_job(rejecting + "tenacity_s = 179"), "rejected 120");
  EXPECT_EQ(result("requests/rejected"), 1);
}

const std::string kStreamHeader = "request,at_s,kind,table,each_s,rows,sessions,pack,keys\n";

TEST_F(Tpump, SendsPacksOverItsSessionsTwentyRowsAtATime) {
  // 200 rows are four packs of 50, each three rounds of 2 s.
  const std::string trace = kStreamHeader + "job,0,stream,t,1,200,2,50,\n";
  replay(trace);
  EXPECT_EQ(result("requests/completed"), 4);
  EXPECT_EQ(result("amp_tasks"), 400);
  EXPECT_NEAR(result("makespan_s"), 12, kMessages);
  EXPECT_NEAR(of("job#4"), 6, kMessages);
  replay(trace, "stream.job.sessions = 1;stream.job.pack = 20");
  EXPECT_NEAR(result("makespan_s"), 20, kMessages);
  replay(trace, "stream.job.rate = 300");
  EXPECT_NEAR(result("makespan_s"), 30 + 6, kMessages);
}

TEST_F(Tpump, SerializedNeverBlocksItself) {
  const std::string trace = kStreamHeader + "job,0,stream,t,0.01,400,4,10,30\n";
  replay(trace);
  EXPECT_GT(result("locks/wait_s"), 0);
  replay(trace, "stream.job.serialize = true");
  EXPECT_EQ(result("locks/wait_s"), 0);
  EXPECT_EQ(result("amp_tasks"), 800);
}

TEST_F(Tpump, TakesItsKeysFromAFileOrFromZipf) {
  work_.write("keys.csv", "id\n7\n7\n7\n");
  const std::string trace = kStreamHeader + "job,0,stream,t,1,3,3,1,\n";
  replay(trace, "stream.job.key_file = 'keys.csv'");
  EXPECT_NEAR(result("locks/wait_s"), 2 + 4, kMessages);

  // With exponent 2, the first of many keys has 6 / pi^2 of the rows.
  replay(kStreamHeader + "job,0,stream,t,0.001,4000,1,1,100000\n",
         "stream.job.zipf = 2;system.amps_per_node = 500");
  std::map<std::string, int> rows_by_amp;
  for (const CsvRow& row : requests_) ++rows_by_amp[row.at("MaxReqAWTTimeAmpNum")];
  EXPECT_NEAR(
      std::ranges::max_element(rows_by_amp, {}, [](const auto& entry) { return entry.second; })->second, 2432,
      120);
}

TEST_F(Tpump, RetriesItsLogonWhereSessionsAreLimited) {
  const std::string trace = kStreamHeader + "a,0,stream,t,50,3,3,1,\nb,0,stream,t,1,2,2,1,\n";
  replay(trace, "[utilities];max_stream_sessions = 4;sleep_s = 60;tenacity_s = 600");
  EXPECT_NEAR(of("b#1", "SessionWaitTime"), 120, kMessages);
  replay(trace, "utilities.max_stream_sessions = 4");
  EXPECT_EQ(row_of("b").at("Status"), "rejected");
}

}  // namespace
}  // namespace ampflow::test
