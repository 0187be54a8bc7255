#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <array>
#include <tuple>

#include "tests/support/dice.h"
#include "tests/support/invented_log.h"
#include "tests/support/whole_trace.h"

// The tables beside the request log, and the request log's less usual columns.
namespace ampflow::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// The first request of invented_log(): a lock, two steps side by side, and the end of the transaction.
const std::string kSteps =
    "QueryID,StepLev1Num,StepLev2Num,StepName,StepStartTime,StepStopTime,CPUTime,NumOfActiveAMPs\n"
    "900000000000000001,2,2,RET,2025-06-20 23:58:01.00,2025-06-20 23:58:03.00,0,8\n"
    "900000000000000001,1,0,MLK,2025-06-20 23:58:00.50,2025-06-20 23:58:01.00,0,1\n"
    "900000000000000001,2,1,RET,2025-06-20 23:58:01.00,2025-06-20 23:58:09.00,20,8\n"
    "900000000000000001,3,0,Edt,2025-06-20 23:58:09.25,2025-06-20 23:58:10.00,0,8\n"
    "900000000000000077,1,0,RET,2025-06-20 23:58:09.00,2025-06-20 23:58:10.00,1,8\n";

class LogTables : public testing::Test, public Workspace {
 protected:
  LogTables() { write("log.csv", invented_log()); }

  [[nodiscard]] std::string notes(const std::string& inputs) const {
    return json("replay " + inputs)["input"]["notes"].dump();
  }
  [[nodiscard]] std::vector<CsvRow> trace_rows(const std::string& inputs) const {
    EXPECT_EQ(shell("ampflow import " + inputs + " -o trace.csv").status, 0);
    return read_csv("trace.csv");
  }
  [[nodiscard]] CsvRow replayed(const std::string& inputs, const std::string& id) const {
    EXPECT_EQ(shell("ampflow replay --out out " + inputs).status, 0);
    for (const CsvRow& row : read_csv("out/requests.csv")) {
      if (row.at("QueryID") == id) return row;
    }
    ADD_FAILURE() << "no request " << id;
    return {};
  }
};

TEST_F(LogTables, StepsJoinTheirRequestInAnyOrderAndOnce) {
  write("steps.csv", kSteps);
  const CsvRow row = replayed("steps.csv log.csv steps.csv", "900000000000000001");
  EXPECT_NEAR(std::stod(row.at("ResponseTime")), 10, 1e-3);
  EXPECT_NEAR(std::stod(row.at("ReqAWTTime")), 0.5 + 8 * (8 + 2 + 0.75), 0.01);
  EXPECT_EQ(row.at("NumSteps"), "3");
  EXPECT_THAT(notes("steps.csv log.csv steps.csv"),
              AllOf(HasSubstr("repeat a step: 4"), HasSubstr("rounds QueryID): 2"),
                    HasSubstr("logged steps: 1 of 4")));
  EXPECT_THAT(refusal("replay steps.csv"), HasSubstr("no request log"));
}

TEST_F(LogTables, CollectionAlgorithm1SharesTheFirstParallelStepsCpu) {
  write("steps.csv", kSteps);
  const auto cpu_of_short_step = [&](const std::string& algorithm) {
    write("log.csv", replaced(replaced(invented_log(), "MaxCPUAmpNumber", "DataCollectAlg"), "4.0,5,",
                              "4.0," + algorithm + ","));
    const std::string cpu = trace_rows("log.csv steps.csv").at(2).at("cpu");
    return cpu.empty() ? 0 : std::stod(cpu);
  };
  EXPECT_EQ(cpu_of_short_step("3"), 0);
  EXPECT_NEAR(cpu_of_short_step("1"), 20.0 / 8 / 10, 1e-3);
}

