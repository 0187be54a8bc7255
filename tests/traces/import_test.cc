#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/text.h"
#include "tests/support/invented_log.h"
#include "tests/support/workspace.h"

namespace ampflow::test {
namespace {

using testing::HasSubstr;

class Import : public testing::Test, public Workspace {
 protected:
  Import() {
    write("log.csv", invented_log());
    std::filesystem::copy_file(AMPFLOW_SOURCE_DIR "/tests/data/version1_trace.csv", path("trace.csv"));
  }

  // Returns what it says.
  std::string convert(const std::string& arguments) const {  // NOLINT(modernize-use-nodiscard)
    const Exit exit = shell("ampflow import " + arguments);
    EXPECT_EQ(exit.status, 0) << exit.err;
    return exit.err;
  }
  [[nodiscard]] nlohmann::json result(const std::string& arguments) const {
    return json("replay " + arguments)["result"];
  }

  std::string hardware_ = " --logged system.nodes=2 --logged system.cores_per_node=4";
};

TEST_F(Import, ATraceReplaysAlikeThereAndBack) {
  convert("trace.csv -o t.aft");
  convert("t.aft -o back.csv");
  const nlohmann::json source = json("replay trace.csv --out source");
  for (const std::string copy : {"t.aft", "back.csv"}) {
    const nlohmann::json summary = json("replay " + copy + " --out copy");
    EXPECT_EQ(summary["result"], source["result"]) << copy;
    EXPECT_DOUBLE_EQ(summary["input"]["cpu_s"], source["input"]["cpu_s"]);
    EXPECT_EQ(read("copy/requests.csv"), read("source/requests.csv"));
  }
}

TEST_F(Import, ALogReplaysAlikeWithWhatWasSaidOfItsSystem) {
  convert("log.csv -o bare.aft");
  EXPECT_EQ(result("bare.aft"), result("log.csv"));
  EXPECT_EQ(json("replay bare.aft")["input"], json("replay log.csv")["input"]);

  const std::string described = hardware_ + " --logged system.cpu_speed=1.5";
  convert("log.csv -o described.aft" + described);
  convert("described.aft -o again.aft");
  EXPECT_EQ(result("again.aft --set system.nodes=1"), result("log.csv --set system.nodes=1" + described));
}

TEST_F(Import, AnImportedLogKeepsTheRulesOfALog) {
  convert("log.csv -o t.aft");
  EXPECT_THAT(refusal("replay t.aft --set system.nodes=1"), HasSubstr("a what-if needs"));
  EXPECT_EQ(result("t.aft --set system.nodes=1" + hardware_),
            result("log.csv --set system.nodes=1" + hardware_));
  EXPECT_THAT(refusal("replay t.aft --logged system.cores_per_node=1"), HasSubstr("at least 4.4 CPUs"));
  for (const std::string other : {"system.cpu_speed=2", "system.nodes=2 --logged system.amps_per_node=24"})
    EXPECT_THAT(refusal("replay t.aft --logged " + other), HasSubstr("import the log again"));
}

TEST_F(Import, ALogGoesToATraceCsvAndTheAdviceWorks) {
  // Ids that a spreadsheet has rounded are all alike.
  write("rounded.csv", replaced(replaced(replaced(invented_log(), "900000000000000001", "9E+17"),
                                         "900000000000000002", "9E+17"),
                                "900000000000000004", "9E+17"));
  const std::string advice =
      "--logged system.nodes=1 --logged system.amps_per_node=8 --logged system.cores_per_node=10000000";
  EXPECT_THAT(convert("rounded.csv -o back.csv"), HasSubstr(advice));
  EXPECT_EQ(result("back.csv --out out " + advice), result("rounded.csv"));
  EXPECT_EQ(read_csv("out/requests.csv").at(0).at("StartTime"), "2025-06-20 23:58:05.000000");
}

TEST_F(Import, AnAnonymousLogHasNoNameAndReplaysAlike) {
  std::filesystem::create_directory(path("acme"));
  write("acme/log.csv",
        replaced(replaced(replaced(invented_log(), "UserName", "UserName,AppID,QueryBand,AcctString"), "ANNA",
                          "ANNA,Payroll,job=merger;,$M_board"),
                 "WEB", "WEB,Shop,,"));
  write("acme/layoffs.txt", "not a table");
  const std::string system = hardware_ +
                             " --logged workload.Reports.throttle=1 --logged workload.Unused.throttle=1 "
                             "--logged workload.Reports.group=Finance"
                             " --logged group.Finance.partition=Europe --logged partition.Europe.weight=30"
                             " --logged system.throttle=9 --logged 'system.throttle_exempt=[\"Lookups\"]'";
  EXPECT_THAT(convert("acme --anonymize -o t.aft" + system), testing::ContainsRegex("Reports +workload1"));
  convert("t.aft -o t.csv");
  nlohmann::json copy = json("replay t.aft --out out");
  copy.erase("run");  // its times can hold any digits
  EXPECT_EQ(copy["result"]["digest"], result("acme" + system)["digest"]);
  EXPECT_EQ(copy["result"]["workloads"]["workload2"], result("acme" + system)["workloads"]["Lookups"]);

  const std::string shown =
      lower_case(shell("ampflow import t.aft -o - --format csv 2>&1; cat out/*.csv").out + copy.dump());
  for (const char* name : {"anna", "payroll", "merger", "board", "shop", "reports", "lookups", "unused",
                           "acme", "finance", "europe", "layoffs", "900000000"}) {
    EXPECT_EQ(shown.find(name), std::string::npos) << name;
  }
  const std::vector<CsvRow> rows = read_csv("out/requests.csv");
  EXPECT_EQ(rows.at(0).at("UserName") + rows.at(1).at("UserName") + rows.at(2).at("UserName"),
            "user2user1user1");
  EXPECT_EQ(rows.at(0).at("SessionID"), "2");
}

TEST_F(Import, AnAnonymousTableIsLockedOnTheSameAmp) {
  std::string trace = "request,at_s,kind,table,lock,each_s,amp\n";
  // With one AWT for new work, a lock waits if the AMP that it goes to first is among the busy ones.
  for (int amp = 0; amp < 48; ++amp) trace += fmt::format("busy{0},0,single,,,{1},{0}\n", amp, amp + 1);
  for (int table = 0; table < 8; ++table)
    trace += fmt::format("lock{0},0.5,lock,secret{0},write,1,\n", table);
  write("locks.csv", trace);
  EXPECT_THAT(convert("locks.csv --anonymize -o t.csv"), testing::ContainsRegex("secret7 +table8"));
  EXPECT_EQ(read("t.csv").find("secret"), std::string::npos);
  EXPECT_EQ(result("t.csv --logged awt.new_work_limit=1"), result("locks.csv --logged awt.new_work_limit=1"));
}

TEST_F(Import, SaysWhichSettingsItCannotKeep) {
  EXPECT_THAT(convert("log.csv -o t.aft --logged hashmap.cluster_size=4" + hardware_),
              HasSubstr("such as hashmap.cluster_size"));
}

TEST_F(Import, WorksThroughPipes) {
  const Exit piped = shell(
      "ampflow import - -o - <trace.csv | gzip | ampflow import - -o - --format csv | ampflow replay - "
      "--json");
  ASSERT_EQ(piped.status, 0) << piped.err;
  EXPECT_EQ(nlohmann::json::parse(piped.out)["result"], result("trace.csv"));

  EXPECT_EQ(
      shell("mkfifo pipe && { cat pipe >t.aft & ampflow import trace.csv -o pipe; wait; } && test -p pipe")
          .status,
      0);
  EXPECT_EQ(result("t.aft"), result("trace.csv"));
}

TEST_F(Import, AFailureLeavesTheEarlierFileAndNothingElse) {
  convert("trace.csv -o t.aft");
  const std::string whole = read("t.aft");
  write("cut.aft", whole.substr(0, whole.size() - 1));
  const std::string files = shell("ls -A").out;
  EXPECT_THAT(refusal("import cut.aft -o t.aft"), HasSubstr("cut.aft: the binary trace is damaged"));
  EXPECT_THAT(refusal("replay cut.aft --out out"), HasSubstr("truncated"));
  EXPECT_EQ(read("t.aft"), whole);
  EXPECT_EQ(shell("ls -A").out, files);
}

TEST_F(Import, AReplayThatIsGivenUpStillChecksTheWholeFile) {
  std::string trace = "request,at_s,each_s\n";
  for (int request = 0; request < 20'000; ++request) trace += fmt::format("{},0,100\n", request);
  write("flood.csv", trace);
  convert("flood.csv -o t.aft");
  const nlohmann::json summary = json("replay t.aft --set replay.backlog_limit=10");
  EXPECT_EQ(summary["result"]["verdict"], "overloaded");
  EXPECT_EQ(summary["input"]["requests"], 20'000);
  write("t.aft", read("t.aft") + "x");
  EXPECT_THAT(refusal("replay t.aft --set replay.backlog_limit=10"), HasSubstr("damaged"));
}

TEST_F(Import, NeverReplacesAnInput) {
  for (const char* arguments : {"log.csv -o ./log.csv", "- -o log.csv <log.csv", "log.csv -o ."})
    EXPECT_THAT(refusal(std::string("import ") + arguments), HasSubstr("would replace"));
  EXPECT_EQ(read("log.csv"), invented_log());
}

TEST_F(Import, ABinaryTraceIsReadAlone) {
  convert("trace.csv -o t.aft");
  EXPECT_THAT(refusal("replay trace.csv t.aft"), HasSubstr("t.aft: a binary trace cannot be read together"));
}

}  // namespace
}  // namespace ampflow::test
