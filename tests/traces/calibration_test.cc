#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <thread>

#include "tests/support/dice.h"
#include "tests/support/workspace.h"
#include "traces/log/calibration/calibration.h"
#include "traces/trace.h"

// Round trips: a trace is replayed, its requests.csv is cut down to a DBQL export, and what is predicted from
// that is held to the trace itself.
namespace ampflow::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Mix {
  double per_s;
  int steps_max = 1;
  int cpu_percent_min = 100;  // each request has from this much to all of its workload's share of a core
  double skew = 0;
  const char* report_kind = "all";
  int requests = 3000;
};

// Look-ups, reports that mostly wait, and analyses that want all of a core. On one AMP, each request a second
// asks for 5 AWTs and 1 core.
std::string workday(std::uint64_t seed, const Mix& mix) {
  struct Workload {
    const char* name;
    const char* kind;
    double mean_s;
    double cpu;
  };
  Dice dice(seed);
  const auto exponential = [&] { return -std::log(dice.between(1, 1'000'000) / 1e6); };
  std::string trace = "request,at_s,workload,kind,amp,each_s,hot_s,cpu\n";
  double at_s = 0;
  for (int request = 0; request < mix.requests; ++request) {
    at_s += exponential() / mix.per_s;
    const auto workload = dice.pick<Workload>(
        {{"lookup", "single", 0.1, 0.5}, {"report", mix.report_kind, 13, 0.08}, {"analysis", "all", 2, 1}});
    const int steps = workload.mean_s < 1 ? 1 : dice.between(1, mix.steps_max);
    const double each_s = 0.01 + exponential() * workload.mean_s / steps;
    const std::string step =
        fmt::format("{},{:.3f},{},{},{},{:.4f},{:.4f},{}\n", request, at_s, workload.name, workload.kind,
                    dice.between(0, 99), each_s, each_s * mix.skew * dice.between(0, 200) / 100,
                    workload.cpu * dice.between(mix.cpu_percent_min, 100) / 100);
    for (int count = 0; count < steps; ++count) trace += step;
  }
  return trace;
}

std::string on(int cores, int amps = 4) {
  return fmt::format(
      " --logged system.nodes=1 --logged system.amps_per_node={} --logged system.cores_per_node={}", amps,
      cores);
}

double mean_s(const nlohmann::json& summary) { return summary["result"]["response_s"]["mean"]; }
double saturated_s(const nlohmann::json& summary) { return summary["result"]["awt"]["saturated_s"]; }
std::string notes(const nlohmann::json& summary) {
  std::string all;
  for (const std::string note : summary["input"]["notes"]) all.append(note).append("\n");
  return all;
}

class RoundTrip : public testing::Test, public Workspace {
 protected:
  // Writes log.csv, with the rows that `edit` keeps, and returns the summary of the true run.
  nlohmann::json log(const std::string& trace, const std::string& system,
                     const std::vector<std::string>& more_columns = {},
                     const std::function<bool(CsvRow&)>& edit = {}) {
    write("trace.csv", trace);
    nlohmann::json truth = json("replay trace.csv --out true" + system);
    std::vector<std::string> columns = {"WDName",    "StartTime",       "FirstStepTime", "FirstRespTime",
                                        "DelayTime", "NumOfActiveAMPs", "AMPCPUTime",    "MaxAMPCPUTime"};
    columns.insert(columns.end(), more_columns.begin(), more_columns.end());
    std::string text = "QueryID";
    for (const std::string& column : columns) text += "," + column;
    for (CsvRow& row : read_csv("true/requests.csv")) {
      if (edit && !edit(row)) continue;
      text += "\n" + row["QueryID"];
      for (const std::string& column : columns) text.append(",").append(row[column]);
    }
    write("log.csv", text + "\n");
    return truth;
  }

  // The predicted mean response over the true one.
  [[nodiscard]] double ratio(const std::string& system, const std::string& what_if = "") const {
    return mean_s(json("replay log.csv" + system + what_if)) /
           mean_s(json("replay trace.csv" + system + what_if));
  }

  void expect_same_from_a_binary_trace(const std::string& inputs, const std::string& system) const {
    ASSERT_EQ(shell("ampflow import " + inputs + " -o log.aft" + system).status, 0);
    const nlohmann::json direct = json("replay " + inputs + system);
    const nlohmann::json imported = json("replay log.aft");
    EXPECT_EQ(imported["result"], direct["result"]);
    EXPECT_EQ(imported["input"], direct["input"]);
  }
};