TEST_F(LogTables, UtilityJobsHoldTheirAwtsAndReplaceTheirSessionsRows) {
  write("utilities.csv",
        "LSN,UtilityName,JobStartTime,JobEndTime,Phase1StartTime,Phase1EndTime,Phase1TotalCPUTime,"
        "Phase2StartTime,Phase2EndTime\n"
        "5,FASTLOAD,2025-06-20 23:57:00,2025-06-20 23:58:33,2025-06-20 23:57:02,2025-06-20 "
        "23:58:02,48,2025-06-20 23:58:02,2025-06-20 23:58:32\n"
        "6,ARC,2025-06-20 23:57:00,2025-06-20 23:58:33,2025-06-20 23:57:02,2025-06-20 23:58:02,48,,\n");
  const CsvRow job = replayed("utilities.csv log.csv", "FASTLOAD-5");
  EXPECT_NEAR(std::stod(job.at("ResponseTime")), 93, 1e-3);
  EXPECT_NEAR(std::stod(job.at("ReqAWTTime")), 8 * (3 * 60 + 30), 0.1);
  write("log.csv", replaced(invented_log(), "MaxCPUAmpNumber", "LSN"));
  EXPECT_THAT(notes("utilities.csv log.csv"),
              AllOf(HasSubstr("belong to a job in the utility log: 1"), HasSubstr("or have no phases: 1")));
}

TEST_F(LogTables, ACallAndItsStatementsCountOnce) {
  const std::string rows =
      "1,7,3,0,Call,2025-06-20 10:00:00,2025-06-20 10:00:30,4,12\n"
      "2,7,3,1,Insert,2025-06-20 10:00:00,2025-06-20 10:00:10,4,4\n"
      "3,7,3,1,Call,2025-06-20 10:00:10,2025-06-20 10:00:30,4,8\n"
      "4,7,3,2,Update,2025-06-20 10:00:11,2025-06-20 10:00:30,4,8\n"
      "5,7,4,0,Call,2025-06-20 10:01:00,2025-06-20 10:01:05,4,1\n";  // whose statements were not logged
  for (const char* signs : {"RequestNum,b,c", "a,CallNestingLevel,c", "a,b,StatementType"}) {
    write("calls.csv", std::string("QueryID,SessionID,") + signs +
                           ",StartTime,FirstRespTime,NumOfActiveAMPs,AMPCPUTime\n" + rows);
    const nlohmann::json summary = json("replay calls.csv");
    EXPECT_EQ(summary["input"]["requests"], 3) << signs;
    EXPECT_EQ(summary["input"]["cpu_s"], 13) << signs;
    EXPECT_EQ(summary["result"]["awt"]["inuse_max"], 1) << signs;
  }
}

TEST_F(LogTables, OtherColumnsStandInForTheResponseAndTheAmps) {
  const std::string system = " --logged system.nodes=1 --logged system.amps_per_node=4";
  for (const auto& [column, value] : {std::pair("TotalFirstRespTime", "62.5"),
                                      {"ElapsedTime", " 0:01:02.500000"},
                                      {"ElapsedTime", "62.5"}}) {
    write("few.csv", std::string("LogDate,StartTime,AMPCPUTime,") + column +
                         "\n2025-06-20,2025-06-20 10:00:00,8," + value + "\n");
    const nlohmann::json result = json("replay few.csv" + system)["result"];
    EXPECT_NEAR(result["response_s"]["mean"], 62.5, 1e-6);
    EXPECT_EQ(result["amp_tasks"], 4);
  }
  EXPECT_THAT(refusal("replay few.csv"),
              AllOf(HasSubstr("NumOfActiveAMPs"), HasSubstr("system.amps_per_node")));
  EXPECT_THAT(refusal_of("StartTime,AMPCPUTime\n2025-06-20 10:00:00,8\n"),
              HasSubstr("no column FirstRespTime"));
}

