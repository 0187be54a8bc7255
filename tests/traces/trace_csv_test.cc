#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/limits.h"
#include "tests/support/whole_trace.h"

namespace ampflow::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;
using testing::HasSubstr;

TEST(TraceCsv, ReadsEachColumnInItsUnit) {
  const WholeTrace trace = read_bytes(
      "request,at_s,session,workload,think_s,parse_s,delay_s,kind,each_s,total_s,hot_s,cpu,amp,amps,table,"
      "origin_date\n"
      "q,1.5,s,etl,2,0.003,7,Group,0.25,40,1e-6,12.5%,9,3,orders,1970-02-01\n");
  const auto& [request, steps] = trace.requests.at(0);
  EXPECT_EQ(request.at_ns, 1'500'000'000);
  EXPECT_EQ(request.think_ns, 2'000'000'000);
  EXPECT_EQ(request.parse_ns, 3'000'000);
  EXPECT_EQ(request.delay_ns, 7'000'000'000);
  const Step& step = steps.at(0);
  EXPECT_EQ(step.kind, StepKind::kGroup);
  EXPECT_THAT(std::tie(step.each_ns, step.total_ns, step.hot_ns, step.cpu_ppm, step.place, step.amps),
              FieldsAre(250'000'000, 40'000'000'000, 1'000, 125'000, 9, 3));
  EXPECT_EQ(trace.names.tables.at(step.table), "orders");
  EXPECT_THAT(trace.labels.at(0), ElementsAre("q", "s", "", "", "", "", ""));
  EXPECT_EQ(trace.facts.origin_day, 31);
  EXPECT_DOUBLE_EQ(trace.facts.cpu_s, (3 * 0.25 + 40.000001) / 8);
}

TEST(TraceCsv, SortsRequestsByArrivalAndStepsByNumber) {
  const WholeTrace trace =
      read_bytes("request,at_s,step,rows\nlate,9,2,20\nlate,,1,10\nlate,,2,21\nearly,1\ntie,1\n");
  EXPECT_EQ(trace.labels.at(0)[kQueryIdLabel], "early");
  EXPECT_EQ(trace.labels.at(1)[kQueryIdLabel], "tie");
  const auto step = [](int rows, bool joins) {
    return AllOf(Field(&Step::rows, rows), Field(&Step::joins_previous, joins));
  };
  EXPECT_THAT(trace.requests.at(2).steps, ElementsAre(step(10, false), step(20, false), step(21, true)));
}

TEST(TraceCsv, NamesThatLookTheSameAreTheSame) {
  const WholeTrace trace = read_bytes(
      "request,at_s,workload\n1,0,Café\n2,0,CAFÉ\n3,0,cafe\u0301\n4,0,\uFF43afé\n5,0,cafe\n6,0,\n7,0,'=x\n");
  EXPECT_THAT(trace.names.workloads, ElementsAre("Café", "cafe", "default", "=x"));
}

TEST(TraceCsv, AStreamBecomesAJobNamedByItsRequest) {
  const WholeTrace trace = read_bytes(
      "request,at_s,kind,rows,each_s,cpu,sessions,pack,serialize,keys,zipf,rate\n"
      "plain,5,stream,100,0.02,0.5\n"
      "tuned,0,stream,1000,0.01,1,8,600,Yes,50,1.25,9000\n");
  EXPECT_THAT(trace.names.streams, ElementsAre(FieldsAre("plain", 1, 20, false, 0, 0, 0),
                                               FieldsAre("tuned", 8, 600, true, 50, 1.25, 9000)));
  EXPECT_EQ(trace.requests.at(0).steps.at(0).place, 1);
  EXPECT_DOUBLE_EQ(trace.facts.cpu_s, 11);
}

TEST(TraceCsv, LocksAndLoadsReadTheirOwnColumnsOnly) {
  const WholeTrace trace = read_bytes(
      "request,at_s,kind,table,lock,tables,sessions\n"
      "m,0,lock,t,WRITE,many,many\nm,,multiload_acquire,t,x,3,many\nm,,multiload_apply,t,,3\nm,,multiload_"
      "apply\n"
      "parsed,1,none\n");
  const std::vector<Step>& steps = trace.requests.at(0).steps;
  EXPECT_EQ(steps.at(0).lock, LockMode::kWrite);
  EXPECT_EQ(steps.at(2).target_tables, 3);
  EXPECT_EQ(steps.at(3).target_tables, 1);
  EXPECT_TRUE(trace.requests.at(1).steps.empty());
}

TEST(TraceCsv, AFaultIsNamedWithItsLineAndColumn) {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"kind\na,0,scan", "line 2, column 3 (kind): this is not one of"},
      {"kind\na,,all", "line 2, column 2 (at_s): the request has no arrival time"},
      {"kind\n,0,all", "line 2, column 1 (request): the row has no request id"},
      {"kind\na,0\nb,1\na,2", "line 4, column 1 (request): this request began on line 2"},
      {"each_s\na,0,-1", "line 2, column 3 (each_s): cannot read this as seconds"},
      {"cpu\na,0,50", "line 2, column 3 (cpu): cannot use this number"},
      {"each_ms\na,0,5", "line 1, column 3 (each_ms): a trace has no such column"},
      {"amp,key\na,0,1,2", "line 2, column 4 (key): the row has both"},
      {"kind\na,0,all\na,,group\nb,1", "line 3: a group step has no size"},
      {"kind,table,lock\na,0,lock,,read", "line 2, column 4 (table): a lock step has no table"},
      {"kind,table,lock\na,0,lock,t,none", "line 2, column 5 (lock): a lock step has no mode"},
      {"kind,tables\na,0,multiload_apply,6", "line 2, column 4 (tables): cannot use this number"},
      {"kind,rows\na,0,stream,0", "line 2, column 4 (rows): a stream has no rows"},
      {"kind,rows,pack\na,0,stream,5,2431", "line 2, column 5 (pack): cannot use this number"},
      {"kind,rows,serialize\na,0,stream,5,maybe", "line 2, column 5 (serialize): this is not one of"},
      {"kind,rows,zipf\na,0,stream,5,1", "line 2, column 5 (zipf): zipf needs"},
      {"kind,rows\na,0,all\na,,stream,5", "line 3, column 3 (kind): a stream must be the only step"},
      {"kind\na,0,fastload_load\na,,multiload_apply",
       "line 3, column 3 (kind): the request has phases of two"},
      {"kind\na,0,fastload_end\na,,fastload_load",
       "line 3, column 3 (kind): a load's first phase comes after"},
      {"kind,step\na,0,fastload_load,1\na,,all,1",
       "line 3, column 4 (step): a load's phase cannot run in parallel"},
      {"kind\na,0,none\na,,all", "line 3, column 3 (kind): a row of kind none"},
      {"kind,each_s\na,0,None,5", "line 2, column 3 (kind): a row of kind none cannot have a demand"},
      {"origin_date\na,0,2025-06-20\nb,0,2025-06-21", "line 3, column 3 (origin_date): an earlier row"},
      {"each_s\na,1,2\nb,3,4\nTotal,4,6",
       "line 4, column 1 (request): the last row looks like a row of totals"}};
  for (const auto& [rest, message] : faults)
    EXPECT_THAT(refusal_of("request,at_s," + rest + "\n"),
                AllOf(HasSubstr("input, " + message), HasSubstr("fix:")));
}

TEST(TraceCsv, AColumnOfTheUsersOwnIsIgnoredWithANote) {
  EXPECT_THAT(read_bytes("request,at_s,date\na,0,Monday\n").facts.notes, Contains(HasSubstr("\"date\"")));
}

TEST(TraceCsv, StepsAndWorkloadsHaveLimits) {
  std::string steps = "request,at_s\n";
  for (std::size_t step = 0; step < limits::kStepsPerRequest; ++step) steps += "a,0\n";
  EXPECT_EQ(refusal_of(steps), "");
  EXPECT_THAT(refusal_of(steps + "a,0\n"), HasSubstr("more than 65535 steps"));

  std::string workloads = "request,at_s,workload\n";
  for (std::size_t name = 0; name < limits::kWorkloads; ++name)
    workloads += fmt::format("{0},0,w{0}\n", name);
  EXPECT_EQ(refusal_of(workloads), "");
  EXPECT_THAT(refusal_of(workloads + "last,0,more\n"), HasSubstr("more than 4096 different names"));
}

TEST(TraceCsv, NamesHaveALimitTogether) {
  std::string text = "request,at_s,kind,rows,table\n";
  const std::string tail(limits::kNameBytes - 5, 'x');
  for (int row = 1000; row < 1000 + 1024; ++row) text += fmt::format("{0}{1},0,stream,1,{0}{1}\n", row, tail);
  EXPECT_THAT(refusal_of(text), AllOf(HasSubstr("line 1025"), HasSubstr("more than 64 MB")));
}

TEST(TraceCsv, WhatPandasWritesForNothingIsEmpty) {
  const WholeTrace trace =
      read_bytes("request,at_s,session,workload,table,each_s,amp\na,0,NaN,None,nan,NaN,<NA>\n");
  EXPECT_EQ(trace.requests.at(0).request.session, kNoSession);
  EXPECT_THAT(trace.names.workloads, ElementsAre("default"));
  EXPECT_THAT(trace.requests.at(0).steps,
              ElementsAre(AllOf(Field(&Step::table, 0), Field(&Step::each_ns, 0))));
}

}  // namespace
}  // namespace ampflow::test
