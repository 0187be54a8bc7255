#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>

#include "replay/analysis/heavy_values.h"
#include "tests/support/dice.h"
#include "tests/support/workspace.h"

namespace ampflow::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Skew : public testing::Test, public Workspace {
 protected:
  // The published hashes of the keys 1 to 6 start with 79B6, F371, 6D27, E6E2, 609D and DA53. This map has
  // four equal ranges, so 1, 3 and 5 are on AMP 1, the others on AMP 3, and NULL on AMP 0.
  Skew() {
    std::string map = "bucket,amp\n";
    for (int bucket = 0; bucket < 65'536; ++bucket) map += fmt::format("{},{}\n", bucket, bucket / 16'384);
    write("map.csv", map);
    write("site.toml", "system.nodes = 1\nsystem.amps_per_node = 4\nhashmap.map_file = 'map.csv'\n");
    write("rows.csv", "id,region\n1,North\n2,north\n3,North\n5,South\n5,South\n5,East\n6,\n?,West\n");
  }

  void write_ids(int count) const {
    std::string rows = "id,lumpy\n";
    for (int id = 1; id <= count; ++id) rows += fmt::format("{},{}\n", id, id % 10 == 1 ? 0 : id);
    write("ids.csv", rows);
  }
};

TEST_F(Skew, CountsRowsOnTheSitesMap) {
  const auto result = json("skew rows.csv --key id --system site.toml");
  EXPECT_EQ(result["rows"], 8);
  EXPECT_EQ(result["amp_rows"], (std::vector{1, 5, 0, 2}));
  EXPECT_DOUBLE_EQ(result["skew"], 60);  // 2 on average, 5 at most
  EXPECT_EQ(result["heaviest"],
            nlohmann::json::parse(R"([{"value": "5", "rows": 3, "rows_max": 3, "amp": 1}])"));
}

TEST_F(Skew, ComparesKeysOfOneOrSeveralColumns) {
  const auto result = json("skew rows.csv --key REGION --key id,region --key 'region, id'");
  EXPECT_EQ(result["heaviest"][0]["value"], "North");
  EXPECT_EQ(result["heaviest"][0]["rows"], 3);
  const auto& others = result["other_keys"];
  EXPECT_EQ(others[0]["heaviest"][0]["value"], "5, South");
  EXPECT_EQ(others[0]["amp_rows"], others[1]["amp_rows"]);
  EXPECT_NE(others[0]["amp_rows"], result["amp_rows"]);
}

TEST_F(Skew, AKeyLandsWhereAReplayPutsIt) {
  write("one.csv", "name\nSmith\nSMITH\n");
  write("t.csv", "request,at_s,kind,key,each_s\na,0,single,smith,1\n");
  ASSERT_EQ(shell("ampflow replay t.csv --out out").status, 0);
  EXPECT_EQ(json("skew one.csv --key name")["heaviest"][0]["amp"].dump(),
            read_csv("out/requests.csv").at(0).at("MaxReqAWTTimeAmpNum"));
}

TEST_F(Skew, SaysHowManyRowsAnExpansionMoves) {
  write_ids(20'000);
  const auto result = json("skew ids.csv --key id --system site.toml --set system.nodes=2");
  const std::vector<int> rows = result["amp_rows"];
  ASSERT_EQ(rows.size(), 8U);
  EXPECT_EQ(result["expansion"]["rows_moved"], rows[4] + rows[5] + rows[6] + rows[7]);
  EXPECT_NEAR(result["expansion"]["rows_moved"], 10'000, 200);
  EXPECT_FALSE(json("skew ids.csv --key id --set awt.total=90").contains("expansion"));
}

TEST_F(Skew, ItsTableSectionShapesAReplay) {
  write("t.csv", "request,at_s,total_s,table\na,0,16,db.Sales\n");
  ASSERT_EQ(shell("ampflow skew rows.csv --key id --system site.toml --table db.Sales >sales.toml").status,
            0);
  // Five of the eight rows are on one AMP.
  EXPECT_NEAR(json("replay t.csv --system site.toml --change sales.toml")["result"]["makespan_s"], 10, 0.01);
  EXPECT_THAT(shell("ampflow skew rows.csv --key id --logged table.small.amps=1 --table Small").out,
              HasSubstr("amp_rows = [8]"));
}

TEST_F(Skew, SaysWhenCountsOfValuesAreApproximate) {
  write_ids(150'000);
  const auto result = json("skew ids.csv --key lumpy --key id");
  EXPECT_EQ(result["values_exact"], false);
  ASSERT_EQ(result["heaviest"].size(), 1U);
  EXPECT_EQ(result["heaviest"][0]["rows"], 15'000);
  EXPECT_THAT(shell("ampflow skew ids.csv --key lumpy --key id").out,
              AllOf(HasSubstr("too many values to count exactly"), HasSubstr("No value of id stands out")));
}

TEST_F(Skew, ReadsRowsAsASpreadsheetSavesThem) {
  write("saved.csv",
        "\xEF\xBB\xBFRows by id\r\n\r\n" + replaced(replaced(read("rows.csv"), ",", ";"), "\n", "\r\n"));
  EXPECT_EQ(json("skew saved.csv --key id"), json("skew rows.csv --key id"));
}

TEST_F(Skew, AValueThatEndsLikeTheHeaderIsARow) {
  write("states.csv", "id\npaid\nvoid\n");
  EXPECT_EQ(json("skew states.csv --key id")["rows"], 2);
}

TEST_F(Skew, AValueCannotSteerTheTerminal) {
  write("odd.csv", "name\n\x1b[2J\n\x1b[2J\n");
  EXPECT_THAT(shell("ampflow skew odd.csv --key name").out,
              AllOf(HasSubstr("\\x1b[2J"), Not(HasSubstr("\x1b"))));
}

TEST_F(Skew, BadInputNamesItsPlaceAndRemedy) {
  EXPECT_THAT(refusal("skew rows.csv --key regoin"),
              AllOf(HasSubstr("rows.csv, line 1"), HasSubstr("nearest is \"region\"")));
  EXPECT_THAT(refusal("skew rows.csv --key id,"), HasSubstr("name is missing"));
  write("cut.csv", "id,region\n1,North\n2\n");
  EXPECT_THAT(refusal("skew cut.csv --key id"), HasSubstr("cut.csv, line 3, column 2"));
}

TEST(HeavyValues, BoundTheTrueCountsInSmallMemory) {
  constexpr int kRows = 5'000;
  for (int seed = 0; seed < 50; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const int capacity = dice.between(10, 200);
    analysis::HeavyValues values(capacity);
    std::map<std::string, std::uint64_t> truth;
    for (int row = 0; row < kRows; ++row) {
      const std::string text =
          std::to_string(row / 2'000 + 1'000 / dice.between(1, 1'000) * dice.between(1, 3));
      values.add(text, 0);
      ++truth[text];
    }
    EXPECT_LE(values.untracked_rows_max(), static_cast<std::uint64_t>(kRows / capacity));
    for (const analysis::HeavyValue& value : values.heaviest(capacity)) {
      EXPECT_THAT(truth.at(value.text),
                  AllOf(testing::Ge(value.rows), testing::Le(value.rows + value.uncounted_rows_max)));
      truth.erase(value.text);
    }
    for (const auto& [text, rows] : truth)
      EXPECT_LE(rows, std::max<std::uint64_t>(2 * values.untracked_rows_max(), 1));
  }
}

}  // namespace
}  // namespace ampflow::test