TEST_F(LogTables, EqualRowsWithNoIdRepeatOnlyAcrossFiles) {
  const std::string row = "2025-06-20 10:00:00,2025-06-20 10:00:01,1,0.5\n";
  write("chunk.csv", "StartTime,FirstRespTime,NumOfActiveAMPs,AMPCPUTime\n" + row + row);
  EXPECT_EQ(json("replay chunk.csv chunk.csv")["input"]["requests"], 2);
}

TEST_F(LogTables, IdsAsSpreadsheetsAndPandasSaveThemStillMatch) {
  write("rounded.csv", replaced(replaced(invented_log(), "900000000000000001", "9E+17"), ",11,", ",11.0,"));
  EXPECT_EQ(json("replay log.csv rounded.csv")["result"], json("replay log.csv")["result"]);
  write("steps.csv", replaced(kSteps, "900000000000000001", "900000000000000001.0"));
  EXPECT_THAT(notes("log.csv steps.csv"), HasSubstr("logged steps: 1 of 4"));
}

TEST_F(LogTables, ACopyWithRoundedTimesCountsOnceAndTheFinerTimesWin) {
  const std::string header = "QueryID,SessionID,StartTime,FirstRespTime,NumOfActiveAMPs,AMPCPUTime\n";
  write("fine.csv", header +
                        "900000000000000001,1,2025-06-20 10:00:00.75,2025-06-20 10:00:02.25,4,1\n"
                        "900000000000000002,2,2025-06-20 10:00:05.75,2025-06-20 10:00:08.25,4,1\n");
  write("coarse.csv", header +
                          "9E+17,1,2025-06-20 10:00:01,2025-06-20 10:00:02,4,1\n"                 // rounded
                          "900000000000000002,2,2025-06-20 10:00:05,2025-06-20 10:00:08,4,1\n");  // cut
  const nlohmann::json both = json("replay coarse.csv fine.csv");
  EXPECT_EQ(both["input"]["rows_skipped"], 2);
  EXPECT_NEAR(both["result"]["response_s"]["mean"], 2, 1e-3);

  write("others.csv", header +
                          "900000000000000003,1,2025-06-20 10:00:01,2025-06-20 10:00:02,4,1\n"
                          "9E+17,3,2025-06-20 10:00:05,2025-06-20 10:00:08,4,1\n"
                          "9E+17,2,2025-06-20 10:00:05,2025-06-20 10:00:09,4,1\n");
  EXPECT_EQ(json("replay fine.csv others.csv")["input"]["requests"], 5);
}

TEST_F(LogTables, ACopyWithNoIdsOrSessionsCountsOnce) {
  write("fewer.csv", replaced(invented_log(), "QueryID,SessionID", "a,b"));
  EXPECT_EQ(json("replay log.csv fewer.csv")["input"]["requests"], 4);
}

TEST_F(LogTables, PiecesOfOneSqlTextCountOnceThoughIdsAreRounded) {
  const std::string row = ",9E+17,2025-06-20 10:00:00,2025-06-20 10:00:01,1,0.5\n";
  write("joined.csv",
        "SQLRowNo,QueryID,StartTime,FirstRespTime,NumOfActiveAMPs,AMPCPUTime\n2" + row + "1" + row + row);
  const nlohmann::json input = json("replay joined.csv")["input"];
  EXPECT_EQ(input["requests"], 2);
  EXPECT_EQ(input["rows_skipped"], 1);
}

TEST_F(LogTables, RequestsWhoseIdsWereRoundedAlikeTakeNoSteps) {
  const std::string rounded = "900000000000000000";
  write("steps.csv", replaced(kSteps, "900000000000000001", rounded));
  write("log.csv", replaced(invented_log(), "900000000000000001", rounded));
  EXPECT_THAT(notes("log.csv steps.csv"), HasSubstr("logged steps: 1 of 4"));
  write("log.csv",
        replaced(replaced(invented_log(), "900000000000000001", rounded), "900000000000000002", rounded));
  EXPECT_THAT(notes("log.csv steps.csv"),
              AllOf(HasSubstr("logged steps: 0 of 4"), HasSubstr("rounds QueryID): 5")));
}

