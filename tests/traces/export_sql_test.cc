#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>

#include "tests/support/bteq_report.h"
#include "tests/support/workspace.h"

namespace ampflow::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// What a system of 2 nodes with 4 AMPs and 16 CPUs each might answer, as BTEQ prints it. The rest is NULL.
const std::map<std::string, CsvRow> kAnswers = {
    {"requests.txt",
     {{"QueryID", "7"},
      {"WDName", "Reports"},
      {"QueryBand", "=S> a=b | c;"},
      {"NumOfActiveAMPs", "8"},
      {"StartTime", "2025-06-20 10:01:00.000000"},
      {"FirstRespTime", "2025-06-20 10:01:10.000000"},
      {"AMPCPUTime", "1.60000000000000E 001"}}},
    {"steps.txt",
     {{"QueryID", "7"},
      {"StepLev1Num", "1"},
      {"CPUTime", "16.0"},
      {"NumOfActiveAMPs", "8"},
      {"StepStartTime", "2025-06-20 10:01:00.000000"},
      {"StepStopTime", "2025-06-20 10:01:10.000000"}}},
    {"utilities.txt",
     {{"UtilityName", "FASTLOAD"},
      {"JobStartTime", "2025-06-20 10:02:00.000000"},
      {"JobEndTime", "2025-06-20 10:03:00.000000"},
      {"Phase1StartTime", "2025-06-20 10:02:00.000000"},
      {"Phase1EndTime", "2025-06-20 10:03:00.000000"},
      {"Phase1TotalCPUTime", "4.0"}}},
    {"summary.txt",
     {{"QueryCount", "5"},
      {"QuerySeconds", "1.0"},
      {"AMPCPUTime", "0.5"},
      {"CollectTimeStamp", "2025-06-20 10:01:30.000000"}}},
    {"sawt.txt",
     {{"TheDate", "2025-06-20"},
      {"TheTime", "10:10:00"},
      {"Secs", "600"},
      {"NodeID", "1-01"},
      {"VprId", "0"},
      {"InuseMax", "3"},
      {"AWTLimit", "120"}}},
    {"spma.txt",
     {{"TheDate", "2025-06-20"},
      {"TheTime", "10:10:00"},
      {"Secs", "600"},
      {"NodeID", "1-01"},
      {"NCPUs", "16"},
      {"Vproc1", "4"},
      {"VprocType1", "AMP"}}},
    {"system.txt", {{"Nodes", "2"}, {"AMPs", "8"}, {"NCPUs", "16"}}}};

class ExportSql : public testing::Test, public Workspace {
 protected:
  [[nodiscard]] std::string script(const std::string& options) const {
    const Exit exit = shell("ampflow export-sql " + options);
    EXPECT_EQ(exit.status, 0) << exit.err;
    return exit.out;
  }

  // Writes each file with the titles that its first query asks for.
  void answer(const std::string& script, const std::string& folder) const {
    std::filesystem::create_directory(path(folder));
    write(folder + "/export.txt", script);
    std::istringstream lines(script);
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with(".EXPORT REPORT")) continue;
      const std::string file = line.substr(line.rfind(' ') + 1);
      std::string titles;
      std::string values;
      while (std::getline(lines, line) && !line.starts_with("FROM")) {
        if (!line.starts_with("  ")) continue;
        const std::string title = replaced(replaced(line.substr(line.rfind(' ') + 1), "\"", ""), ",", "");
        const CsvRow& row = kAnswers.at(file);
        values += (titles.empty() ? "" : ",") + (row.contains(title) ? row.at(title) : "?");
        titles += (titles.empty() ? "" : ",") + title;
      }
      write(fmt::format("{}/{}", folder, file), bteq_report(fmt::format("{}\n{}\n", titles, values)));
    }
  }
};

TEST_F(ExportSql, AFolderOfItsFilesNeedsNoFlags) {
  for (const std::string options : {"", "--pdcr"}) {
    const std::string folder = "exports" + options;
    answer(script(options), folder);
    const nlohmann::json summary = json("replay " + folder + " --set replay.arrival_rate=2");
    EXPECT_EQ(summary["input"]["requests"], 2);
    EXPECT_EQ(summary["input"]["cpu_s"], 20);
    EXPECT_EQ(summary["system"]["nodes"], 2);
    EXPECT_EQ(summary["system"]["amps_per_node"], 4);
    EXPECT_EQ(summary["system"]["cores_per_node"], 16);
    EXPECT_EQ(summary["system"]["awts"], 120);
    EXPECT_THAT(summary["input"]["notes"].dump(),
                AllOf(HasSubstr(R"(reads: \"export.txt\".)"), Not(HasSubstr("no column"))));
  }
}

TEST_F(ExportSql, AsksForThePeriodAndNoSqlText) {
  EXPECT_THAT(
      script("--from '2025-06-20 08:30' --to 2025-06-22"),
      AllOf(
          HasSubstr(
              "StartTime >= TIMESTAMP '2025-06-20 08:30:00' AND StartTime < TIMESTAMP '2025-06-22 00:00:00'"),
          HasSubstr("TheDate BETWEEN DATE '2025-06-20' AND DATE '2025-06-21'"), Not(HasSubstr("QueryText"))));
  EXPECT_THAT(
      script("--pdcr --plain --from 2025-06-20 --without username"),
      AllOf(HasSubstr(
                "PDCRINFO.DBQLogTbl_Hst\nWHERE LogDate BETWEEN DATE '2025-06-20' AND DATE '2025-06-20' + 1"),
            Not(HasSubstr("DBC.")), Not(HasSubstr(".EXPORT")), Not(HasSubstr("UserName"))));
}

TEST_F(ExportSql, RefusesWhatIsNotAPeriodOrAColumn) {
  EXPECT_THAT(refusal("export-sql --from \"2025-06-20'; DROP TABLE t\""), HasSubstr("cannot read this time"));
  EXPECT_THAT(refusal("export-sql --from 2025-06-20 --to 2025-06-20"), HasSubstr("empty"));
  EXPECT_THAT(refusal("export-sql --to 2025-06-20"), HasSubstr("--from"));
  EXPECT_THAT(refusal("export-sql --without StartTime"), HasSubstr("required"));
  EXPECT_THAT(refusal("export-sql --without UserNam"), HasSubstr("the nearest is UserName"));
}

}  // namespace
}  // namespace ampflow::test
