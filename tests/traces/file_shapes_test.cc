#include <gmock/gmock.h>
#include <zstd.h>

#include "core/limits.h"
#include "tests/support/bteq_report.h"
#include "tests/support/invented_log.h"
#include "tests/support/whole_trace.h"

namespace ampflow::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class FileShapes : public testing::Test, public Workspace {
 protected:
  FileShapes() { write("plain.csv", log_); }

  void expect_same_log(const std::string& bytes, const std::string& options = "") const {
    write("shaped.csv", bytes);
    const nlohmann::json shaped = json("replay shaped.csv " + options);
    EXPECT_EQ(shaped["input"]["requests"], 4);
    EXPECT_EQ(shaped["input"]["cpu_s"], 420.1);
    EXPECT_EQ(shaped["result"], json("replay plain.csv")["result"]);
  }

  std::string log_ = invented_log();
  std::string header_ = log_.substr(0, log_.find('\n') + 1);
  std::string rows_ = log_.substr(header_.size());
};

TEST_F(FileShapes, AnySeparator) {
  for (const char* separator : {";", "\t", "|", " | "}) expect_same_log(replaced(log_, ",", separator));
}

TEST_F(FileShapes, AnyLineEnd) {
  for (const char* end : {"\r\n", "\r", "\n\n", "\n,,,\n"}) expect_same_log(replaced(log_, "\n", end));
  expect_same_log(log_.substr(0, log_.size() - 1));
}

TEST_F(FileShapes, AShortLastRowWithNoLineEndIsDamageOnlyAmongWholeRows) {
  EXPECT_EQ(read_bytes("request,at_s,each_s\na,0\nb,1").facts.requests, 2);
  EXPECT_THAT(refusal_of("request,at_s,each_s\na,0,5\nb,1"), HasSubstr("cut short"));
}

TEST_F(FileShapes, ColumnNamesInAnyCaseOrSpacing) {
  expect_same_log(replaced(replaced(log_, "StartTime", "start_time"), "AMPCPUTime", "Amp Cpu TIME"));
  expect_same_log(replaced(header_, ",", ",DBQLogTbl.") + rows_);
}

TEST_F(FileShapes, TitlesRulesRemarksAndRepeatedHeadersArePassedOver) {
  expect_same_log("Query log, June\n\n *** 4 rows found.\n" + header_ + "-----,-----\n" + rows_ +
                  "\n# end\n" + header_);
  expect_same_log("```csv\n" + log_ + "```\n");
}

TEST_F(FileShapes, NullsAndDecimalCommas) {
  for (const char* null : {",?,", ",NA,", ",NaN,"}) expect_same_log(replaced(log_, ",,", null));
  expect_same_log(replaced(replaced(log_, ",", ";"), ".", ","));
}