TEST_F(LogTables, AThrottlesWaitsAreNotCountedTwiceForWantOfDelayTime) {
  write("bare.csv",
        "WDName,StartTime,FirstRespTime,NumOfActiveAMPs,AMPCPUTime\n"
        "Etl,2025-06-20 10:00:00,2025-06-20 10:00:10,4,1\nEtl,2025-06-20 10:00:01,2025-06-20 10:00:20,4,1\n");
  for (const std::string key : {"system", "workload.Etl"}) {
    EXPECT_THAT(refusal("replay bare.csv --logged " + key + ".throttle=1"), HasSubstr("export DelayTime"));
    EXPECT_THAT(notes("bare.csv --logged " + key + ".throttle=2"), HasSubstr("has no DelayTime"));
  }
}

TEST_F(LogTables, ResUsageOfAnotherTimeIsNotIgnoredInSilence) {
  write("spma.csv", "TheDate,TheTime,Secs,NodeID,NCPUs,CPUUExec\n2025-06-19,101000,600,1,16,30000\n");
  write("sawt.csv", "TheDate,TheTime,Secs,InuseMax\n2025-06-21,000000,600,3\n");
  EXPECT_THAT(notes("log.csv spma.csv sawt.csv"),
              AllOf(HasSubstr("ResUsageSPMA covers 0%"), HasSubstr("ResUsageSAWT covers 67%")));
}

TEST_F(LogTables, ParallelStepsDataAndLabelsReachTheTrace) {
  const WholeTrace log = read_bytes(
      "StartTime,FirstRespTime,NumOfActiveAMPs,AMPCPUTime,MaxStepsInPar,ReqIOKB,ReqPhysIOKB,AcctString,"
      "StatementType\n"
      "2025-06-20 10:00:00,2025-06-20 10:00:10,4,8,3,99999,6144,$H$FIN,Select\n");
  ASSERT_EQ(log.requests.at(0).steps.size(), 3);
  EXPECT_TRUE(log.requests[0].steps[2].joins_previous);
  EXPECT_FLOAT_EQ(log.requests[0].steps[2].io_mb, 2);
  EXPECT_EQ(log.labels[0][kAccountLabel], "$H$FIN");
  EXPECT_EQ(log.labels[0][kStatementLabel], "Select");
}

TEST_F(LogTables, ResUsageOrASystemRowMakesFlagsNeedless) {
  const std::string spma =
      "TheDate,TheTime,NodeID,NCPUs,VprocType1,Vproc1\n2025-06-21,000000,101,16,AMP,4\n2025-06-21,000000,109,"
      "16,AMP,0\n";
  write("spma.csv", spma + "2025-06-21,000000,102,16,AMP,4\n");
  write("system.csv", "Nodes,AMPs,NCPUs\n2,8,16\n");
  const nlohmann::json stated =
      json("replay log.csv --set system.nodes=4 --logged system.nodes=2 --logged system.cores_per_node=16");
  EXPECT_EQ(json("replay log.csv spma.csv --set system.nodes=4")["result"], stated["result"]);
  EXPECT_EQ(json("replay system.csv log.csv --set system.nodes=4")["result"], stated["result"]);

  write("mixed.csv", replaced(spma, "AMP,4", "AMP,3") + "2025-06-21,000000,102,24,AMP,5\n");
  ASSERT_EQ(shell("ampflow import log.csv mixed.csv -o mixed.aft").status, 0);
  const nlohmann::json mixed = json("replay log.csv mixed.csv --set awt.total=90");
  EXPECT_THAT(mixed["input"]["notes"].dump(), HasSubstr("amps_per_node=5"));
  EXPECT_EQ(json("replay mixed.aft --set awt.total=90")["system"], mixed["system"]);
}

