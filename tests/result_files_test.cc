#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/worked_replay.h"

namespace ampflow::test {
namespace {

using testing::HasSubstr;

class ResultFiles : public WorkedReplay {
 protected:
  ResultFiles() {
    work_.write("one.csv", "request,at_s,each_s\na,0,1\n");
    work_.write("many.csv", "request,at_s,each_s\n" + times(3000, "q{},{},0.5"));
    work_.write("nodes.toml", "[system]\nnodes = 1\namps_per_node = 2\n");
  }

  [[nodiscard]] std::string contents(const std::string& folder) const {
    return work_.shell(fmt::format("cd {} && ls -A && cksum *", folder)).out;
  }
  void run(const std::string& command) const {
    const Exit exit = work_.shell(command);
    ASSERT_EQ(exit.status, 0) << exit.err;
  }
};

TEST_F(ResultFiles, AFullDiskLeavesTheEarlierOnesAsTheyWere) {
  for (const char* command :
       {"replay {} --out out", "import {} -o out/t.csv", "sweep {} --vary awt.total=80 --out out"}) {
    run("ampflow " + replaced(command, "{}", "one.csv"));
    const std::string before = work_.shell("ls -A out; cat out/*.csv out/*.json out/*.html | cksum").out;
    // Room for what is sorted in TMPDIR, and for a journal.
    const Exit exit = work_.shell("ampflow import many.csv -o many.aft; ulimit -f 40; ampflow " +
                                  replaced(command, "{}", "many.aft"));
    EXPECT_EQ(exit.status, 2) << command;
    EXPECT_THAT(exit.err, HasSubstr("cannot write it"));
    EXPECT_EQ(work_.shell("ls -A out; cat out/*.csv out/*.json out/*.html | cksum").out, before);
  }
  EXPECT_THAT(work_.refusal("export-sql > /dev/full"), HasSubstr("No space left"));
  EXPECT_THAT(work_.refusal("replay one.csv > /dev/full"), HasSubstr("standard output"));
}

TEST_F(ResultFiles, AKillLeavesNothing) {
  run("ampflow replay one.csv --out out && ampflow import one.csv -o out/t.aft && mkfifo pipe");
  const std::string before = contents("out");
  for (const char* command : {"replay pipe --out out", "import pipe -o out/t.aft"}) {
    for (const int signal : {SIGTERM, SIGKILL}) {
      // The outputs are open by the time that it opens its input.
      const Exit exit =
          work_.shell(fmt::format("ampflow {} & exec 3> pipe; kill -{} $!; wait $!", command, signal));
      EXPECT_EQ(exit.status, 128 + signal);
      EXPECT_EQ(contents("out"), before);
    }
  }
}

TEST_F(ResultFiles, ThePartialOnesOfAKilledRunGoAtTheNext) {
  run("mkdir out && touch out/.sawt.csv.1.partial out/.other.1.partial && "
      "flock out/.sawt.csv.2.partial ampflow replay one.csv --out out");
  EXPECT_EQ(work_.shell("ls -A out | grep partial").out, ".other.1.partial\n.sawt.csv.2.partial\n");
}

TEST_F(ResultFiles, RunsAtOnceLeaveAllTheFilesOfOne) {
  run("for awts in 80 90 100 110; do ampflow replay one.csv --set awt.total=$awts --out out & jobs=\"$jobs "
      "$!\"; done\n"
      "for job in $jobs; do wait $job || exit; done");
  const std::string awts = nlohmann::json::parse(work_.read("out/summary.json"))["system"]["awts"].dump();
  EXPECT_EQ(work_.read_csv("out/sawt.csv").at(0).at("AWTLimit"), awts);
  EXPECT_THAT(work_.read("out/report.html"), HasSubstr("awt.total=" + awts));
  EXPECT_EQ(work_.shell("ls -A out").out, "report.html\nrequests.csv\nsawt.csv\nspma.csv\nsummary.json\n");
}

TEST_F(ResultFiles, NeverReplaceAnInputOrAnExportOfTheSameName) {
  run("mkdir in out && cp one.csv in && ln -s in/one.csv soft.csv && ln in/one.csv hard.csv && "
      "ln -s ../in/one.csv out/sawt.csv");
  for (const char* command : {"import in/one.csv -o soft.csv", "import soft.csv -o hard.csv",
                              "import in -o soft.csv", "replay in --out out", "replay soft.csv --out out"})
    EXPECT_THAT(work_.refusal(command), HasSubstr("would replace this input")) << command;
  EXPECT_EQ(work_.read("in/one.csv"), work_.read("one.csv"));

  work_.write("keys.csv", "id\n7\n");
  EXPECT_THAT(work_.refusal("import one.csv --logged stream.job.key_file=keys.csv -o keys.csv"),
              HasSubstr("would replace this input"));

  work_.write("in/sawt.csv", "the site's own");
  EXPECT_THAT(work_.refusal("replay in/one.csv --out in"), HasSubstr("no summary.json beside it"));
  EXPECT_EQ(work_.read("in/sawt.csv"), "the site's own");
}

TEST_F(ResultFiles, AreReplacedAfterTheSummaryWasMovedAway) {
  run("ampflow replay one.csv --out out && mv out/summary.json old.json && ampflow replay one.csv --out out");
  EXPECT_EQ(work_.shell("ampflow compare old.json out").status, 0);
}

TEST_F(ResultFiles, StayPrivateIfTheEarlierOnesWere) {
  run("ampflow replay one.csv --out out && chmod 600 out/requests.csv && ampflow replay one.csv --out out");
  EXPECT_EQ(work_.shell("stat -c %a out/requests.csv").out, "600\n");
}

TEST_F(ResultFiles, AreTheSameOnOneCoreWithManyThreads) {
  work_.write("t.csv", "request,at_s,kind,amp,each_s,hot_s,cpu\n" +
                           times(200, "q{},0.0{},redistribute,{},1,0.{},0.3"));
  run("ampflow replay t.csv --set system.nodes=9 --threads 1 --out one");
  run("taskset -c $(taskset -pc $$ | grep -o '[0-9]*$') ampflow replay t.csv --set system.nodes=9 --threads "
      "8 --out many");
  EXPECT_EQ(work_.shell("cat one/*.csv").out, work_.shell("cat many/*.csv").out);
}

TEST_F(ResultFiles, LeaveOutTheYearsUpToAStrayDate) {
  // Half an hour in 2026, between the first second of 1970 and the last minute of 2069.
  work_.write(
      "stray.csv",
      "request,at_s,each_s,origin_date\nearly,0,1,1970-01-01\nbusy,1773648000,1799\nlate,3153599940,1\n");
  for (const char* command :
       {"ampflow replay stray.csv", "ampflow import stray.csv -o - | ampflow replay -"}) {
    const Exit exit = work_.shell(fmt::format("{} --system nodes.toml --out out", command));
    EXPECT_THAT(exit.out, HasSubstr("leave out 36,500 days")) << exit.err;
    std::vector<std::string> periods;
    for (const CsvRow& row : work_.read_csv("out/spma.csv"))
      periods.push_back(row.at("TheDate") + " " + row.at("TheTime"));
    EXPECT_THAT(periods, testing::ElementsAre("1970-01-01 001000", "2026-03-16 081000", "2026-03-16 082000",
                                              "2026-03-16 083000", "2069-12-07 000000"));
    EXPECT_EQ(work_.read_csv("out/sawt.csv").size(), 10);
  }
}

TEST_F(ResultFiles, KeepTheRowsOfAQuietWeekend) {
  work_.write("t.csv", "request,at_s,each_s\nfriday,0,1\nmonday,259200,1\n");
  run("ampflow replay t.csv --system nodes.toml --set replay.interval_s=3600 --out out");
  EXPECT_EQ(work_.read_csv("out/spma.csv").size(), 73);
}

TEST_F(ResultFiles, RefuseTooManyRowsBeforeTheyAreWritten) {
  // On 96 AMPs, the limit is 30 days of seconds.
  work_.write("days.csv", "request,at_s,each_s\n" + times(40, "q{},{}00000,1"));
  work_.write("year.csv", "request,at_s,each_s\na,0,31536000\n");
  work_.write("chain.csv", "request,at_s,session,each_s\n" + times(8, "q{},0,one,500000"));
  run("ampflow import days.csv -o days.aft");
  for (const std::string input : {"days.csv", "days.aft", "year.csv", "chain.csv"}) {
    const Exit exit =
        work_.shell("ulimit -f 2000; ampflow replay --set replay.interval_s=1 --out new " + input);
    EXPECT_THAT(exit.err, HasSubstr("sawt.csv would have")) << input;
    EXPECT_FALSE(std::filesystem::exists(work_.path("new")));
  }
}

}  // namespace
}  // namespace ampflow::test
