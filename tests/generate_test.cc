#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/workspace.h"
#include "traces/generator/built_in_profiles.h"

namespace ampflow::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Generate : public testing::Test, public Workspace {
 protected:
  std::string output_of(const std::string& command) const {  // NOLINT(modernize-use-nodiscard): may be empty
    const Exit exit = shell(command);
    EXPECT_EQ(exit.status, 0) << exit.err;
    return exit.out;
  }
};

TEST_F(Generate, EachBuiltInProfilePrintsAsAFileThatGivesTheSameTrace) {
  const auto trace_of = [&](std::string_view profile, int seed) {
    return output_of(
        fmt::format("ampflow generate {} --seed {} --set trace.requests=40 -o -", profile, seed));
  };
  for (const std::string_view name : traces::kBuiltInProfileNames) {
    write("copy.toml", output_of(fmt::format("ampflow generate {} --print profile", name)));
    EXPECT_TRUE(trace_of("copy.toml", 1) == trace_of(name, 1)) << name;
    EXPECT_FALSE(trace_of(name, 2) == trace_of(name, 1)) << name;
  }
}

TEST_F(Generate, RowsComeInTheExactNumberAndRateThroughAPipe) {
  write("s.toml", output_of("ampflow generate rows --print system"));
  const auto summary = nlohmann::json::parse(output_of(
      "ampflow generate rows --set trace.requests=100001 -o - | ampflow replay - --system s.toml --json"));
  EXPECT_EQ(summary["result"]["requests"]["completed"], 100'001);
  EXPECT_EQ(summary["result"]["amp_tasks"], 200'002);  // with the fallback copies
  EXPECT_NEAR(summary["input"]["span_s"], 0.2, 0.003);
}

TEST_F(Generate, TheSystemIsPrintedWithItsOverrides) {
  write("p.toml", "trace.base = 'rows'\n[table.\"db.Sales\"]\namp_rows = [1, 2]\n");
  EXPECT_EQ(
      output_of("ampflow generate p.toml --print system --set system.nodes=1 --set system.amps_per_node=2"),
      "[system]\nnodes = 1\namps_per_node = 2\ncores_per_node = 12\n\n[table.\"db.sales\"]\namp_rows = [ 1, "
      "2 ]\n");
}

TEST_F(Generate, BadInputLeavesNothingBehind) {
  write("p.toml", "trace.base = 'rows'\nclass.rows.per_hour = 0.002\n");
  EXPECT_THAT(refusal("generate p.toml -o t.aft"), HasSubstr("100 years"));
  EXPECT_THAT(refusal("generate mixd -o t.aft"), AllOf(HasSubstr("no such profile"), HasSubstr("mixed")));
  EXPECT_THAT(refusal("generate mixed --set class.report.cpu=0.1 -o t.aft"), HasSubstr("\"reports\""));
  EXPECT_THAT(refusal("generate mixed"), HasSubstr("-o F.aft"));
  write("p.toml", "trace.base = 'rows'\n");
  EXPECT_THAT(refusal("generate p.toml -o p.toml"), HasSubstr("would replace"));
  EXPECT_EQ(output_of("ls -A | grep -v -x -e .out -e .err"), "p.toml\n");
}

TEST_F(Generate, TheDemoIsAReplayOfTheMixedProfile) {
  output_of(
      "ampflow generate mixed --print system >s.toml && ampflow generate mixed --seed 5 --set trace.hours=2 "
      "-o t.aft");
  const auto replayed = json("replay t.aft --system s.toml --set system.nodes=30 --out replayed");
  const auto demo = json("demo --seed 5 --set trace.hours=2 --set system.nodes=30 --out demo");
  EXPECT_EQ(demo["input"], replayed["input"]);
  EXPECT_EQ(demo["result"], replayed["result"]);
  EXPECT_TRUE(read("demo/requests.csv") == read("replayed/requests.csv"));
}

TEST_F(Generate, TheDemoHasOneCongestedPeriod) {
  const nlohmann::json saturation =
      nlohmann::json::parse(output_of("ampflow demo --json"))["result"]["saturation"];
  EXPECT_EQ(saturation["amps"], 1008);
  EXPECT_EQ(saturation["episode_count"], 1);
}

}  // namespace
}  // namespace ampflow::test