TEST_F(LogTables, SummaryRowsAndUnloggedCpuReplayAsBackground) {
  write(
      "long.csv",
      "StartTime,FirstRespTime,NumOfActiveAMPs,AMPCPUTime\n2025-06-20 10:00:00,2025-06-20 10:10:00,4,300\n");
  write("summary.csv",
        "CollectTimeStamp,SessionID,UserName,AppID,AcctString,QueryCount,QuerySeconds,AMPCPUTime\n"
        "2025-06-20 10:10:00,1,A,B,C,100,200,100\n");
  const nlohmann::json counted = json("replay long.csv summary.csv summary.csv");
  EXPECT_THAT(counted["input"]["notes"].dump(), HasSubstr("hold 75% of the CPU"));
  EXPECT_NEAR(counted["result"]["awt"]["held_s"], 4 * (600 + 200), 0.1);
  EXPECT_NEAR(counted["result"]["response_s"]["mean"], 600, 1e-3);

  write("spma.csv",
        "TheDate,TheTime,Secs,NodeID,NCPUs,CPUUExec,CPUUServ\n2025-06-20,101000,600,1,4,30000,20000\n");
  EXPECT_THAT(notes("long.csv spma.csv --out out"), HasSubstr("hold 60% of the CPU"));
  double cpu_s = 0;
  for (const CsvRow& row : read_csv("out/spma.csv")) cpu_s += std::stod(row.at("CPUUExec")) / 100;
  EXPECT_NEAR(cpu_s, 500, 1);
}

TEST_F(LogTables, ARequestThatHardlyHeldAnAwtKeepsItsCpu) {
  write("brief.csv",
        "QueryID,StartTime,FirstRespTime,NumOfActiveAMPs,AMPCPUTime,ReqAWTTime\n"
        "1,2025-06-20 10:00:00,2025-06-20 10:10:00,4,8,12\n");
  const CsvRow row = replayed("brief.csv", "1");
  EXPECT_NEAR(std::stod(row.at("ResponseTime")), 600, 1e-3);
  EXPECT_NEAR(std::stod(row.at("AMPCPUTime")), 8, 1e-3);
  EXPECT_NEAR(std::stod(row.at("ReqAWTTime")), 12, 1e-3);
}

const std::string kJobs =
    "LSN,UtilityName,JobStartTime,JobEndTime,Phase1StartTime,Phase1EndTime\n"
    "5,FASTLOAD,2025-06-20 23:57:00,2025-06-20 23:58:33,2025-06-20 23:57:02,2025-06-20 23:58:02\n";

class StrayDates : public LogTables, public testing::WithParamInterface<std::string> {
 protected:
  // `row` has {} for its dates. Each in turn is the stray one, and then all are.
  static std::vector<std::string> strayed(const std::string& row, std::size_t dates) {
    std::vector<std::string> rows;
    for (std::size_t first = 0; first <= dates; ++first) {
      std::array<std::string, 4> cells;
      for (std::size_t cell = 0; cell < cells.size(); ++cell)
        cells[cell] = first == dates || cell == first ? GetParam() : "2025-06-20";
      rows.push_back(fmt::format(fmt::runtime(row), cells[0], cells[1], cells[2], cells[3]));
    }
    return rows;
  }

  void expect_left_out(const std::string& table, const std::string& row, std::size_t dates) const {
    write("table.csv", table);
    const nlohmann::json clean = json("replay log.csv table.csv");
    for (const std::string& stray : strayed(row, dates)) {
      write("table.csv", table + stray);
      const nlohmann::json summary = json("replay log.csv table.csv");
      EXPECT_EQ(summary["result"], clean["result"]) << stray;
      EXPECT_EQ(summary["input"]["span_s"], clean["input"]["span_s"]) << stray;
      EXPECT_THAT(summary["input"]["notes"].dump(), HasSubstr("or of the log: 1.")) << stray;
    }
  }
};

