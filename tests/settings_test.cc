#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/limits.h"
#include "hashmap/row_hash.h"
#include "tests/support/workspace.h"
#include "traces/settings/system_file.h"

namespace ampflow::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class SystemFile : public testing::Test, public Workspace {
 protected:
  SystemFile() { write("t.csv", "request,at_s,workload,table,total_s\na,0,Web,orders,120\n"); }

  [[nodiscard]] Settings settings_of(const std::string& toml) const {
    write("s.toml", toml);
    traces::SettingChanges changes;
    changes.add_file(path("s.toml"));
    Settings settings;
    changes.apply_to(settings);
    return settings;
  }
  [[nodiscard]] std::string refusal_of(const std::string& toml) const {
    write("s.toml", toml);
    return refusal("replay t.csv --system s.toml");
  }
  [[nodiscard]] int amps_replayed(const std::string& options) const {
    return json("replay t.csv " + options)["result"]["amp_tasks"];
  }
  // 65,536 buckets, dealt in turn to three AMPs.
  static std::string map_rows(const std::string& layout) {
    std::string rows;
    for (int bucket = 0; bucket < 65'536; ++bucket)
      rows += fmt::format(fmt::runtime(layout), bucket, bucket % 3);
    return rows;
  }
};

TEST_F(SystemFile, AnUnknownKeyNamesItsPlaceAndTheNearest) {
  EXPECT_THAT(refusal_of("[awt]\n\n  totl = 90\n"),
              AllOf(HasSubstr("s.toml, line 3, column 3"), HasSubstr("nearest is awt.total")));
  EXPECT_THAT(refusal_of("nodes = 2\n"), HasSubstr("nearest is system.nodes"));
  EXPECT_THAT(refusal("replay t.csv --set workload.web.priorty=low"), HasSubstr("workload.NAME.priority"));
}

TEST_F(SystemFile, AValueOutOfRangeGivesTheRange) {
  for (const std::string value : {"501", "24", "80.5", "nan", "\"many\"", "[80]", "true", "\"\""})
    EXPECT_THAT(refusal_of("awt.total = " + value), HasSubstr("a whole number from 25 to 500")) << value;
  EXPECT_EQ(settings_of("awt.total = 500").awt.total, 500);
  EXPECT_THAT(refusal_of("system.cpu_speed = \"1,400\""), HasSubstr("a number from 0.01 to 100"));
  EXPECT_THAT(refusal_of("table.orders.amp_rows = [0, 0]"), HasSubstr("not all 0"));
  EXPECT_THAT(refusal("replay t.csv --set awt.total"), HasSubstr("not KEY=VALUE"));
}

TEST_F(SystemFile, APercentSignIsRefusedAsItReadsSeveralWays) {
  for (const std::string key : {"growth.requests", "workload.web.share"})
    EXPECT_THAT(refusal("replay t.csv --set " + key + "=20%"), HasSubstr("no % sign")) << key;
}

TEST_F(SystemFile, AKeyIsTextOfAFewParts) {
  for (const char* part : {"a.", "1.", R"("a\"," . )", "'.'\t."}) {
    const std::string key = replaced(std::string(10'000, '*'), "*", part) + "a";
    for (const std::string& toml : {key + " = 1", "[" + key + "]", "x = { " + key + " = 1 }"})
      EXPECT_THAT(refusal_of("\n" + toml), HasSubstr("line 2: a key cannot have more than 16 parts")) << part;
  }
  EXPECT_EQ(settings_of("# ........................\nawt.total = 90").awt.total, 90);
  EXPECT_THAT(refusal_of(R"(rule."a\u0000b".user = 'x')"), HasSubstr("must be UTF-8 text"));
  EXPECT_THAT(refusal("replay t.csv --set rule.\xff.user=x"), HasSubstr("must be UTF-8 text"));
}

TEST_F(SystemFile, AListKeepsEveryDigitAndHasALimit) {
  EXPECT_THAT(settings_of("table.t.amp_rows = [0.1, 1e-7, 9007199254740991, '3']").tables.at("t").amp_rows,
              ElementsAre(0.1, 1e-7, 9'007'199'254'740'991.0, 3));
  EXPECT_THAT(refusal_of("table.t.amp_rows = [" + replaced(std::string(65'536, ','), ",", "1,") + "]"),
              HasSubstr("more than 65535 values"));
  EXPECT_THAT(refusal_of(std::string(limits::kSystemFileValues + 1, ',')),
              HasSubstr("more than 10000000 values"));
}

TEST_F(SystemFile, TheEarliestFaultIsReported) {
  EXPECT_THAT(refusal_of("[system]\nnodes = 0\n[awt]\ntotal = 0\n"), HasSubstr("line 2, column 1"));
}

TEST_F(SystemFile, BrokenTomlShowsItsLine) {
  EXPECT_THAT(refusal_of("[awt]\ntotal: 90\n"),
              AllOf(HasSubstr("line 2, column 6"), HasSubstr("\"total: 90\"")));
  EXPECT_THAT(refusal_of("awt.total = 90\nAWT.Total = 100\n"),
              AllOf(HasSubstr("line 2"), HasSubstr("twice")));
}

TEST_F(SystemFile, IsReadAsEditorsSaveIt) {
  for (const std::string toml : {"\xEF\xBB\xBF[awt]\r\ntotal = 90\r\n", "[awt]\rtotal = 90\r",
                                 "[awt]\ntotal\u00a0= 90", "[AWT]\nTotal = \" 90 \"", "awt.total = 90.0"}) {
    EXPECT_EQ(settings_of(toml).awt.total, 90) << toml;
  }
}

TEST_F(SystemFile, ANameMayHaveDots) {
  EXPECT_FALSE(settings_of("[table.Sales.Orders]\nfallback = false").tables.at("sales.orders").fallback);
  EXPECT_FALSE(settings_of("[table.\"Sales.Orders\"]\nfallback = false").tables.at("sales.orders").fallback);
}

TEST_F(SystemFile, ANamedEntryMayFollowOneWithNoName) {
  const Settings settings = settings_of(
      "[[fault]]\namp = 1\n[fault.night]\namp = 2\n"
      "[[rule]]\nworkload = 'a'\n[rule.b]\nuser = 'x'\n"
      "[[window]]\nsystem.throttle = 1\n[window.night]\nfrom = '22:00'\nsystem.throttle = 2\n");
  using testing::Field;
  EXPECT_THAT(settings.faults, ElementsAre(Field(&FaultSettings::amp, 1), Field(&FaultSettings::amp, 2)));
  EXPECT_THAT(settings.rules,
              ElementsAre(Field(&RuleSettings::workload, "a"), Field(&RuleSettings::workload, "b")));
  ASSERT_EQ(settings.windows.size(), 2);
  EXPECT_EQ(settings.windows[1].changes.size(), 1);
}

TEST_F(SystemFile, OneThatIsPrintedFromAProfileReadsBack) {
  write("p.toml", "trace.base = 'rows'\n[[fault]]\namp = 1\n");
  const std::string print = "generate p.toml --print system --set fault.night.amp=2 --set ";
  EXPECT_THAT(refusal(print + "fault.until_s=5"), HasSubstr("fault.1.until_s"));
  const Settings settings = settings_of(shell("ampflow " + print + "fault.1.until_s=5").out);
  ASSERT_EQ(settings.faults.size(), 2);
  EXPECT_EQ(settings.faults[0].until.value().ns, 5 * kSecond);
  EXPECT_EQ(settings.faults[1].amp, 2);
}

TEST_F(SystemFile, EachLayerOverridesThoseBelowWhateverTheirOrder) {
  write("s.toml", "[system]\nnodes = 2\namps_per_node = 3\n");
  write("c.toml", "system.nodes = 7\n");
  EXPECT_EQ(amps_replayed("--system s.toml"), 6);
  EXPECT_EQ(amps_replayed("--logged system.nodes=5 --system s.toml"), 15);
  EXPECT_EQ(amps_replayed("--change c.toml --logged system.nodes=5 --system s.toml"), 21);
  EXPECT_EQ(amps_replayed("--set system.nodes=1 --set system.nodes=9 --change c.toml --system s.toml"), 27);
}

TEST_F(SystemFile, AWhatIfMustNameWhatTheInputHas) {
  EXPECT_THAT(refusal("replay t.csv --set workload.wbe.priority=low"),
              AllOf(HasSubstr("no such workload"), HasSubstr("\"Web\"")));
  EXPECT_THAT(refusal("replay t.csv --set table.order.fallback=false"), HasSubstr("\"orders\""));
  EXPECT_EQ(amps_replayed("--logged workload.wbe.priority=low --set workload.WEB.priority=low"), 96);
}

TEST_F(SystemFile, APatternOnTheCommandLineMayHoldAnEqualsSign) {
  write("t.csv", "request,at_s,query_band\na,0,job=etl;v=1.2;\nb,0,job=web;\n");
  EXPECT_EQ(json("replay t.csv --set 'rule.batch.query_band=*job=etl;v=1.2*'")["result"]["workloads"]["batch"]
                                                                              ["requests"],
            1);
}

TEST_F(SystemFile, AWindowOnTheCommandLineNeedsNoName) {
  write("t.csv", "request,at_s,each_s\na,0,100\nb,0,70\n");
  for (const char* window : {"window", "window.night", "window.table"}) {
    const auto result =
        json(fmt::format("replay t.csv --set {0}.until=00:01 --set {0}.system.throttle=1", window))["result"];
    EXPECT_NEAR(result["makespan_s"], 60 + 70, 0.01) << window;
  }
}

TEST_F(SystemFile, ASettingThatCanHaveNoEffectIsPointedOut) {
  const auto notes = [&](const std::string& toml) {
    write("s.toml", toml);
    return shell("ampflow replay t.csv --system s.toml").out;
  };
  for (const std::string key : {"workload.wbe.throttle", "table.order.throttle", "stream.job.pack",
                                "growth.wbe.data", "workload.web.tier", "group.g.weight",
                                "partition.p.weight", "table.orders.size_gb", "system.throttle_exempt"})
    EXPECT_THAT(notes(key + " = 2"), HasSubstr('"' + key + "\" changed nothing"));
  EXPECT_THAT(notes("[workload.web]\nshare = 10\npriority = 'high'"), HasSubstr("in no SLG tier"));
  for (const std::string toml :
       {"[workload.WEB]\ntier = 2\nthrottle_all_amp_only = true\n[window.night.workload.web]\nshare = "
        "5\nthrottle = 1",
        "workload.web.group = 'g'\ngroup.g.partition = 'p'\npartition.p.weight = 1\ngrowth.data = 2"})
    EXPECT_THAT(notes(toml),
                testing::AllOf(HasSubstr("Replayed"), testing::Not(HasSubstr("changed nothing"))));
}

TEST_F(SystemFile, AMapFileIsFoundBesideItAndSetsTheBucketBits) {
  write("plain.csv", "bucket,amp\n" + map_rows("{},{}\n"));
  write("export.csv", "Bucket map, by AMP\r\n\r\nHASHAMP(b);b\r\n---;---\r\n" + map_rows("{1};{0}\r\n"));
  write("wide.csv", "HashBucket\tHASHBAKAMP(bucket)\tHASHAMP(bucket)\n" + map_rows("{}\t9\t{}\n"));
  for (const std::string file : {"plain.csv", "export.csv", "wide.csv"}) {
    const Settings settings = settings_of("hashmap.map_file = '" + file + "'");
    EXPECT_EQ(settings.hashmap.bucket_bits, 16);
    ASSERT_EQ(settings.hashmap.site_map.size(), 65'536U);
    EXPECT_THAT(std::span(settings.hashmap.site_map).last(4), ElementsAre(0, 1, 2, 0)) << file;
  }
  EXPECT_THAT(refusal_of("[hashmap]\nmap_file = 'plain.csv'\nbucket_bits = 20"),
              AllOf(HasSubstr("line 3"), HasSubstr("make it 16")));
}

TEST_F(SystemFile, AMapFileHasEveryBucketOnce) {
  const std::string whole = "bucket,amp\n" + map_rows("{},{}\n");
  const auto refusal_of_map = [&](const std::string& text) {
    write("map.csv", text);
    return refusal_of("hashmap.map_file = 'map.csv'");
  };
  EXPECT_THAT(refusal_of_map(replaced(whole, "\n7,1\n", "\n")), HasSubstr("the first is 7"));
  EXPECT_THAT(refusal_of_map(whole + "7,1\n"), HasSubstr("map.csv, line 65538, column 1"));
  EXPECT_THAT(refusal_of_map(replaced(whole, "\n7,1\n", "\n7,?\n")), HasSubstr("line 9, column 2"));
  EXPECT_THAT(refusal_of_map(map_rows("{},{}\n")), HasSubstr("name its columns bucket and amp"));
  EXPECT_THAT(refusal_of("hashmap.map_file = 'lost.csv'"),
              AllOf(HasSubstr("s.toml, line 1"), HasSubstr("lost.csv")));
}

TEST_F(SystemFile, AKeyFileHoldsIntegersAndTextAndIsReadOnce) {
  write("keys.csv", "# from Monday\r\ncustomer\r\n7\r\n\"1,234\"\r\nSmith, J\r\n?\r\n7");
  traces::SettingChanges changes;
  changes.add(traces::parse_assignment("--set", "stream.Job.key_file=" + path("keys.csv").string()));
  std::filesystem::remove(path("keys.csv"));
  Settings settings;
  changes.apply_to(settings);
  EXPECT_THAT(settings.streams.at("job").file_keys,
              ElementsAre(7, 1234, hashmap::key_word("smith, j"), 0, 7));
}

TEST_F(SystemFile, AKeyFileHasAHeaderAndOneColumn) {
  for (const std::string text : {"1\n2\n", "id,name\n1,a\n"}) {
    write("keys.csv", text);
    EXPECT_THAT(refusal_of("stream.job.key_file = 'keys.csv'"),
                HasSubstr("keys.csv, line 1: this is not the header"));
  }
}

}  // namespace
}  // namespace ampflow::test
