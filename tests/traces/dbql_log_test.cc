#include <gmock/gmock.h>

#include "tests/support/invented_log.h"
#include "tests/support/whole_trace.h"

namespace ampflow::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

class DbqlLog : public testing::Test, public Workspace {
 protected:
  DbqlLog() { write("log.csv", invented_log()); }

  void expect_logged_times(const std::string& options) const {
    ASSERT_EQ(json("replay log.csv --out out " + options)["result"]["requests"]["completed"], 4);
    const std::map<std::string, double> logged_s = {{"900000000000000001", 10},
                                                    {"900000000000000002", 0.25},
                                                    {"900000000000000003", 90.5},
                                                    {"900000000000000004", 0.05}};
    for (const CsvRow& row : read_csv("out/requests.csv"))
      EXPECT_NEAR(std::stod(row.at("ResponseTime")), logged_s.at(row.at("QueryID")), 1e-4) << options;
  }

  std::string hardware_ = " --logged system.nodes=2 --logged system.cores_per_node=16";
};

TEST_F(DbqlLog, ReplaysInItsLoggedTimes) {
  expect_logged_times("");
  expect_logged_times(hardware_);
  expect_logged_times(hardware_ + " --logged system.cpu_speed=2 --logged bynet.latency_us=400");
}

TEST_F(DbqlLog, GivesBackItsOwnColumns) {
  const nlohmann::json input = json("replay log.csv --out out")["input"];
  EXPECT_EQ(input["span_s"], 180);
  EXPECT_DOUBLE_EQ(input["logged_response_s"]["mean"], 25.2);
  const CsvRow row = read_csv("out/requests.csv").at(2);
  EXPECT_EQ(row.at("UserName"), "ANNA");
  EXPECT_EQ(row.at("StartTime"), "2025-06-20 23:59:00.000000");
  EXPECT_EQ(row.at("NumOfActiveAMPs"), "8");
  EXPECT_EQ(std::stod(row.at("DelayTime")), 30);
  EXPECT_NEAR(std::stod(row.at("AMPCPUTime")), 400, 0.01);
}

TEST_F(DbqlLog, MoreAmpsShrinkTheEvenPartOfARequestOnly) {
  ASSERT_EQ(json("replay log.csv --out out --set system.nodes=4" + hardware_)["system"]["nodes"], 4);
  const std::vector<CsvRow> rows = read_csv("out/requests.csv");
  EXPECT_NEAR(std::stod(rows.at(0).at("ResponseTime")), 0.25, 1e-4);
  // Parsing takes 0.5 s, the hot AMP's excess 4 - 20 / 8 = 1.5 s, and the other 8 s are halved.
  EXPECT_NEAR(std::stod(rows.at(1).at("ResponseTime")), 6, 0.01);
}

TEST_F(DbqlLog, AWhatIfNeedsTheHardware) {
  EXPECT_THAT(refusal("replay log.csv --set awt.total=120 --out out"),
              AllOf(HasSubstr("--logged system.nodes=N --logged system.cores_per_node=N"),
                    HasSubstr("ResUsageSPMA")));
  EXPECT_FALSE(std::filesystem::exists(path("out")));
  EXPECT_EQ(json("replay log.csv --set awt.total=120" + hardware_)["system"]["awts"], 120);
}

TEST_F(DbqlLog, RefusesASystemThatItCannotHaveComeFrom) {
  // 400 s of CPU within 90.5 s, and a second's grace.
  EXPECT_THAT(refusal("replay log.csv --logged system.nodes=1 --logged system.cores_per_node=2"),
              HasSubstr("at least 4.4 CPUs"));
  EXPECT_THAT(refusal("replay log.csv --logged system.nodes=1 --logged system.amps_per_node=4"),
              HasSubstr("the log shows 8 AMPs"));
}

TEST_F(DbqlLog, OverlappingExportsCountEachRequestOnce) {
  const nlohmann::json twice = json("replay log.csv log.csv");
  EXPECT_EQ(twice["input"]["rows_skipped"], 4);
  EXPECT_EQ(twice["result"], json("replay log.csv")["result"]);
}

TEST_F(DbqlLog, RowsMayComeInAnyOrder) {
  ASSERT_EQ(shell("{ head -n 1 log.csv; tail -n +2 log.csv | sort -r; } >reversed.csv").status, 0);
  EXPECT_EQ(json("replay reversed.csv")["result"], json("replay log.csv")["result"]);
}

TEST_F(DbqlLog, WhatIsLeftOutOrAssumedIsSaid) {
  const WholeTrace log =
      read_bytes(replaced(replaced(invented_log(), "2025-06-20 23:58:05.25", ""), "8,400.0", "8,"));
  EXPECT_EQ(log.facts.requests, 3);
  EXPECT_THAT(log.facts.notes,
              AllOf(Contains(HasSubstr("have no FirstRespTime: 1")),
                    Contains(HasSubstr("where 0 was taken: 1")), Contains(HasSubstr("no LockDelay"))));
}

TEST_F(DbqlLog, ImpossibleTimesAreRefused) {
  EXPECT_THAT(refusal_of(replaced(invented_log(), "23:58:10.00", "22:58:10.00")),
              HasSubstr("line 2, column 7 (FirstRespTime): the response is before StartTime"));
  EXPECT_THAT(refusal_of(replaced(invented_log(), "2025-06-20 23:", "")), HasSubstr("Excel"));
}

TEST_F(DbqlLog, DoesNotMixWithATrace) {
  write("trace.csv", "request,at_s\na,0\n");
  EXPECT_THAT(refusal("replay log.csv trace.csv"), HasSubstr("trace.csv: a DBQL export and a trace"));
}

}  // namespace
}  // namespace ampflow::test
