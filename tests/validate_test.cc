#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "tests/support/workspace.h"

namespace ampflow::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// A replay stands in for a real system, and its output folder for that system's exports.
class Validate : public testing::Test, public Workspace {
 protected:
  Validate() {
    std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same log each time
    std::string trace = "request,at_s,workload,each_s,cpu\n";
    for (int request = 0, at_ms = 0; request < 2000; ++request) {
      at_ms += static_cast<int>(random() % (request < 1000 ? 1200 : 2400));
      const bool report = request % 2 == 0;
      trace += fmt::format("{},{}e-3,{},{},0.05\n", request, at_ms, report ? "report" : "lookup",
                           1 + random() % (report ? 60 : 3));
    }
    write("trace.csv", trace);
    EXPECT_EQ(
        shell("ampflow replay trace.csv --out logged --logged replay.interval_s=120" + hardware_).status, 0);
  }

  // The logged InuseMax of each period, changed by an awk expression of `n`.
  void doctor_sawt(const std::string& expression) const {
    EXPECT_EQ(shell("awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; ++i) if ($i == \"InuseMax\") at = i } "
                    "NR > 1 { n = $at; $at = " +
                    expression + " } 1' logged/sawt.csv >doctored.csv")
                  .status,
              0);
  }

  std::string hardware_ =
      " --logged system.nodes=1 --logged system.amps_per_node=4 --logged system.cores_per_node=16";
};

TEST_F(Validate, TrustsALogThatAgreesWithItsOtherMeasurements) {
  const nlohmann::json validation = json("validate logged");
  EXPECT_EQ(validation["verdict"], "trust") << validation["checks"];
  const nlohmann::json truth = nlohmann::json::parse(read("logged/summary.json"))["result"];
  for (const char* workload : {"report", "lookup"}) {
    const nlohmann::json& mean = validation["workloads"][workload]["response_s"]["mean"];
    EXPECT_NEAR(mean["logged"], truth["workloads"][workload]["response_s"]["mean"], 1e-5);
    EXPECT_NEAR(mean["error"], 0, 0.01);
  }
  EXPECT_NEAR(validation["req_awt_time_s"]["logged"], truth["awt"]["held_s"].get<double>() / 2000, 1e-4);
  EXPECT_GT(validation["periods"].size(), 10);
  for (const nlohmann::json& period : validation["periods"])
    EXPECT_NEAR(period["inuse_max"]["predicted"], period["inuse_max"]["logged"], 1) << period["end"];
}

TEST_F(Validate, ReplayingAsLoggedEarnsNoTrust) {
  const nlohmann::json validation = json("validate logged/requests.csv" + hardware_);
  EXPECT_EQ(validation["checks"]["responses"]["allows"], "trust");
  EXPECT_EQ(validation["verdict"], "rough");
  EXPECT_EQ(json("validate logged/requests.csv")["verdict"], "distrust") << "its CPUs are not known";
}

TEST_F(Validate, DistrustsALogThatResUsageContradicts) {
  doctor_sawt("60 - n");
  const nlohmann::json validation = json("validate logged/requests.csv logged/spma.csv doctored.csv");
  EXPECT_EQ(validation["checks"]["responses"]["allows"], "trust");
  EXPECT_EQ(validation["checks"]["awts_in_use"]["allows"], "distrust");
  EXPECT_THAT(shell("ampflow validate logged/requests.csv logged/spma.csv doctored.csv | tail -1").out,
              HasSubstr("Do not trust"));
}

TEST_F(Validate, PutsFlowControlBesideThatOfTheReplay) {
  const std::string awts = " --logged awt.new_work_limit=24 --logged flow_control.queue_limit=5";
  ASSERT_EQ(
      shell("ampflow replay trace.csv --out short --logged replay.interval_s=120" + hardware_ + awts).status,
      0);
  const nlohmann::json described = json("validate short" + awts);
  EXPECT_EQ(described["checks"]["flow_control"]["allows"], "trust") << described["checks"];
  EXPECT_GT(described["periods"][3]["flow_control_s"]["predicted"], 0);
  EXPECT_EQ(json("validate short")["checks"]["flow_control"]["allows"], "distrust");
}

TEST_F(Validate, TakesAnImportedLogAndReplaysOptions) {
  ASSERT_EQ(shell("ampflow import logged -o t.aft").status, 0);
  const nlohmann::json validation =
      json("validate t.aft --set replay.arrival_rate=3 --from 00:04 --to 00:10");
  EXPECT_EQ(validation["response_s"], json("validate logged")["response_s"]);
  EXPECT_EQ(validation["periods"].size(), 3);
  EXPECT_EQ(validation["replay"]["result"],
            json("replay t.aft --set replay.arrival_rate=3 --from 00:04 --to 00:10")["result"]);
  EXPECT_THAT(refusal("validate trace.csv"), AllOf(HasSubstr("trace.csv"), HasSubstr("no logged times")));
}

TEST_F(Validate, DoubtsALogWhoseAwtsAreMuchHeldByStandIns) {
  ASSERT_EQ(shell("awk 'NR % 5 != 0' logged/requests.csv >most.csv").status, 0);
  const nlohmann::json check =
      json("validate most.csv logged/spma.csv logged/sawt.csv")["checks"]["completeness"];
  EXPECT_EQ(check["allows"], "rough");
  EXPECT_THAT(check["finding"], testing::ContainsRegex("the rest hold (1[5-9]|2[0-4])% of the AWT time"));
}

TEST_F(Validate, PassesOverTheMonthsBetweenTwoExports) {
  // The same day again in July, and ResUsage for one of the days between as well.
  ASSERT_EQ(
      shell("sed 's/2000-01-01/2000-07-01/g' logged/requests.csv >july.csv; for table in sawt spma; do "
            "for day in 04-01 07-01; do sed s/2000-01-01/2000-$day/ logged/$table.csv >$table-$day.csv; "
            "done; done")
          .status,
      0);
  const nlohmann::json both =
      json("validate logged july.csv sawt-04-01.csv sawt-07-01.csv spma-04-01.csv spma-07-01.csv");
  EXPECT_EQ(both["verdict"], "trust") << both["checks"];
  EXPECT_EQ(both["requests"]["predicted"], 4000);
  EXPECT_THAT(both["input"]["notes"].dump(),
              AllOf(HasSubstr("hold 100% of the CPU"), testing::Not(HasSubstr("covers"))));
  for (const nlohmann::json& period : both["periods"])
    EXPECT_NEAR(period["inuse_max"]["predicted"], period["inuse_max"]["logged"], 1) << period["end"];
}

}  // namespace
}  // namespace ampflow::test