TEST_F(FileShapes, SqlMayHoldQuotesSeparatorsAndLines) {
  const std::string sql = "SELECT secret_pin FROM cards";
  expect_same_log(replaced(log_, sql, "\"SELECT \"\"a\"\", b\r\n*** c, 'x\\'\""));
  expect_same_log(replaced(log_, sql, R"("SELECT 'x\""y', 'C:\")"));
  expect_same_log(replaced(log_, sql, R"("SELECT \"a\", b, 'C:\\")"));
  expect_same_log(replaced(replaced(log_, ",", "|"), sql, "SELECT a || b || c"));
}

TEST_F(FileShapes, ASeparatorInAnUnquotedNameIsNotTakenForSql) {
  const std::string shifted =
      "StartTime|FirstRespTime|AppID|NumOfActiveAMPs|AMPCPUTime|QueryText\n"
      "2025-06-20 10:00:00|2025-06-20 10:00:09|job|7|8|2.5|SELECT a FROM b\n";
  EXPECT_THAT(refusal_of(shifted), HasSubstr("7 fields and the header has 6"));
}

TEST_F(FileShapes, UnquotedSqlInTheLastColumnMaySpanLines) {
  expect_same_log(replaced(replaced(log_, ",", "\t"), " FROM ", "\n\tFROM\r\n"));
}

TEST_F(FileShapes, AFooterIsPassedOverAndAPieceOfARowIsNot) {
  expect_same_log(log_ + "(4 rows affected)\n");
  for (const char* piece : {"900000000000000005\n", "900000000000000005,11,ANNA LEE\n"})
    EXPECT_THAT(refusal_of(log_ + piece), HasSubstr("line 6"));
}

TEST_F(FileShapes, AReportIsCutAtItsDashes) {
  for (const char* gap : {"  ", " ", "|"}) expect_same_log(bteq_report(log_, gap));
  const std::string report = bteq_report(log_);
  expect_same_log(replaced(report, "\n", "\r\n"));
  expect_same_log(replaced(report, " FROM ", "\n  FROM\n"));
  // Padded by characters, and by bytes.
  for (const char* user : {"ÄNNÄ", "ÄÄ"}) expect_same_log(replaced(report, "ANNA", user));
}

TEST_F(FileShapes, AReportMayHoldSqlInAnyColumn) {
  const std::string log = replaced(replaced(log_, "\n", ",0\n"), "QueryText,0", "QueryText,ErrorCode");
  for (const char* gap : {"  ", "|"}) expect_same_log(replaced(bteq_report(log, gap), " FROM ", "||a\nb "));
}

TEST_F(FileShapes, AReportMayHavePagesAndATranscriptAroundIt) {
  const std::size_t half = rows_.find("900000000000000003");
  const std::string whole = bteq_report(log_);
  const std::string titles = whole.substr(0, whole.find("9000"));
  const std::size_t third = whole.find(rows_.substr(half, 18));
  expect_same_log(
      "SELECT QueryID, SessionID,\nStartTime, FirstRespTime, NumOfActiveAMPs, AMPCPUTime\nFROM "
      "DBC.QryLogV;\n\n"
      " *** Query completed. 4 rows found.\n\n25/06/21      SELECT QueryID      Page    1\n\n" +
      whole.substr(0, third) + "\f\n25/06/21      SELECT QueryID      Page    2\n\n\f" + titles +
      whole.substr(third) + "\n+---------+---------+\n.LOGOFF\n *** Exiting BTEQ...\n");
}

TEST_F(FileShapes, AReportsTitlesMayBeCutToTheirColumns) {
  expect_same_log(bteq_report(log_, "  ", 8));
  EXPECT_THAT(refusal_of("StartTime  FirstRespTime  NumOfActiveAMPs  AMPCPUTime  Quer  Other\n"
                         "---------  -------------  ---------------  ----------  ----  -----\n"),
              HasSubstr("this title is cut short"));
}

TEST_F(FileShapes, ADamagedReportIsRefused) {
  const std::string report = bteq_report(log_);
  EXPECT_THAT(refusal_of(replaced(report, "400.0", "14400.0")),
              AllOf(HasSubstr("line 5"), HasSubstr("does not line up")));
  EXPECT_THAT(refusal_of(report.substr(0, report.size() - 40)),
              AllOf(HasSubstr("line 6"), HasSubstr("cut short")));
  for (const std::size_t width : {std::size_t{75}, report.find("MaxCPUAmpNumber") + 9}) {
    write("report.txt", report);
    EXPECT_THAT(refusal_of(shell("cut -c -" + std::to_string(width) + " report.txt").out),
                HasSubstr(".SET WIDTH"));
  }
}

TEST_F(FileShapes, TablesAreFoundInAFolderOrAZipAndTheRestIsNamed) {
  const std::size_t half = rows_.find("900000000000000003");
  std::filesystem::create_directory(path("dump"));
  write("dump/history_1.csv", header_ + rows_.substr(half));
  write("dump/history_2.txt", bteq_report(log_));
  write("dump/history_3.csv", header_);
  write("dump/format.txt", "teradata.logs.zip");
  write("dump/export.sql", "StartTime, FirstRespTime, NumOfActiveAMPs, AMPCPUTime\nFROM DBC.QryLogV");
  ASSERT_EQ(
      shell("gzip dump/history_1.csv && zip -r dump.zip dump && mkdir outer && cp dump.zip outer").status, 0);
  for (const std::string input : {"dump", "dump.zip", "outer"}) {
    const nlohmann::json summary = json("replay " + input);
    EXPECT_EQ(summary["result"], json("replay plain.csv")["result"]) << input;
    EXPECT_EQ(summary["input"]["rows_skipped"], 2);
    EXPECT_THAT(summary["input"]["notes"].dump(),
                AllOf(HasSubstr("history_3.csv"), HasSubstr("format.txt"), HasSubstr("export.sql")));
  }
  EXPECT_THAT(refusal("replay dump/format.txt plain.csv"), HasSubstr("found no header"));
  EXPECT_THAT(refusal("import dump -o dump/trace.csv"), HasSubstr("would be read"));
}

TEST_F(FileShapes, AFolderHidesNoPartOfALog) {
  std::filesystem::create_directory(path("parts"));
  EXPECT_THAT(refusal("replay parts"), HasSubstr("found no rows"));
  write("parts/a.csv", log_);
  write("parts/b.csv", rows_);
  EXPECT_THAT(refusal("replay parts"), HasSubstr("b.csv, line 1: found no header"));
  write("parts/b.csv", replaced(log_, "StartTime", "Began"));
  EXPECT_THAT(refusal("replay parts"), HasSubstr("no column StartTime"));
}

TEST_F(FileShapes, ResultsThatLieBesideALogAreNotPartOfIt) {
  ASSERT_EQ(shell("mkdir in && cp plain.csv in && ampflow replay in/plain.csv --out in").status, 0);
  const nlohmann::json input = json("replay in")["input"];
  EXPECT_EQ(input["requests"], 4);
  EXPECT_THAT(input["notes"].dump(), HasSubstr("results of a replay"));
  std::filesystem::remove(path("in/plain.csv"));
  EXPECT_EQ(json("replay in")["input"]["requests"], 4);
}

TEST_F(FileShapes, MembersOfAZipCannotShareTheirBytes) {
  write("notes.txt", std::string(2000, 'x'));
  const std::string zip = shell("zip -q0X one.zip notes.txt && cat one.zip").out;
  const std::size_t listed = zip.find("PK\1\2");
  const std::size_t end = zip.find("PK\5\6");
  std::string totals = zip.substr(end);
  for (const int count : {8, 10, 12}) totals[count] *= 2;  // of entries, twice, and of their bytes
  EXPECT_THAT(refusal_of(zip.substr(0, end) + zip.substr(listed, end - listed) + totals),
              HasSubstr("archive is damaged"));
}

TEST_F(FileShapes, AZipIsReadOnlyIfWhole) {
  const std::string zip = shell("zip -q0 stored.zip plain.csv && cat stored.zip").out;
  expect_same_log(zip);
  expect_same_log(shell("zip -q - plain.csv | cat").out);  // with the sizes after the data, as Java writes it
  EXPECT_THAT(refusal_of(zip.substr(0, zip.size() - 30)), HasSubstr("truncated"));
  for (const char* value : {"400.0", "StartTime"})
    EXPECT_THAT(refusal_of(replaced(zip, value, replaced(replaced(value, "4", "5"), "S", "Z"))),
                HasSubstr("damaged"));
  EXPECT_THAT(refusal_of(shell("zip -qP secret - plain.csv").out), HasSubstr("encrypted"));
  EXPECT_THAT(refusal("replay - <stored.zip"), HasSubstr("give its path"));
  write("[Content_Types].xml", "<Types/>");
  EXPECT_THAT(refusal_of(shell("zip -q - *.xml").out), HasSubstr("workbook"));
}

TEST_F(FileShapes, AByteOrderMarkDecidesTheEncoding) {
  expect_same_log("\xEF\xBB\xBF" + log_);
  std::string wide;
  for (const char c : log_) wide += {c, '\0'};
  expect_same_log("\xFF\xFE" + wide);
  EXPECT_THAT(refusal_of(wide), HasSubstr("--encoding utf-16le"));
  expect_same_log(wide, "--encoding utf-16le");
}

TEST_F(FileShapes, AnotherEncodingHasToBeNamed) {
  write("latin.csv", replaced(log_, "Reports", "B\xFCro"));
  EXPECT_THAT(refusal("replay latin.csv"),
              AllOf(HasSubstr("latin.csv, line 2, column 4 (WDName)"), HasSubstr("--encoding windows-1252")));
  EXPECT_EQ(json("replay latin.csv --encoding windows-1252")["result"]["workloads"]["Büro"]["requests"], 2);
}

TEST_F(FileShapes, CompressedFilesReadOnlyIfWhole) {
  std::string zstd(ZSTD_compressBound(log_.size()), '\0');
  zstd.resize(ZSTD_compress(zstd.data(), zstd.size(), log_.data(), log_.size(), 3));
  for (const std::string& packed : {shell("gzip -c plain.csv").out, zstd}) {
    expect_same_log(packed);
    EXPECT_THAT(refusal_of(packed.substr(0, packed.size() - 3)), HasSubstr("truncated"));
  }
}

TEST_F(FileShapes, StandardInput) {
  EXPECT_EQ(json("replay - <plain.csv")["result"], json("replay plain.csv")["result"]);
}

TEST_F(FileShapes, AnAmbiguousDateIsRefusedAndTheAdviceWorks) {
  write("dates.csv", replaced(replaced(log_, "2025-06-20", "06/03/2025"), "2025-06-21", "06/04/2025"));
  EXPECT_THAT(refusal("replay dates.csv"), AllOf(HasSubstr("line 2, column 5 (StartTime): ambiguous date"),
                                                 HasSubstr("--date-order mdy")));
  EXPECT_EQ(json("replay dates.csv --date-order mdy")["input"]["span_s"], 180);
  EXPECT_EQ(json("replay dates.csv --date-order dmy")["input"]["span_s"], 180 + 30 * 86'400);
}

TEST_F(FileShapes, ALaterRowSettlesTheDateOrder) {
  const std::string log = replaced(replaced(log_, "2025-06-20", "12/06/2025"), "2025-06-21", "13/06/2025");
  EXPECT_EQ(WallClock(read_bytes(log).facts.origin_day, 0).date(), "2025-06-12");
}

TEST_F(FileShapes, AnAmbiguousNumberIsRefusedAndTheAdviceWorks) {
  const std::string trace = "request;at_s\na;0\nb;1,500\n";
  write("marks.csv", trace);
  EXPECT_THAT(refusal("replay marks.csv"), AllOf(HasSubstr("line 3, column 2 (at_s): ambiguous number"),
                                                 HasSubstr("--decimal-mark comma")));
  EXPECT_EQ(json("replay marks.csv --decimal-mark comma")["input"]["span_s"], 1.5);
  EXPECT_EQ(json("replay marks.csv --decimal-mark point")["input"]["span_s"], 1500);
  EXPECT_EQ(read_bytes(trace + "c;0,25\n").facts.last_arrival_ns, 1500 * kMillisecond);
}

TEST_F(FileShapes, WhatIsNotALogSaysWhatItIs) {
  EXPECT_THAT(refusal_of(""), HasSubstr("empty"));
  EXPECT_THAT(refusal_of(header_), HasSubstr("a header and no rows"));
  EXPECT_THAT(refusal_of("name,price\ntea,2\n"), HasSubstr("found no header"));
  EXPECT_THAT(refusal_of("PK\x03\x04"), HasSubstr("zip"));
  EXPECT_THAT(refusal_of(replaced(log_, "StartTime", "Began")), HasSubstr("no column StartTime"));
  EXPECT_THAT(refusal_of(replaced(log_, "UserName", "starttime")), HasSubstr("column 3 has this name too"));
  EXPECT_THAT(refusal("replay missing.csv"), HasSubstr("missing.csv: cannot read it"));
}

TEST_F(FileShapes, ADamagedRowIsNamedByTheLineOnWhichItBegins) {
  const std::string two_lines = replaced(log_, "SELECT secret_pin FROM cards", "\"SELECT\npin\"");
  EXPECT_THAT(refusal_of(replaced(two_lines, "400.0", "4oo")),
              AllOf(HasSubstr("input, line 5, column 10 (AMPCPUTime)"), HasSubstr("found: \"4oo\""),
                    HasSubstr("fix:")));
  EXPECT_THAT(refusal_of(log_.substr(0, log_.size() - 30)),
              AllOf(HasSubstr("line 5"), HasSubstr("cut short")));
  EXPECT_THAT(refusal_of(replaced(log_, "DELETE", "\"DELETE")),
              AllOf(HasSubstr("line 4"), HasSubstr("never closed")));
}

TEST_F(FileShapes, RowsAndNamesHaveLimits) {
  EXPECT_THAT(refusal_of(replaced(log_, "DELETE", std::string(limits::kRowBytes, 'x'))), HasSubstr("16 MB"));
  EXPECT_EQ(refusal_of(replaced(log_, "ANNA", std::string(limits::kNameBytes, 'x'))), "");
  EXPECT_THAT(refusal_of(replaced(log_, "ANNA", std::string(limits::kNameBytes + 1, 'x'))),
              HasSubstr("longer than 32768 bytes"));
}

TEST_F(FileShapes, AHeaderHasLimits) {
  const std::string widest = "request,at_s" + replaced(std::string(limits::kColumns - 2, ','), ",", ",x");
  EXPECT_EQ(refusal_of(widest + "\na,0\n"), "");
  EXPECT_THAT(refusal_of(widest + ",x\na,0\n"), HasSubstr("more than 4096 columns"));
  EXPECT_THAT(refusal_of("request,at_s," + std::string(300'000, 'x') + ",5\na,0\n"),
              HasSubstr("line 1: the header does not end in the first 256 KB"));
}

TEST_F(FileShapes, EndlessEmptyLinesAreRefused) {
  EXPECT_THAT(shell("(cat plain.csv; yes '') | ampflow replay -").err, HasSubstr("lines with no data"));
}

TEST_F(FileShapes, PackingThatIsNotReadIsNamed) {
  EXPECT_THAT(refusal_of("BZh91AY&SY"), HasSubstr("bzip2"));
  // A frame of zstd whose window is 2^31 bytes.
  EXPECT_THAT(refusal_of(std::string("\x28\xb5\x2f\xfd\0\xa8\1\0\0", 9)), HasSubstr("--long=31"));
}

TEST_F(FileShapes, SqlReachesNoOutputAndNoMessage) {
  const Exit all = shell(
      "ampflow replay plain.csv --out out && ampflow import plain.csv -o t.aft && "
      "ampflow import t.aft -o - --format csv && cat out/*");
  ASSERT_EQ(all.status, 0) << all.err;
  EXPECT_THAT(all.out + all.err + read("t.aft"), AllOf(HasSubstr("ANNA"), Not(HasSubstr("secret"))));

  const std::string slipped = replaced(log_, "400.0", "DELETE FROM secret_plans");
  for (const std::string& damaged :
       {slipped, replaced(log_, "FROM", ",FROM"), replaced(log_, "DEL", "\"DEL"), rows_})
    EXPECT_THAT(refusal_of(damaged), AllOf(HasSubstr("fix:"), Not(HasSubstr("secret"))));
}

}  // namespace
}  // namespace ampflow::test
