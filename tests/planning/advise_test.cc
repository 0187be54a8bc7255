#include <gtest/gtest.h>

#include "tests/planning/small_system.h"

namespace ampflow::test {
namespace {

using nlohmann::json;

class Advise : public SmallSystem {
 protected:
  [[nodiscard]] json advise(const std::string& options = "") const {
    return work_.json("advise trace.csv --system system.toml " + options);
  }

  // From requests.csv, so that it owes nothing to how advise counts.
  [[nodiscard]] double waiting_s(const std::string& flags) const {
    const Exit exit = work_.shell("ampflow replay trace.csv --system system.toml --out out " + flags);
    EXPECT_EQ(exit.status, 0) << exit.err;
    double sum_s = 0;
    for (const CsvRow& row : work_.read_csv("out/requests.csv")) {
      for (const char* wait :
           {"SessionWaitTime", "DelayTime", "AWTWaitTime", "FlowCtlWaitTime", "LockWaitTime"})
        sum_s += std::stod(row.at(wait));
    }
    return sum_s;
  }

  void expect_cure(const std::string& cause, const std::string& culprit) const {
    json advice = advise();
    EXPECT_EQ(advice["baseline"]["diagnosis"]["cause"], cause);
    EXPECT_EQ(advice["baseline"]["diagnosis"]["culprits"]["workloads"][0]["name"], culprit);
    ASSERT_FALSE(advice["remedies"].empty()) << advice["conclusion"];
    const std::string flags = advice["remedies"][0]["flags"];
    EXPECT_LT(waiting_s(flags), waiting_s("") / 4) << flags;
    for (const json& remedy : advice["remedies"]) {
      EXPECT_EQ(remedy["result"], work_.json("replay trace.csv --system system.toml " +
                                             remedy["flags"].get<std::string>())["result"]);
    }
  }