TEST_P(StrayDates, LeaveOutTheirRowAndChangeNothingElse) {
  expect_left_out(invented_log(), "7,11,ANNA,Reports,{} 10:00:00,,{} 10:00:05,,8,1.0,,,\n", 2);
  expect_left_out(kJobs, "6,FASTLOAD,{} 10:00:00,{} 10:00:09,{} 10:00:01,{} 10:00:08\n", 4);
  expect_left_out("StartTime,QueryCount,QuerySeconds,AMPCPUTime\n2025-06-20 23:50:00,9,9,9\n",
                  "{} 23:50:00,5,5,5\n", 1);
  expect_left_out("TheDate,TheTime,InuseMax\n2025-06-21,000000,3\n", "{},000000,80\n", 1);
  expect_left_out("TheDate,TheTime,NodeID,NCPUs,CPUUExec\n2025-06-21,000000,1,16,300000\n",
                  "{},000000,1,16,900000\n", 1);
}

TEST_P(StrayDates, InAStepOrAFirstStepTimeLeaveTheRequestItsTotals) {
  const nlohmann::json by_totals = json("replay log.csv")["result"];
  for (const std::string& stray : strayed("900000000000000001,4,0,RET,{} 23:58:09,{} 23:58:10,1,8\n", 2)) {
    write("steps.csv", kSteps + stray);
    const nlohmann::json summary = json("replay log.csv steps.csv");
    EXPECT_EQ(summary["result"], by_totals) << stray;
    EXPECT_EQ(summary["input"]["rows_skipped"], 2) << stray;
  }
  write("none.csv", replaced(invented_log(), "2025-06-20 23:58:00.50", ""));
  write("stray.csv", replaced(invented_log(), "2025-06-20 23:58:00.50", GetParam() + " 23:58:00.50"));
  EXPECT_EQ(json("replay stray.csv")["result"], json("replay none.csv")["result"]);
  EXPECT_THAT(notes("stray.csv"), HasSubstr("was not used: 1."));
}

INSTANTIATE_TEST_SUITE_P(Years, StrayDates,
                         testing::Values("0001-01-01", "1970-01-01", "2026-06-20", "9999-12-31"));

TEST_F(LogTables, ManyStrayDatesAreRefusedAndASecondPeriodIsKept) {
  EXPECT_THAT(refusal_of(replaced(invented_log(), "2025-06-21", "9999-12-31")),
              AllOf(HasSubstr("line 4, column 7 (FirstRespTime)"), HasSubstr("2 of 4 rows")));
  write("lone.csv",
        "StartTime,FirstRespTime,NumOfActiveAMPs,AMPCPUTime\n2025-12-20 10:00:00,2025-12-20 10:00:01,8,1\n");
  write("next_year.csv", replaced(invented_log(), "2025-", "2026-"));
  EXPECT_EQ(json("replay log.csv lone.csv")["result"]["requests"]["completed"], 5);
  EXPECT_EQ(json("replay log.csv next_year.csv")["result"]["requests"]["completed"], 8);
  write("first.csv", replaced(invented_log(), "2025-", "1970-"));
  write("last.csv", replaced(invented_log(), "2025-", "2099-"));
  EXPECT_THAT(refusal("replay first.csv last.csv"), HasSubstr("more than 100 years"));
}

TEST_F(LogTables, ACopyInAnotherTimeZoneNeverCountsTwice) {
  const auto log_at = [&](const std::string& file, int hour, const std::string& offset) {
    std::string log = "QueryID,StartTime,FirstRespTime,NumOfActiveAMPs,AMPCPUTime\n";
    for (int id = 1; id <= 3; ++id)
      log += fmt::format("{0},2025-06-20 {1}:00:0{0}{2},2025-06-20 {1}:00:09{2},4,1\n", id, hour, offset);
    write(file, log);
  };
  log_at("east.csv", 10, "-05:00");
  log_at("west.csv", 15, "+00:00");
  EXPECT_EQ(json("replay east.csv west.csv")["input"]["requests"], 3);
  log_at("bare.csv", 10, "");
  EXPECT_THAT(
      refusal("replay east.csv bare.csv"),
      AllOf(HasSubstr("bare.csv, line 2"), HasSubstr("east.csv has the same request 5:00 hours later")));
  log_at("other.csv", 12, "");
  EXPECT_THAT(refusal("replay bare.csv other.csv"), HasSubstr("different time zones"));
}

