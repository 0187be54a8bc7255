#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/input_error.h"
#include "tests/support/dice.h"
#include "tests/support/random_case.h"
#include "tests/support/whole_trace.h"
#include "traces/aft/writer.h"

namespace ampflow::test {
namespace {

namespace aft = traces::aft;
using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

// The signature, and then each frame.
using Pieces = std::vector<std::string>;

Pieces written(const TraceNames& names, const std::vector<TestRequest>& requests,
               const std::function<std::string(std::size_t)>& labels_of = {}) {
  Pieces pieces;
  aft::Writer writer([&](std::string_view bytes) { pieces.emplace_back(bytes); }, names);
  for (std::size_t index = 0; index < requests.size(); ++index) {
    RequestBatch batch{{requests[index].request}, requests[index].steps, labels_of ? labels_of(index) : ""};
    batch.requests[0].step_count = static_cast<std::uint32_t>(batch.steps.size());
    batch.requests[0].label_bytes = static_cast<std::uint32_t>(batch.labels.size());
    writer.add(batch);
  }
  writer.finish();
  return pieces;
}

std::string joined(const Pieces& pieces) { return fmt::to_string(fmt::join(pieces, "")); }

auto fields(const Step& s) {
  return std::tie(s.each_ns, s.total_ns, s.hot_ns, s.rows, s.cpu_ppm, s.place, s.amps, s.table, s.kind,
                  s.lock, s.target_tables, s.by_key, s.joins_previous);
}
auto fields(const Request& r) { return std::tie(r.at_ns, r.think_ns, r.parse_ns, r.delay_ns, r.workload); }

void expect_same_requests(const std::vector<TestRequest>& read, const std::vector<TestRequest>& given) {
  ASSERT_EQ(read.size(), given.size());
  std::map<std::uint32_t, std::uint32_t> sessions = {{kNoSession, kNoSession}};  // numbered as they arrive
  for (std::size_t index = 0; index < given.size(); ++index) {
    ASSERT_EQ(fields(read[index].request), fields(given[index].request)) << index;
    ASSERT_EQ(read[index].request.session,
              sessions.emplace(given[index].request.session, sessions.size() - 1).first->second);
    ASSERT_TRUE(std::ranges::equal(read[index].steps, given[index].steps, [](const Step& a, const Step& b) {
      return fields(a) == fields(b);
    })) << index;
  }
}

// One-row writes, timed to the microsecond, with keys that do not compress.
std::vector<TestRequest> row_writes(int count) {
  Dice dice(1);
  std::vector<TestRequest> requests;
  for (Nanos at_ns = 0; count > 0; --count) {
    requests.push_back({{.at_ns = at_ns += dice.between(0, 10) * kMicrosecond},
                        {{.each_ns = dice.between(1, 8000) * kMicrosecond,
                          .cpu_ppm = 100'000,
                          .place = static_cast<std::uint32_t>(dice.bits()),
                          .kind = StepKind::kDml,
                          .by_key = true}}});
  }
  return requests;
}

std::string counting_id(std::size_t index) { return std::to_string(index + 1) + '\0'; }

TEST(Aft, RandomTracesComeBackAsTheyWent) {
  for (std::uint64_t seed = 1; seed <= 150; ++seed) {
    SCOPED_TRACE(seed);
    const Case given = random_case(seed);
    const WholeTrace read = read_bytes(joined(written(given.names, given.requests)));
    expect_same_requests(read.requests, given.requests);
    EXPECT_EQ(read.names.workloads, given.names.workloads);
    EXPECT_EQ(read.names.tables, given.names.tables);
    EXPECT_EQ(read.facts.last_arrival_ns, given.requests.back().request.at_ns);
  }
}

TEST(Aft, TheLargestValuesFit) {
  const Step largest{
      .each_ns = limits::kDurationNs, .rows = limits::kRows, .place = 0xFFFF'FFFF, .amps = limits::kAmps};
  std::vector<TestRequest> requests = {
      {{}, {Step{}}},
      {{.at_ns = 1}, {Step{.each_ns = 1}}},
      {{.at_ns = limits::kArrivalNs}, std::vector(limits::kStepsPerRequest, largest)}};
  expect_same_requests(read_bytes(joined(written({{"w"}}, requests))).requests, requests);
  ++requests.back().steps.back().each_ns;
  EXPECT_THROW(written({{"w"}}, requests), InputError);
}

TEST(Aft, RowWritesTakeUnderSevenBytesEach) {
  const std::vector<TestRequest> requests = row_writes(50'000);
  const std::string bytes = joined(written({{"w"}}, requests, counting_id));
  EXPECT_LT(bytes.size(), 7 * requests.size());
  const WholeTrace read = read_bytes(bytes);
  expect_same_requests(read.requests, requests);
  for (std::size_t index = 0; index < requests.size(); ++index)
    ASSERT_EQ(read.labels[index][kQueryIdLabel], std::to_string(index + 1));
}

TEST(Aft, LabelsKeepTheirSpellingAndAreReadOnlyIfWanted) {
  using namespace std::string_literals;
  const std::vector<std::string> labels = {""s, "007\0\0Zoë\0"s, ""s, "7\0\0\0\0a=1;\0"s, ""s};
  const Workspace workspace;
  workspace.write("t.aft",
                  joined(written({{"w"}}, row_writes(5), [&](std::size_t index) { return labels[index]; })));
  const auto none = ElementsAre("", "", "", "", "", "", "");
  EXPECT_THAT(read_whole(workspace.path("t.aft")).labels,
              ElementsAre(none, ElementsAre("007", "", "Zoë", "", "", "", ""), none,
                          ElementsAre("7", "", "", "", "a=1;", "", ""), none));
  EXPECT_THAT(read_whole(workspace.path("t.aft"), false).labels, testing::Each(none));
}

TEST(Aft, AFileCanBeReadAgain) {
  const Workspace workspace;
  workspace.write("t.aft", joined(written({{"w"}}, row_writes(3))));
  const std::vector<std::string> paths = {workspace.path("t.aft")};
  const auto trace = traces::read_trace(paths, {});
  for (int pass = 0; pass < 2; ++pass) {
    RequestBatch batch;
    trace->requests(false)->read(batch);
    EXPECT_EQ(batch.requests.size(), 3);
  }
}

TEST(Aft, DamageAtAnyByteIsRefused) {
  const std::string whole = joined(written({{"w"}}, row_writes(20), counting_id));
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << (at % 8)));
    for (const std::string& damaged : {flipped, whole.substr(0, at), std::string(whole).erase(at, 1)})
      ASSERT_THAT(refusal_of(damaged), HasSubstr("input")) << at;
  }
  EXPECT_THAT(refusal_of(whole + '\0'), HasSubstr("more after its end"));
  EXPECT_THAT(refusal_of(whole + whole), HasSubstr("more after its end"));
}

TEST(Aft, BlocksCannotBeLostRepeatedOrMoved) {
  const Pieces whole = written({{"w"}}, row_writes(20'000));
  ASSERT_EQ(whole.size(), 6) << "a signature, a header, three blocks and an end";
  for (const std::string_view order : {"01234", "0123", "01245", "0123455", "0122345", "013245", "02345"}) {
    std::string bytes;
    for (const char piece : order) bytes += whole[piece - '0'];
    EXPECT_THAT(refusal_of(bytes), HasSubstr("damaged")) << order;
  }
}

TEST(Aft, ALaterVersionIsNamed) {
  std::string bytes = joined(written({{"w"}}, row_writes(1)));
  bytes[aft::kSignature.size()] = 2;
  EXPECT_THAT(refusal_of(bytes), HasSubstr("version 2"));
}

// Two requests of one step each, as another program might write them: with sound checksums, and any values.
std::string handmade(std::map<std::string, std::vector<std::uint64_t>> block) {
  std::string bytes;
  aft::FrameWriter frames([&](std::string_view more) { bytes += more; });
  aft::ColumnWriter columns;
  columns.add_texts("workloads", std::vector<std::string>{"w"});
  columns.write(aft::FrameKind::kHeader, frames);
  block.insert({{"requests", {2}}, {"steps", {2}}, {"step_count", {1, 1}}});
  for (auto& [name, words] : block) columns.add_words(name, words, {0, ~0ULL});
  columns.write(aft::FrameKind::kBlock, frames);
  aft::visit_totals(columns.members_of_one(aft::Totals{2, 2}));
  columns.write(aft::FrameKind::kEnd, frames);
  return bytes;
}

TEST(Aft, UnknownColumnsAreSkippedAndAbsentOnesTakeTheirDefaults) {
  expect_same_requests(read_bytes(handmade({{"of_a_later_release", {5, 6, 7}}})).requests,
                       {{{}, {Step{}}}, {{}, {Step{}}}});
}

TEST(Aft, ValuesThatTheEngineCouldNotTrustAreRefused) {
  const auto kind = [](StepKind one) { return std::vector<std::uint64_t>{0, aft::to_word(one)}; };
  const std::uint64_t last_ns = limits::kArrivalNs;
  const std::vector<std::pair<std::string, std::map<std::string, std::vector<std::uint64_t>>>> faults = {
      {"workload", {{"workload", {0, 1}}}},
      {"table", {{"table", {1, 1}}}},
      {"kind", {{"kind", {0, 200}}}},
      {"cpu_ppm", {{"cpu_ppm", {0, 1'000'001}}}},
      {"each_ns", {{"each_ns", {1, ~0ULL}}}},
      {"each_ns", {{"each_ns", {1, 2, 3}}}},
      {"gap_ns", {{"gap_ns", {last_ns, 1}}}},
      {"session", {{"session", {1, 3}}}},
      {"step_count", {{"step_count", {1, 2}}}},
      {"step_count", {{"step_count", {1, 0}}}},
      {"target_tables", {{"target_tables", {0, 1}}}},
      {"requests", {{"requests", {1ULL << 40}}}},
      {"amps", {{"kind", kind(StepKind::kGroup)}}},
      {"table", {{"kind", kind(StepKind::kLock)}}},
      {"place", {{"kind", kind(StepKind::kStream)}, {"rows", {0, 9}}}}};
  for (const auto& [column, block] : faults)
    EXPECT_THAT(refusal_of(handmade(block)), HasSubstr("the column " + column + " is not valid"));
  EXPECT_THAT(refusal_of(handmade({{"gap_ns", {0, 5}}})), HasSubstr("do not add up"));
}

// The stored files are never written again: they stand for those that users keep.
TEST(Aft, AStoredTraceOfVersion1OpensWhole) {
  const std::string data = AMPFLOW_SOURCE_DIR "/tests/data/";
  const WholeTrace stored = read_whole(data + "version1_trace.aft");
  const WholeTrace source = read_whole(data + "version1_trace.csv");
  ASSERT_EQ(stored.requests.size(), 7);
  expect_same_requests(stored.requests, source.requests);
  EXPECT_EQ(stored.labels, source.labels);
  EXPECT_THAT(stored.names.workloads, ElementsAre("reports", "web", "loads"));
  EXPECT_THAT(stored.names.tables, ElementsAre("", "orders", "stock"));
  EXPECT_THAT(stored.names.streams, ElementsAre(FieldsAre("feed", 4, 50, true, 300, 1.5, 60'000)));
  EXPECT_DOUBLE_EQ(stored.facts.cpu_s, source.facts.cpu_s);
}

TEST(Aft, AStoredLogOfVersion1OpensWhole) {
  const Workspace workspace;
  const nlohmann::json summary = workspace.json("replay '" AMPFLOW_SOURCE_DIR
                                                "/tests/data/version1_log.aft' --set awt.total=90 --out out");
  EXPECT_EQ(summary["input"]["cpu_s"], 420.1);
  EXPECT_EQ(summary["system"]["amps_per_node"], 4);
  EXPECT_EQ(summary["system"]["cores_per_node"], 16);
  EXPECT_NEAR(summary["result"]["response_s"]["mean"], 25.2, 1e-3);
  EXPECT_THAT(workspace.read("out/requests.csv"),
              AllOf(HasSubstr("900000000000000003,11,ANNA"), HasSubstr("2025-06-20 23:59:00")));
}

}  // namespace
}  // namespace ampflow::test