  static json remedy_of(const json& remedies, const std::string& kind) {
    const auto found =
        std::ranges::find_if(remedies, [&](const json& remedy) { return remedy["kind"] == kind; });
    return found == remedies.end() ? json() : *found;
  }
};

TEST_F(Advise, CuresConcurrency) {
  write_trace("workload,each_s",
              requests("r", 150, 0, 0.01, "reports,20") + requests("w", 60, 0, 1, "web,0.1"));
  expect_cure("concurrency", "reports");
}

TEST_F(Advise, CuresShortCpu) {
  write_trace("workload,total_s,cpu",
              requests("m", 200, 0, 0.5, "mining,80,1") + requests("w", 60, 0, 2, "web,0.8,0.1"));
  expect_cure("cpu", "mining");
}

TEST_F(Advise, CuresSkewInTheWork) {
  write_trace("workload,each_s,hot_s,amp",
              requests("s", 400, 0, 0.1, "sales,0.1,30,3") + requests("w", 60, 0, 1, "web,0.1,0,0"));
  expect_cure("skew", "sales");
}

TEST_F(Advise, CuresSkewInATable) {
  write_system("[table.orders]\namp_rows = [1, 1, 1, 1, 1, 200, 1, 1]\n");
  write_trace("workload,total_s,table",
              requests("s", 400, 0, 0.1, "sales,30,orders") + requests("w", 60, 0, 1, "web,0.8,"));
  expect_cure("skew", "sales");
}

TEST_F(Advise, CuresLocks) {
  write_trace("workload,kind,table,lock,key,each_s",
              "p,0,purge,lock,orders,write,,0.01\np,0,purge,all,orders,,,100\n" +
                  requests("o", 600, 1, 0.05, "orders,dml,orders,,{},0.01"));
  expect_cure("locks", "purge");
}

TEST_F(Advise, CuresLoads) {
  write_system("[utilities]\nmax_load_tasks = 15\n");
  write_trace("workload,kind,each_s",
              requests("l", 15, 0, 0.1, "etl,fastload_load,200") + requests("w", 800, 2, 0.25, "web,all,6"));
  expect_cure("loads", "etl");
}

TEST_F(Advise, CuresAFailure) {
  write_system("restart_s = 5\nclique_size = 2\n[[fault]]\nnode = 1\nfrom_s = 20\n");
  write_trace("workload,total_s,cpu", requests("r", 800, 0, 0.5, "reports,24,1"));
  expect_cure("failure", "reports");
}

TEST_F(Advise, AThrottleThatOnlyMovesTheWaitIsShownAsThat) {
  write_trace("each_s", requests("r", 150, 0, 0.001, "20"));
  write_system("[awt]\nnew_work_limit = 40\n");
  json advice = advise();
  EXPECT_TRUE(remedy_of(advice["remedies"], "throttle").is_null());
  EXPECT_EQ(remedy_of(advice["not_recommended"], "throttle")["effect"], "moves the wait");
  EXPECT_TRUE(holds(work_.shell("ampflow advise trace.csv --system system.toml").out, "only moves the wait"));
}

TEST_F(Advise, ShowsWhoGainsAndWhoPaysUnderAnyName) {
  const std::string name = "it's $(touch x) \\ a.b=c";
  write_trace("workload,each_s",
              requests("r", 150, 0, 0.01, name + ",20") + requests("w", 600, 0, 0.1, "web,0.1"));
  json throttle = remedy_of(advise()["remedies"], "throttle");
  EXPECT_EQ(throttle["gains"][0]["workload"], "web");
  EXPECT_EQ(throttle["pays"][0]["workload"], name);
  EXPECT_EQ(
      work_.json("replay trace.csv --system system.toml " + throttle["flags"].get<std::string>())["result"],
      throttle["result"]);
  EXPECT_FALSE(std::filesystem::exists(work_.path("x")));
}

TEST_F(Advise, CountsATpumpJobAsAWhole) {
  write_trace("kind,table,rows,keys,sessions,each_s", "job,0,stream,t,4000,2000,32,0.005\n");
  json advice = advise();
  const json& best = advice["remedies"].at(0);
  EXPECT_EQ(best["flags"], "--set stream.job.serialize=true");
  EXPECT_LT(best["result"]["makespan_s"], advice["baseline"]["result"]["makespan_s"].get<double>() / 10);
}

TEST_F(Advise, SavesRejectedLoadsFirst) {
  write_system("[utilities]\nover_limit = \"reject\"\n");
  write_trace("kind,each_s", requests("l", 7, 0, 1, "fastload_load,100"));
  EXPECT_EQ(advise()["remedies"].at(0)["result"]["requests"]["rejected"], 0);
}

TEST_F(Advise, LetsAHopelessSystemKeepUpWithoutOverdoingIt) {
  // 20 s of CPU arrive each second, for 16 cores.
  write_trace("total_s,cpu", requests("q", 1500, 0, 0.2, "4,1"));
  json advice = advise("--logged system.cores_per_node=4 --set replay.backlog_limit=100");
  EXPECT_EQ(advice["baseline"]["result"]["verdict"], "overloaded");
  EXPECT_EQ(advice["remedies"].at(0)["flags"], "--set system.cores_per_node=5");
  EXPECT_EQ(advice["remedies"].at(0)["result"]["requests"]["completed"], 1500);
}

TEST_F(Advise, ChangesAThrottleInTheWindowThatSetsIt) {
  write_trace("workload,each_s",
              requests("r", 100, 0, 0.01, "reports,20") + requests("w", 60, 0, 1, "web,0.1"));
  write_system("[window.night]\nuntil = \"06:00\"\nworkload.reports.throttle = 2\n");
  EXPECT_TRUE(holds(advise()["remedies"].at(0)["flags"], "--set window.1.workload.reports.throttle="));

  write_system("[[window]]\nuntil = \"06:00\"\nworkload.reports.throttle = 200\n");
  EXPECT_TRUE(holds(remedy_of(advise()["remedies"], "throttle")["flags"],
                    "--set window.1.workload.reports.throttle="));
}

TEST_F(Advise, StrengthensTheNodesThatSetThePace) {
  // Each AMP wants a core, and those of the group have half of one.
  write_system("[[node_group]]\ncores_per_node = 1\n");
  write_trace("each_s,cpu", requests("q", 50, 0, 20, "10,1"));
  json best = advise("--set replay.interval_s=60")["remedies"].at(0);
  EXPECT_EQ(best["flags"], "--set node_group.1.cores_per_node=2");
  EXPECT_NEAR(best["result"]["response_s"]["max"], 10, 0.01);
}

TEST_F(Advise, TriesAQuickerRestartWhenTheRestartIsTheWait) {
  write_system("hot_standby = 1\n[[fault]]\nnode = 1\nfrom_s = 20\n");
  write_trace("each_s", requests("q", 600, 0, 1, "1"));
  EXPECT_EQ(advise()["remedies"].at(0)["flags"], "--set system.restart_s=60");
}

TEST_F(Advise, RecommendsWhatMeetsTheGoals) {
  // No number of AWTs that is tried holds 400, and a throttle only moves the wait.
  write_trace("each_s", requests("r", 400, 0, 0.001, "20"));
  EXPECT_EQ(advise("--goal 'awt.saturated_s<=0'")["remedies"].at(0)["flags"],
            "--set workload.default.throttle=50");

  // Nothing waits, and 80 s of work take 5 s on 16 AMPs.
  write_trace("total_s", requests("q", 5, 0, 100, "80"));
  EXPECT_EQ(advise("--goal 'response_s.max<=5.1'")["remedies"].at(0)["flags"], "--set system.nodes=8");
}

TEST_F(Advise, MovesWorkByTheReplaysClock) {
  write_trace("workload,each_s",
              requests("r", 150, 0, 0.01, "reports,20") + requests("w", 60, 0, 1, "web,0.1"));
  json move = remedy_of(advise("--set replay.arrival_rate=2")["remedies"], "move");
  EXPECT_EQ(move["title"], "Start reports 1 minute later");
  EXPECT_EQ(move["flags"], "--set workload.reports.shift_s=120");
}

TEST_F(Advise, SaysWhenNothingIsWrongOrNothingHelps) {
  write_trace("each_s", requests("q", 20, 0, 1, "2"));
  EXPECT_TRUE(holds(advise()["conclusion"], "Nothing is wrong"));
  EXPECT_EQ(work_.shell("ampflow advise trace.csv --goal 'response_s.max<1'").status, 1);

  write_trace("kind,table,lock,each_s", requests("q", 20, 0, 0.1, "lock,t,exclusive,5"));
  json advice = advise();
  EXPECT_TRUE(holds(advice["conclusion"], "Nothing helps"));
  EXPECT_EQ(advice["remedies"], json::array());
}

}  // namespace
}  // namespace ampflow::test
