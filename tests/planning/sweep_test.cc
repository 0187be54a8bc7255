#include <gtest/gtest.h>

#include "replay/planning/sizing.h"
#include "tests/planning/small_system.h"
#include "tests/support/dice.h"

namespace ampflow::test {
namespace {

using nlohmann::json;

class Sweep : public SmallSystem {
 protected:
  Sweep() { write_trace("workload,table,total_s,cpu", requests("q", 120, 0, 0.01, "web,t,16,0.1")); }

  [[nodiscard]] Exit sweep(const std::string& options) const {
    return work_.shell("ampflow sweep trace.csv --system system.toml " + options);
  }
  [[nodiscard]] json runs(const std::string& options) const {
    return work_.json("sweep trace.csv --system system.toml " + options)["runs"];
  }
};

TEST_F(Sweep, EachPointOfAGridEqualsItsSingleReplay) {
  const json grid = runs(
      "--set awt.total=90 --from 0.2 --vary system.amps_per_node=1..2 --vary workload.web.priority=low,top "
      "--vary growth.requests=1.5 --vary 'table.t.amp_rows=[1,1,1,1,1,1,1,9]'");
  ASSERT_EQ(grid.size(), 4);
  EXPECT_EQ(grid[1]["settings"], json::parse(R"({"system.amps_per_node": 1, "workload.web.priority": "top",
                                                "growth.requests": 1.5, "table.t.amp_rows": [1,1,1,1,1,1,1,9]})"));
  for (const json& run : grid) {
    std::string replay = "replay trace.csv --system system.toml --set awt.total=90 --from 0.2";
    for (const auto& [key, value] : run["settings"].items())
      replay += fmt::format(" --set '{}={}'", key, value.dump());
    if (run["settings"]["system.amps_per_node"] == 1) {
      EXPECT_TRUE(holds(run["refused"], "8 numbers"));
    } else {
      EXPECT_EQ(run["result"], work_.json(replay)["result"]);
    }
  }
}

TEST_F(Sweep, ARefusedPointLosesNoOther) {
  const Exit exit = sweep("--vary awt.total=10,30,120 --set awt.expedited_reserve=20");
  EXPECT_EQ(exit.status, 0);
  EXPECT_TRUE(holds(exit.out, "awt.total=10 is refused"));
  EXPECT_TRUE(holds(exit.out, "the reserves leave no unassigned AWT"));
  EXPECT_EQ(
      runs("--vary awt.total=10,30,120 --set awt.expedited_reserve=20")[2]["result"]["requests"]["completed"],
      120);
}

TEST_F(Sweep, ASlipIsRefusedAndWritesNothing) {
  for (const auto& [options, message] : std::vector<std::pair<std::string, std::string>>{
           {"--vary awt.totl=80,120", "nearest is awt.total"},
           {"--vary awt.total=80,,120", "missing"},
           {"--vary awt.total=80,lots", "whole number"},
           {"--vary awt.total", "KEY=VALUE"},
           {"--vary awt.total=80 --vary AWT.total=90", "twice"},
           {"--vary system.nodes=1..200 --vary system.cores_per_node=1..200", "more than 10000"},
           {"--vary growth.data=1..1.5", "whole numbers"},
           {"--vary workload.wbe.throttle=1,2", "nearest is \"web\""},
           {"--vary awt.total=80 --goal 'respons_s.p95<1'", "nearest is response_s.p95"}}) {
    EXPECT_TRUE(holds(work_.refusal("sweep trace.csv --out out " + options), message));
    EXPECT_FALSE(std::filesystem::exists(work_.path("out"))) << options;
  }
}

TEST_F(Sweep, FailsIfAnyRunMissesAGoal) {
  EXPECT_EQ(sweep("--vary awt.total=80,200 --goal 'awt.saturated_s<=0'").status, 1);
  EXPECT_EQ(sweep("--vary awt.total=150,200 --goal 'awt.saturated_s<=0'").status, 0);
}

TEST_F(Sweep, GivesTheSameFromAPipeAndOnAnyThreads) {
  const std::string options = " --system system.toml --vary awt.total=60..66 --json ";
  const std::string expected = work_.shell("ampflow sweep trace.csv --threads 1" + options).out;
  ASSERT_EQ(json::parse(expected)["runs"].size(), 7);
  for (const char* command : {"ampflow sweep trace.csv", "cat trace.csv | ampflow sweep -",
                              "ampflow import trace.csv -o - | ampflow sweep -",
                              "ampflow import trace.csv -o t.aft && ampflow sweep t.aft"}) {
    EXPECT_EQ(work_.shell(command + options + "--threads 4").out, expected) << command;
  }
}

TEST_F(Sweep, ResumesFromAJournalThatWasCutShort) {
  const std::string options = "--vary awt.total=60..63 --out out --json";
  const Exit whole = sweep(options);
  EXPECT_EQ(whole.err, "");
  EXPECT_EQ(work_.read("out/sweep.json"), whole.out);
  EXPECT_TRUE(holds(work_.read("out/sweep.html"), "awt.total"));
  const std::string journal = work_.read("out/sweep.journal");
  work_.write("out/sweep.journal", journal.substr(0, journal.size() * 5 / 8));
  for (const char* taken : {"Took 2 replays", "Took 4 replays"}) {
    const Exit resumed = sweep(options);
    EXPECT_TRUE(holds(resumed.err, taken));
    EXPECT_EQ(resumed.out, whole.out);
  }
}

TEST_F(Sweep, NeverResumesFromAnotherStudy) {
  write_trace("kind,rows,each_s", "job,0,stream,50,0.01\n");
  work_.write("keys.csv", "key\n1\n2\n");
  const std::string options =
      "sweep - --system system.toml --set stream.job.key_file=keys.csv --vary awt.total=80 --out out";
  const auto resumes = [&](const std::string& command) {
    const Exit exit = work_.shell(command + " < trace.csv");
    EXPECT_EQ(exit.status, 0) << exit.err;
    return exit.err.starts_with("Took");
  };
  for (const std::string& same :
       {"ampflow " + options, "ampflow " + replaced(options, " - ", " trace.csv ")}) {
    for (const std::string& other :
         {same + " --set awt.new_work_limit=9", same + " --logged system.cpu_speed=2", same + " --to 5",
          "echo 7 >> keys.csv; " + same, "sed -i s/50/501/ trace.csv; " + same,
          "sed -i 's/= 1$/= 11/; s/= 16/= 160/' system.toml; echo >> system.toml; " + same}) {
      resumes(same);
      EXPECT_FALSE(resumes(other)) << other;
    }
    EXPECT_TRUE(resumes(same + " --goal 'response_s.max<999' --threads 3"));
    EXPECT_FALSE(resumes("cp \"$(which ampflow)\" . && echo >> ampflow && ./" + same));
  }
}

#ifdef AMPFLOW_MPI
// Open MPI does not free all that it allocates.
const std::string kMpirun =
    "ASAN_OPTIONS=detect_leaks=0 timeout 100 mpirun --allow-run-as-root --oversubscribe --mca btl "
    "self,vader ";

TEST_F(Sweep, TwoRanksPrintWhatOneMachinePrints) {
  const std::string options = "--vary awt.total=10,60..65 --threads 2 --json";
  const Exit spread =
      work_.shell(kMpirun + "-n 2 ampflow sweep trace.csv --system system.toml --out out " + options);
  EXPECT_EQ(spread.status, 0) << spread.err;
  EXPECT_EQ(spread.out, sweep(options).out);
  EXPECT_TRUE(holds(sweep(options + " --out out").err, "Took 6 replays"));
}

TEST_F(Sweep, AnErrorOnEitherRankEndsBoth) {
  work_.write("other.csv", "request,at_s\nq,0\n");
  for (const auto& [first, second, message] :
       std::vector<std::array<std::string, 3>>{{"trace.csv", "other.csv", "on rank 1: the input"},
                                               {"trace.csv", "none.csv", "on rank 1: none.csv"},
                                               {"-", "-", "a pipe reaches only one"},
                                               {"none.csv", "trace.csv", "error: none.csv"}}) {
    const Exit exit = work_.shell(
        kMpirun +
        fmt::format(
            "--mca odls_base_sigkill_timeout 0 -n 1 ampflow sweep {0} {2} : -n 1 ampflow sweep {1} {2}",
            first, second, "--vary awt.total=80,90"));
    EXPECT_EQ(exit.status, 2);
    EXPECT_EQ(exit.out, "");
    EXPECT_TRUE(holds(exit.err, message));
  }
}
#endif

class Size : public SmallSystem {
 protected:
  [[nodiscard]] json size(const std::string& options, int status = 0) const {
    const Exit exit = work_.shell("ampflow size trace.csv --system system.toml --json " + options);
    EXPECT_EQ(exit.status, status) << exit.err;
    return json::parse(exit.out);
  }
};

TEST_F(Size, FindsTheFewestNodesOrSaysThatThereAreNone) {
  // A request takes 1 s + 100 s / AMPs, so 5 s needs 25 AMPs.
  write_trace("total_s,hot_s,io_mb", requests("q", 5, 0, 100, "100,1,80"));
  const json found = size("--vary system.nodes=1..64 --goal 'response_s.max<=5'");
  EXPECT_EQ(found["answer"], json({{"system.nodes", 13}}));
  EXPECT_EQ(found["at_edge"], false);
  EXPECT_LT(found["runs"].size(), 16);
  EXPECT_TRUE(holds(found["notes"].dump(), "I/O was not checked"));
  EXPECT_TRUE(size("--vary system.nodes=1..64 --goal 'response_s.max<=1'", 1)["answer"].is_null());

  const json edge =
      size("--vary system.nodes=20..64 --goal 'response_s.max<=5' --set system.disk_mb_per_s=100");
  EXPECT_TRUE(holds(edge["conclusion"], "edge of the range"));
  EXPECT_EQ(edge["notes"], json::array());
}

TEST_F(Size, SessionsThatFallBehindLimitTheHeadroom) {
  // Response times stay at 4 s at any rate, but the session keeps up only to 10 / 4.
  write_trace("session,each_s", requests("q", 300, 0, 10, "s,4"));
  const double rate =
      size("--vary replay.arrival_rate=1..10 --goal 'response_s.max<=5'")["answer"]["replay.arrival_rate"];
  EXPECT_NEAR(rate, 2.5, 0.05);
}

TEST_F(Size, FindsAThrottleBetweenTooTightAndTooLoose) {
  // 90 requests of 10 s end within 25 s only in two waves, so 45 to 50 may run at once.
  write_trace("each_s", requests("q", 90, 0, 0, "10"));
  const std::string options =
      "--vary system.throttle=0..200 --goal 'response_s.max<=25' --goal 'awt.saturated_s<=0'";
  const json found = size(options + " --threads 1");
  EXPECT_EQ(found["answer"]["system.throttle"], 50);
  EXPECT_EQ(size(options + " --threads 7"), found);
  EXPECT_EQ(size(options + " --prefer lowest")["answer"]["system.throttle"], 45);
}

TEST_F(Size, NoLimitOnBandwidthIsTheMostOfIt) {
  // Each of the four nodes reads 1,000 MB.
  write_trace("each_s,io_mb", "q,0,1,4000\n");
  EXPECT_EQ(size("--vary system.disk_mb_per_s=0..1000 --goal 'response_s.max<=5.01'")["answer"]
                                                                                     ["system.disk_mb_per_s"],
            200);
}

TEST_F(Size, RefusesWhatIsNoRange) {
  for (const char* range : {"system.nodes=4", "system.nodes=9..2", "system.nodes=0..8", "system.nodes=1.5..8",
                            "system.nodes=a..b", "system.node=1..8", "workload.w.priority=low..top"}) {
    EXPECT_TRUE(
        holds(work_.refusal(fmt::format("size none.csv --goal 'makespan_s<1' --vary {}", range)), "--vary"));
  }
}

// Stands in for the engine: a value meets the one goal if `meets` says so.
planning::Json search(const std::string& range, std::size_t lanes, const std::function<bool(double)>& meets) {
  const auto replay = [&](std::span<const planning::WhatIf> what_ifs) {
    std::vector<planning::Json> runs;
    for (const planning::WhatIf& what_if : what_ifs) {
      const planning::Json settings = planning::settings_json(what_if);
      const planning::Json check = {{"met", meets(settings.front())}};
      runs.push_back(
          {{"settings", settings},
           {"goals", {{"met", check["met"]}, {"checks", {check}}, {"obstacles", planning::Json::array()}}}});
    }
    return runs;
  };
  return planning::find_size({range, planning::Prefer::kByKey}, replay, lanes);
}

TEST(SizeSearch, AgreesWithTryingEveryValue) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    const int edge = dice.between(1, 300);
    const std::size_t lanes = dice.between(1, 9);
    EXPECT_EQ(
        search("system.nodes=1..300", lanes, [&](double nodes) { return nodes >= edge; })["answer"].front(),
        edge);
    EXPECT_EQ(search("growth.data=0.5..8", lanes,
                     [&](double data) { return data <= (edge + 100.5) / 100; })["answer"]
                  .front(),
              (edge + 100) / 100.0);
    const auto in_an_island = [&](double sessions) { return sessions == edge || sessions == edge + 40; };
    const planning::Json found = search("stream.job.sessions=1..300", lanes, in_an_island);
    EXPECT_EQ(found["answer"].front(), edge) << seed;
    EXPECT_EQ(found, search("stream.job.sessions=1..300", 1, in_an_island)) << seed;
  }
}

}  // namespace
}  // namespace ampflow::test
