#include "traces/generator/generator.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/input_error.h"
#include "tests/support/dice.h"
#include "traces/generator/portable_math.h"

namespace ampflow::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using traces::Generator;
using traces::Profile;

constexpr Nanos kHour = 3'600 * kSecond;

Generator generator_of(const std::string& toml, std::uint64_t seed = 1) {
  return {Profile("p.toml", traces::parse_settings(toml, "p.toml")), seed};
}

RequestBatch all_of(Generator generator) {
  RequestBatch all;
  RequestBatch batch;
  const auto source = generator.requests(false);
  for (source->read(batch); !batch.requests.empty(); source->read(batch)) {
    all.requests.insert(all.requests.end(), batch.requests.begin(), batch.requests.end());
    all.steps.insert(all.steps.end(), batch.steps.begin(), batch.steps.end());
  }
  return all;
}

std::vector<Nanos> arrivals(const std::string& toml, std::uint64_t seed = 1) {
  std::vector<Nanos> times;
  for (const Request& request : all_of(generator_of(toml, seed)).requests) {
    if (request.workload == 0) times.push_back(request.at_ns);
  }
  return times;
}

std::string refusal_of(const std::string& toml) {
  try {
    all_of(generator_of(toml));
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

const std::string kClass = "[class.a]\nsteps = ['all']\n";

TEST(PortableMath, AgreesWithTheLibraryToNineDigits) {
  Dice dice(1);
  for (int round = 0; round < 10'000; ++round) {
    const double x = dice.between(-600'000'000, 600'000'000) / dice.pick({1e6, 1e8});
    ASSERT_NEAR(traces::portable_exp(x) / std::exp(x), 1, 1e-9) << x;
    ASSERT_NEAR(traces::portable_log(std::exp(x)), x, 1e-9) << x;
  }
}

TEST(Generator, EvenArrivalsKeepToAWindowThatRunsOverMidnight) {
  const auto at_hour = [](double hour) { return round_nanos(hour * kHour); };
  EXPECT_THAT(
      arrivals("trace.hours = 48\n" + kClass +
               "per_hour = 1\narrivals = 'even'\nfrom_hour = 22\nuntil_hour = 1"),
      ElementsAre(at_hour(0.5), at_hour(22.5), at_hour(23.5), at_hour(24.5), at_hour(46.5), at_hour(47.5)));
}

TEST(Generator, RatesFollowTheShapeOfTheDayAndTheScale) {
  std::array<int, 3> counts{};
  const auto times = arrivals("[trace]\nscale = 2\nday_shape = [1, 0, 3]\n" + kClass + "per_hour = 1000");
  for (const Nanos at_ns : times) ++counts.at(at_ns / (8 * kHour));
  EXPECT_NEAR(counts[0], 16'000, 500);
  EXPECT_EQ(counts[1], 0);
  EXPECT_NEAR(counts[2], 48'000, 900);
}

TEST(Generator, RandomGapsAreExponential) {
  const auto times = arrivals("trace.requests = 50000\n" + kClass + "per_hour = 3600");
  ASSERT_EQ(times.size(), 50'000U);
  int above_mean = 0;
  for (std::size_t i = 1; i < times.size(); ++i) above_mean += times[i] - times[i - 1] > kSecond ? 1 : 0;
  EXPECT_NEAR(above_mean / 50'000.0, 0.3679, 0.01);
}

TEST(Generator, RunTimesHaveTheGivenPercentiles) {
  std::vector<Step> steps =
      all_of(generator_of("trace.requests = 100000\n[class.a]\nsteps = 'single'\nper_hour = 1e6\n"
                          "median_s = 0.5\np99_s = 20\nmax_s = 60"))
          .steps;
  std::ranges::sort(steps, {}, &Step::each_ns);
  EXPECT_NEAR(to_seconds(steps[50'000].each_ns), 0.5, 0.02);
  EXPECT_NEAR(to_seconds(steps[99'000].each_ns), 20, 2);
  EXPECT_EQ(steps.back().each_ns, 60 * kSecond);
}

TEST(Generator, StepsShareTheRunTimeOnTheProfilesSystem) {
  const Generator generator = generator_of(
      "trace.requests = 1\nsystem.nodes = 1\nsystem.amps_per_node = 10\n[class.a]\nper_hour = 1\nmedian_s = "
      "8\n"
      "steps = ['lock', 'all', 'dml']\nshares = [0, 3, 1]\nskew = 25\ntable = 'T'\nlock = 'write'");
  const std::vector<Step> steps = all_of(generator).steps;
  ASSERT_EQ(steps.size(), 3U);
  EXPECT_EQ(steps[0].lock, LockMode::kWrite);
  EXPECT_EQ(generator.names().tables.at(steps[0].table), "T");
  EXPECT_EQ(steps[0].total_ns, 0);
  EXPECT_EQ(steps[1].total_ns, 45 * kSecond);  // 4.5 s on each of ten AMPs, and 6 s on the hot one
  EXPECT_EQ(steps[1].hot_ns, 1'500 * kMillisecond);
  EXPECT_EQ(steps[2].each_ns, 2 * kSecond);
}

TEST(Generator, OnlyTheSeedAndAClassItselfMoveItsRequests) {
  const std::string alone = kClass + "per_hour = 50\n";
  EXPECT_EQ(arrivals(alone), arrivals(alone + "[class.b]\nsteps = ['dml']\nper_hour = 70"));
  EXPECT_NE(arrivals(alone), arrivals(alone, 2));
}

// Users cite a profile and a seed, so no compiler, library or processor may change what they give.
TEST(Generator, ASeedNamesTheSameTraceEverywhere) {
  const RequestBatch all = all_of(generator_of(
      "[class.a]\nsteps = 'dml'\nper_hour = 900\np99_s = 30\nkeys = 99\nday_shape = [1, 2.5, 0.3]", 7));
  std::uint64_t digest = 0;
  for (std::size_t i = 0; i < all.requests.size(); ++i)
    digest = digest * 31 + all.requests[i].at_ns + all.steps[i].each_ns + all.steps[i].place;
  EXPECT_EQ(digest, 7423728001666955287U);
}

TEST(Generator, ManyDaysNeedNoMoreSessionsOrNames) {
  std::vector<traces::Setting> settings = traces::profile_settings("mixed", "");
  const Generator day(Profile("mixed", settings), 1);
  settings.push_back(traces::parse_assignment("--set", "trace.hours=96"));
  const Generator days(Profile("mixed", settings), 1);
  EXPECT_EQ(days.names().tables, day.names().tables);
  EXPECT_EQ(days.names().streams.size(), day.names().streams.size());

  const std::vector<Request> requests = all_of(days).requests;
  EXPECT_TRUE(std::ranges::is_sorted(requests, {}, &Request::at_ns));
  EXPECT_GT(requests.back().at_ns, 95 * kHour);
  std::set<std::uint32_t> sessions;
  for (const Request& request : requests) sessions.insert(request.session);
  sessions.erase(kNoSession);
  EXPECT_EQ(sessions.size(), 96U);
  EXPECT_EQ(*sessions.rbegin(), 95U);
}

TEST(Generator, KeysAreDistinctUnlessTheirNumberIsGiven) {
  const auto distinct_keys = [](const std::string& more) {
    std::set<std::uint32_t> keys;
    for (const Step& step :
         all_of(generator_of("trace.requests = 5000\n[class.a]\nsteps = 'dml'\nper_hour = 1e6\n" + more))
             .steps)
      keys.insert(step.place);
    return keys.size();
  };
  EXPECT_EQ(distinct_keys(""), 5'000U);
  EXPECT_EQ(distinct_keys("keys = 30"), 30U);
}

TEST(Generator, AProfileThatCannotWorkIsRefusedWithItsRemedy) {
  const std::string whole = kClass + "per_hour = 1\n";
  for (const auto& [toml, wanted] : std::vector<std::pair<std::string, std::string>>{
           {whole + "per_huor = 1", "nearest is class.NAME.per_hour"},
           {whole + "cpu = 2", "p.toml, line 4, column 1"},
           {whole + "[class.b]\ncpu = 1", "has no steps"},
           {whole + "shares = [1, 2]", "one for each step"},
           {whole + "p99_s = 0.5", "raise p99_s"},
           {whole + "zipf = 1", "cannot use zipf"},
           {whole + "[awt]\ntotl = 1", "nearest is awt.total"},
           {"[class.a]\nsteps = ['all', 'scan']", "\"scan\""},
           {"[class.a]\nsteps = ['lock']", "give table"},
           {"[class.a]\nsteps = ['group']", "give amps"},
           {"[class.a]\nsteps = ['stream']", "give rows"},
           {"[class.a]\nsteps = ['fastload_end', 'fastload_load']", "phases in order"},
           {"hours = 2", "nearest is trace.hours"},
           {"trace.hours = 2", "gives no requests"},
           {kClass, "gives no requests"},
           {kClass + "per_hour = 3e9", "about 7.2e+10 requests"},
           {kClass + "per_hour = 3e10\nfrom_hour = 23\nuntil_hour = 2", "about 9e+10 requests"},
           {"trace.requests = 1e11\n" + whole, "to 68000000000"},
           {"trace.requests = 1e10\n" + kClass + "per_hour = 1e4", "within 100 years"},
           {whole + "tables = 60000\ntable = '" + std::string(2000, 't') + "'", "more than 64 MB"},
           {"trace.requests = 2000\n" + kClass + "per_hour = 0.002", "within 100 years"}}) {
    EXPECT_THAT(refusal_of(toml), HasSubstr(wanted)) << toml;
  }
}

}  // namespace
}  // namespace ampflow::test