TEST_F(RoundTrip, CongestedLogsGiveTheirOwnTimesAndPredictRelief) {
  struct Case {
    Mix mix;
    int cores;
    int amps = 4;
  };
  const std::string priorities =
      " --logged workload.lookup.priority=tactical --logged workload.analysis.priority=low";
  std::uint64_t seed = 0;
  for (const auto& [mix, cores, amps] : {Case{{3.9}, 16},
                                         {{11}, 200},
                                         {{10.5}, 40},
                                         {{11, 6}, 200},
                                         {{3.9, 6, 40}, 12},
                                         {{11, 1, 40}, 200},
                                         {{10.5, 1, 100, 0.3}, 2000, 48}}) {
    SCOPED_TRACE(++seed);
    const std::string system = on(cores, amps) + (seed % 2 == 0 ? priorities : "");
    const std::string relief = fmt::format(" --set awt.total=300 --set system.cores_per_node={}", 4 * cores);
    const double logged_s = mean_s(log(workday(seed, mix), system, {"NumSteps", "MaxCPUAmpNumber"}));
    EXPECT_GT(logged_s, 1.15 * mean_s(json(fmt::format("replay trace.csv{}{}", system, relief))))
        << "it is not congested";
    EXPECT_NEAR(ratio(system), 1, 0.12);
    EXPECT_NEAR(ratio(system, relief), 1, 0.1);
  }
}

TEST_F(RoundTrip, WithNoHardwareStatedALogStillReplaysAsLogged) {
  for (const auto& [per_s, cores] : {std::pair(3.9, 16), {11, 200}, {10.5, 40}}) {
    const double logged_s = mean_s(log(workday(cores, {per_s}), on(cores)));
    EXPECT_NEAR(mean_s(json("replay log.csv")) / logged_s, 1, 0.12) << cores;
  }
}

TEST_F(RoundTrip, AQuietLogPredictsGrowth) {
  log(workday(1, {1.5, 4, 50}), on(12), {"NumSteps"});
  EXPECT_NEAR(ratio(on(12), " --set replay.arrival_rate=2.6"), 1, 0.03);
}

TEST_F(RoundTrip, RequestsThatWereSlowedThroughoutTakeTheirSpeedFromQuietOnes) {
  std::string trace = "request,at_s,each_s,cpu\n";
  for (int request = 0; request < 18; ++request)
    trace += fmt::format("{},{},2,0.8\n", request, 10 * std::min(request, 8));
  log(trace, on(8));  // ten at once want 32 cores, and take 8 s
  const nlohmann::json relieved = json("replay log.csv --set system.cores_per_node=64" + on(8));
  EXPECT_NEAR(relieved["result"]["response_s"]["max"], 2, 0.02);
  EXPECT_THAT(notes(relieved), HasSubstr("83% of the run time were short of CPU throughout"));
}

TEST_F(RoundTrip, ThrottlesAreInferredAndCanBeLifted) {
  struct Case {
    std::string rules;
    std::string told;
    std::string lifted;
  };
  for (const Case& one : std::vector<Case>{
           {" --logged system.throttle=17", "the system has a throttle of 17.", "system.throttle=0"},
           {" --logged workload.report.throttle=14", "delayed, workload \"report\" has a throttle of 14.",
            "workload.report.throttle=0"},
           {" --logged system.throttle=17 --logged system.throttle_all_amp_only=true",
            "throttle of 17 all-AMP", "system.throttle=0"},
           {" --logged system.throttle=18 --logged workload.analysis.throttle=3",
            "of 18; workload \"analysis\" has a throttle of 3", "system.throttle=0"}}) {
    SCOPED_TRACE(one.rules);
    const double logged_s = mean_s(log(workday(2, {3}), on(100) + one.rules));
    const nlohmann::json inferred = json("replay log.csv" + on(100));
    EXPECT_THAT(notes(inferred), HasSubstr(one.told));
    EXPECT_NEAR(mean_s(inferred) / logged_s, 1, 0.01);
    EXPECT_NEAR(ratio(on(100) + one.rules), 1, 0.01) << "a declared throttle replaces the delay";
    EXPECT_NEAR(mean_s(json("replay log.csv --set " + one.lifted + on(100))) /
                    mean_s(json("replay trace.csv --set " + one.lifted + on(100) + one.rules)),
                1, 0.01);
  }
  expect_same_from_a_binary_trace("log.csv", on(100));
}