// No system could have written these: any figures, in any combination, with many at once.
TEST_F(LogTables, AnyLogReplaysWholeWithAllOfItsCpuAndAsItsBinaryTraceDoes) {
  const auto stamp = [](int at_cs) {
    return fmt::format("2025-06-20 {:02}:{:02}:{:02}.{:02}", at_cs / 360'000, at_cs / 6000 % 60,
                       at_cs / 100 % 60, at_cs % 100);
  };
  // Within braces, every compiler throws the dice in the same order.
  const auto row_of = [](const auto& cells) { return fmt::format("{}\n", fmt::join(cells, ",")); };
  for (int seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const auto maybe = [&](int most) { return dice.one_in(2) ? "" : std::to_string(dice.between(0, most)); };
    std::string log =
        "QueryID,SessionID,WDName,StartTime,FirstRespTime,NumOfActiveAMPs,AMPCPUTime,MaxAMPCPUTime,"
        "MaxCPUAmpNumber,DelayTime,LockDelay,ReqAWTTime,NumSteps,MaxStepsInPar\n";
    std::string steps =
        "QueryID,StepLev1Num,StepLev2Num,StepName,StepStartTime,StepStopTime,CPUTime,NumOfActiveAMPs\n";
    const int requests = dice.pick({1, 30, 600});
    const int span_cs = dice.pick({0, 6000, 60'000});
    double cpu_s = 0;
    for (int id = 1; id <= requests; ++id) {
      const int start_cs = dice.between(0, span_cs);
      const int length_cs = dice.between(0, dice.pick({0, 100, 20'000}));
      const int amps = dice.pick({1, 3, 8, 8});
      const double own_cpu_s = length_cs < 5000 ? 0 : dice.between(0, amps * 100) / 100.0;
      cpu_s += own_cpu_s;
      log += row_of(std::tuple{id, maybe(50), dice.pick({"w0", "w1", "w2"}), stamp(start_cs),
                               stamp(start_cs + length_cs), amps, own_cpu_s, maybe(2), maybe(7), maybe(3),
                               maybe(300), maybe(400), maybe(90), maybe(3)});
      for (int step = id == 1 || dice.one_in(4) ? dice.between(1, 5) : 0; step > 0; --step) {
        const int from_cs = start_cs + dice.between(0, length_cs);
        steps += row_of(std::tuple{id, maybe(3), maybe(2), dice.pick({"RET", "Edt", "ExpHR"}), stamp(from_cs),
                                   stamp(from_cs + length_cs / 2), 1, dice.between(1, amps)});
      }
    }
    write("log.csv", log);
    write("steps.csv", steps);
    const std::string inputs =
        "log.csv steps.csv --logged system.nodes=2 --logged system.amps_per_node=4 --logged "
        "system.cores_per_node=6";
    const nlohmann::json result = json("replay --out out " + inputs)["result"];
    EXPECT_EQ(result["requests"]["completed"], requests);
    double replayed_cpu_s = 0;
    for (const CsvRow& row : read_csv("out/requests.csv")) replayed_cpu_s += std::stod(row.at("AMPCPUTime"));
    EXPECT_NEAR(replayed_cpu_s, cpu_s, 0.01 * cpu_s);
    ASSERT_EQ(shell("ampflow import -o log.aft " + inputs).status, 0);
    EXPECT_EQ(json("replay log.aft")["result"], result);
  }
}

}  // namespace
}  // namespace ampflow::test
