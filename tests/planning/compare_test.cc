#include <gtest/gtest.h>

#include "tests/planning/small_system.h"

namespace ampflow::test {
namespace {

using nlohmann::json;

class Compare : public SmallSystem {
 protected:
  Compare() {
    write_trace("workload,each_s,cpu",
                requests("r", 10, 0, 10, "report,2,0.5") + requests("w", 10, 0, 10, "web,0.002,1"));
    old_ = work_.json("replay trace.csv --system system.toml");
    work_.write("old.json", old_.dump());
  }

  [[nodiscard]] Exit compare_with(const std::string& pointer, const json& value,
                                  const std::string& options = "") const {
    json changed = old_;
    changed[json::json_pointer(pointer)] = value;
    work_.write("new.json", changed.dump());
    return work_.shell("ampflow compare old.json new.json " + options);
  }

  json old_;
};

TEST_F(Compare, FailsPastTheToleranceOnly) {
  const std::string p95 = "/result/workloads/report/response_s/p95";
  EXPECT_EQ(compare_with(p95, 1).status, 0);
  EXPECT_EQ(compare_with(p95, 2.09).status, 0);
  EXPECT_EQ(compare_with(p95, 2.11).status, 1);
  EXPECT_EQ(compare_with(p95, 2.11, "--tolerance 6").status, 0);
  EXPECT_TRUE(holds(compare_with(p95, 3).out, "2.00 s   3.00 s  +50.0%  WORSE"));
  EXPECT_EQ(json::parse(compare_with(p95, 3, "--json").out)["passed"], false);
}

TEST_F(Compare, WatchesEachMeasureAboveItsFloor) {
  // Ten reports use 8 AMPs x 2 s x 0.5 of CPU each, and ten web requests 8 x 2 ms.
  for (const auto& [pointer, trifle, regression] : std::vector<std::tuple<std::string, json, json>>{
           {"/result/workloads/web/response_s/p95", 0.006, 0.008},
           {"/result/workloads/report/cpu_s", 83, 85},
           {"/result/workloads/web/cpu_s", 0.169, 0.171},
           {"/result/awt/saturated_s", 0.9, 1.1},
           {"/result/session_wait_s/max", 0.9, 1.1},
           {"/result/requests/failed", 0, 1},
           {"/result/requests/rejected", 0, 1},
           {"/result/verdict", "saturated", "overloaded"}}) {
    EXPECT_EQ(compare_with(pointer, trifle).status, 0) << pointer;
    EXPECT_EQ(compare_with(pointer, regression).status, 1) << pointer;
  }
}

TEST_F(Compare, ARenamedWorkloadCannotHideARegression) {
  write_trace("workload,each_s,cpu",
              requests("r", 10, 0, 10, "other,4,0.25") + requests("w", 10, 0, 10, "WEB,0.002,1"));
  const Exit exit =
      work_.shell("ampflow replay trace.csv --system system.toml --json | ampflow compare old.json - --json");
  EXPECT_EQ(exit.status, 1);
  for (const json& measure : json::parse(exit.out).value("measures", json()))
    EXPECT_EQ(measure["regressed"], measure["workload"].is_null() && measure["measure"] == "p95_s")
        << measure;
}

TEST_F(Compare, RefusesOtherAssumptions) {
  work_.write("part.json", work_.json("replay trace.csv --system system.toml --from 50").dump());
  EXPECT_TRUE(holds(work_.refusal("compare old.json part.json"), "different assumptions"));
  EXPECT_TRUE(
      holds(work_.refusal("compare " AMPFLOW_SOURCE_DIR "/tests/data/version1_summary.json part.json"),
            "different assumptions"));
}

TEST_F(Compare, TakesASummaryOfTheFirstRelease) {
  const std::string command = "ampflow replay " AMPFLOW_SOURCE_DIR
                              "/tests/data/version1_trace.csv --json {} | ampflow compare " AMPFLOW_SOURCE_DIR
                              "/tests/data/version1_summary.json -";
  const Exit same = work_.shell(replaced(command, "{}", ""));
  EXPECT_EQ(same.status, 0) << same.out << same.err;
  EXPECT_TRUE(holds(same.out, "CPU per request"));
  EXPECT_EQ(work_.shell(replaced(command, "{}", "--set system.cpu_speed=0.1")).status, 1);
}

TEST_F(Compare, ReadsWhatPowerShellSavesAndRefusesWhatIsNoSummary) {
  EXPECT_EQ(work_.shell("iconv -t UTF-16 old.json > wide.json && ampflow compare old.json wide.json").status,
            0);
  for (const std::string& text :
       {std::string(), old_.dump().substr(0, 300), std::string("{\"runs\": []}"), std::string("[1]")}) {
    work_.write("bad.json", text);
    EXPECT_TRUE(holds(work_.refusal("compare old.json bad.json"), "bad.json"));
  }
  work_.write("deep.json", "{\"a\":" + std::string(100'000, '['));
  EXPECT_TRUE(holds(work_.refusal("compare old.json deep.json"), "nested too deeply"));
  EXPECT_TRUE(holds(work_.shell("(printf '{'; yes ' ') | ampflow compare - old.json").err, "64 MiB"));
  EXPECT_EQ(compare_with("/result/awt/saturated_s", "long").status, 2);
  EXPECT_TRUE(holds(compare_with("/format_version", 99).err, "later ampflow"));
  EXPECT_TRUE(holds(compare_with("/format_version", 1e99).err, "later ampflow"));
}

}  // namespace
}  // namespace ampflow::test