TEST_F(RoundTrip, ADelayThatNoThrottleExplainsIsKept) {
  std::string trace = "request,at_s,delay_s,each_s\n";
  Dice dice(3);
  for (int request = 0; request < 200; ++request)
    trace += fmt::format("{},{},{},{}\n", request, request, dice.between(0, 9), dice.between(1, 9));
  log(trace, on(8));
  EXPECT_NEAR(ratio(on(8)), 1, 0.001);
  EXPECT_THAT(notes(json("replay log.csv")),
              AllOf(HasSubstr("no throttle explains"), Not(HasSubstr("has a throttle"))));
  ASSERT_EQ(shell("ampflow import log.csv -o log.aft").status, 0);
  EXPECT_THAT(refusal("replay log.aft --logged system.throttle=3"), HasSubstr("import the log again"));
}

TEST_F(RoundTrip, LockWaitsStayLockWaitsAndStillFillTheAwts) {
  // A minute's exclusive lock, behind which more writes pile up than an AMP has AWTs.
  std::string trace =
      "request,at_s,kind,table,lock,amp,each_s,cpu\nbatch,0,lock,t,exclusive,,,\nbatch,,all,t,,,60,0.1\n";
  for (int write = 0; write < 90; ++write)
    trace += fmt::format("{},{},dml,t,,0,0.01,0.5\n", write, 1 + write);
  const nlohmann::json truth = log(trace, on(8) + " --logged table.t.fallback=false",
                                   {"LockDelay", "MaxCPUAmpNumber"}, [](CsvRow& row) {
                                     row["LockDelay"] = fmt::to_string(100 * std::stod(row["LockWaitTime"]));
                                     return true;
                                   });
  ASSERT_GT(saturated_s(truth), 10) << "of about 430 s";
  const nlohmann::json replayed = json("replay log.csv" + on(8));
  EXPECT_NEAR(mean_s(replayed) / mean_s(truth), 1, 0.03);
  EXPECT_NEAR(saturated_s(replayed) / saturated_s(truth), 1, 0.1);
  EXPECT_NEAR(
      replayed["result"]["locks"]["wait_s"].get<double>() / truth["result"]["locks"]["wait_s"].get<double>(),
      1, 0.01);
}

TEST_F(RoundTrip, TpumpBecomesAStreamThatCanBeVaried) {
  // Sixty sessions' packs each reach nearly every AMP. As all-AMP requests they would fill the AWTs.
  const std::string system = on(400, 48);
  const nlohmann::json truth = log(
      "request,at_s,kind,each_s,cpu,rows,sessions,pack,app\ntpump1,0,stream,0.01,0.2,60000,60,10,TPUMPEXE\n",
      system, {"AppID", "Statements"}, [](CsvRow& row) {
        row["Statements"] = "10";
        return true;
      });
  const nlohmann::json replayed = json("replay log.csv" + system);
  EXPECT_THAT(notes(replayed), HasSubstr("tpump1 (rows 60000, sessions 60, pack 10)"));
  EXPECT_EQ(replayed["result"]["amp_tasks"], truth["result"]["amp_tasks"]);
  EXPECT_EQ(replayed["result"]["verdict"], truth["result"]["verdict"]);
  for (const char* what_if : {"", " --set stream.tpump1.sessions=8", " --set stream.tpump1.pack=40"})
    EXPECT_NEAR(ratio(system, what_if), 1, 0.05) << what_if;
  expect_same_from_a_binary_trace("log.csv", system);
}

TEST_F(RoundTrip, TpumpKeepsItsFlowControlAndOnlyAPacedJobGetsARate) {
  const std::string system = on(400, 8);
  const std::string job =
      "request,at_s,kind,each_s,cpu,rows,sessions,app\ntpump1,0,stream,0.01,0.1,40000,60,TPUMPEXE\n";
  const nlohmann::json flooded = log(job, system, {"AppID"});
  ASSERT_GT(saturated_s(flooded), 1);
  EXPECT_NEAR(saturated_s(json("replay log.csv" + system)) / saturated_s(flooded), 1, 0.5);

  const nlohmann::json paced = log(job, system + " --set stream.tpump1.rate=60000", {"AppID"});
  EXPECT_NEAR(json("replay log.csv" + system)["result"]["makespan_s"], paced["result"]["makespan_s"], 1);
}

TEST_F(RoundTrip, TpumpsLockWaitsComeBackAsLockWaitsThatSerializeEnds) {
  const std::string system = on(400, 24);
  const auto log_packs = [&](int pack) {
    return log(fmt::format("request,at_s,kind,each_s,cpu,rows,sessions,pack,keys,app\n"
                           "tpump1,0,stream,0.01,0.2,40000,16,{},10000,TPUMPEXE\n",
                           pack),
               system, {"AppID", "Statements", "LockDelay"}, [&](CsvRow& row) {
                 row["Statements"] = std::to_string(pack);
                 row["LockDelay"] = fmt::to_string(100 * std::stod(row["LockWaitTime"]));
                 return true;
               });
  };
  const double lock_s = log_packs(20)["result"]["locks"]["wait_s"];
  EXPECT_NEAR(json("replay log.csv" + system)["result"]["locks"]["wait_s"], lock_s, 0.2 * lock_s);
  for (const char* what_if : {"", " --set stream.tpump1.sessions=4", " --set stream.tpump1.serialize=true"})
    EXPECT_NEAR(ratio(system, what_if), 1, 0.1) << what_if;
  expect_same_from_a_binary_trace("log.csv", system);

  // These deadlock. Their waits stay in their time, and so no what-if on them is trusted.
  ASSERT_GT(log_packs(60)["result"]["locks"]["deadlocks"], 0);
  EXPECT_EQ(json("validate log.csv" + system)["checks"]["fixed_waits"]["allows"], "distrust");
}

TEST_F(RoundTrip, ThresholdLoggingInventsNoIncident) {
  const std::string system = on(200) + " --set replay.interval_s=60";
  for (const auto& [column, limit_s] :
       {std::pair("ResponseTime", 2), {"ResponseTime", 3}, {"AMPCPUTime", 4}}) {
    SCOPED_TRACE(fmt::format("{} over {}", column, limit_s));
    const nlohmann::json truth =
        log(workday(9, {7}), system, {},
            [name = column, limit = limit_s](CsvRow& row) { return std::stod(row[name]) > limit; });
    const nlohmann::json replayed = json("replay log.csv true/spma.csv");
    EXPECT_THAT(notes(replayed), HasSubstr("like its smallest"));
    EXPECT_NEAR(
        replayed["result"]["awt"]["held_s"].get<double>() / truth["result"]["awt"]["held_s"].get<double>(), 1,
        0.1);
    EXPECT_NEAR(saturated_s(replayed), saturated_s(truth), 10) << "of about 430 s";
  }
}

TEST_F(RoundTrip, HalfOfALogWithResUsageKeepsItsIncidentAndInventsNone) {
  const auto every_other = [](CsvRow& row) { return std::stoi(row["QueryID"]) % 2 == 0; };
  const std::string system = on(200) + " --set replay.interval_s=60";
  const nlohmann::json busy = log(workday(4, {11}), system, {}, every_other);
  const nlohmann::json alone = json("replay log.csv");
  EXPECT_THAT(notes(alone), HasSubstr("upper bound"));
  EXPECT_NEAR(mean_s(alone) / alone["input"]["logged_response_s"]["mean"].get<double>(), 1, 0.2);
  const nlohmann::json completed = json("replay log.csv true/spma.csv");
  EXPECT_THAT(notes(completed), testing::ContainsRegex("hold (4[5-9]|5[0-5])% of the CPU"));
  EXPECT_NEAR(saturated_s(completed) / saturated_s(busy), 1, 0.25);
  EXPECT_NEAR(mean_s(completed) / mean_s(busy), 1, 0.3);
  expect_same_from_a_binary_trace("log.csv true/spma.csv", "");

  const nlohmann::json quiet = log(workday(4, {4}), system, {}, every_other);
  const nlohmann::json still_quiet = json("replay log.csv true/spma.csv");
  EXPECT_EQ(saturated_s(still_quiet), 0);
  EXPECT_NEAR(
      still_quiet["result"]["awt"]["held_s"].get<double>() / quiet["result"]["awt"]["held_s"].get<double>(),
      1, 0.1);
}

TEST_F(RoundTrip, AwtsPerRequestComeFromReqAwtTimeOrResUsage) {
  const Mix mix{.per_s = 3, .report_kind = "redistribute"};
  const std::string system = on(100) + " --set replay.interval_s=20";
  const double held_s = log(workday(5, mix), system, {"ReqAWTTime"})["result"]["awt"]["held_s"];
  const auto held_share = [&](const std::string& inputs) {
    return json("replay " + inputs)["result"]["awt"]["held_s"].get<double>() / held_s;
  };
  EXPECT_NEAR(held_share("log.csv"), 1, 0.01);
  log(workday(5, mix), system);
  EXPECT_NEAR(held_share("log.csv"), 15.0 / 28, 0.03);
  EXPECT_NEAR(held_share("log.csv true/sawt.csv"), 1, 0.05);
  EXPECT_NEAR(held_share("log.csv --logged import.awts_per_request=2"), 30.0 / 28, 0.03);
  expect_same_from_a_binary_trace("log.csv true/sawt.csv", "");
}

TEST_F(RoundTrip, ALogThatShowsNoQueueIsNotGivenOne) {
  const double logged_s = mean_s(log(workday(6, {18}), on(400) + " --logged awt.total=300"));
  const nlohmann::json replayed = json("replay log.csv" + on(400));
  EXPECT_THAT(notes(replayed), HasSubstr("no sign of waiting, so awt.total is taken as"));
  EXPECT_EQ(saturated_s(replayed), 0);
  EXPECT_NEAR(mean_s(replayed) / logged_s, 1, 0.01);
  EXPECT_THAT(notes(json("replay log.csv --logged awt.total=80")), HasSubstr("queues where the log did not"));
}

TEST_F(RoundTrip, AWorkloadThatPassedTheQueueStillDoes) {
  log(workday(7, {11}), on(200) + " --logged workload.lookup.priority=tactical");
  const nlohmann::json replayed = json("replay log.csv" + on(200));
  EXPECT_THAT(notes(replayed),
              AllOf(HasSubstr("taken as expedited: \"lookup\"."), HasSubstr("no declared priority")));
  EXPECT_NEAR(replayed["result"]["workloads"]["lookup"]["response_s"]["mean"], 0.11, 0.02);
  ASSERT_EQ(shell("ampflow import log.csv -o log.aft" + on(200)).status, 0);
  EXPECT_THAT(refusal("replay log.aft --logged awt.total=120"), HasSubstr("import the log again"));
}

TEST_F(RoundTrip, SourcesOnSeveralThreadsAgree) {
  log(workday(8, {11}), on(200));
  const std::vector<std::string> paths = {path("log.csv")};
  const auto trace = traces::read_trace(paths, {});
  Settings settings;
  trace->settle_system(settings, false);
  const auto add_demand = [&](Nanos& sum_ns) {
    const auto source = trace->requests(true);
    RequestBatch batch;
    for (source->read(batch); !batch.requests.empty(); source->read(batch)) {
      for (const Step& step : batch.steps) sum_ns += step.total_ns + step.place;
    }
  };
  std::array<Nanos, 3> sums_ns{};
  add_demand(sums_ns[0]);
  {
    const std::jthread one(add_demand, std::ref(sums_ns[1]));
    const std::jthread other(add_demand, std::ref(sums_ns[2]));
  }
  EXPECT_THAT(sums_ns, testing::Each(AllOf(sums_ns[0], testing::Gt(0))));
}

// Two AWTs, a request each second, and 2.1 s of work for each: the n-th waits 0.1 s for every two before it.
TEST(Calibration, GivesTheSameDemandsHoweverTheLogIsCutIntoStretches) {
  constexpr int kRequests = 400;
  constexpr Nanos kWorkNs = 2100 * kMillisecond;
  const auto wait_ns = [](int number) { return number / 2 * 100 * kMillisecond; };
  traces::OrderedLog log;
  for (int number = 0; number < kRequests; ++number) {
    // The later ones are delayed far past the stretch in which they start.
    const Nanos from_ns = number * kSecond;
    const traces::LoggedWork work{
        .from_ns = from_ns, .to_ns = from_ns + wait_ns(number) + kWorkNs, .cpu_ns = kSecond, .amps = 1};
    log.add({.request = {.work = work, .start_ns = std::min(from_ns, 150 * kSecond), .steps = 1},
             .steps = {},
             .labels = {}});
  }
  const traces::LoggedSystem system{
      .new_work_limit = 2, .pool_awts = 60, .queue_limit = 1000, .workloads = {{}}};
  for (const std::size_t stretch_runs : {1000, 64, 8}) {
    const traces::Calibration calibration(log, {}, system, stretch_runs);
    traces::Calibration::Reader shapes(calibration);
    for (int number = 0; number < kRequests; ++number)
      ASSERT_NEAR(shapes.next().demand_share * to_seconds(wait_ns(number) + kWorkNs), 2.1, 1e-3)
          << stretch_runs << " " << number;
  }
}

}  // namespace
}  // namespace ampflow::test
