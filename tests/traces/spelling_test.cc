#include <gtest/gtest.h>

#include "core/limits.h"
#include "tests/support/dice.h"
#include "traces/text/numbers.h"
#include "traces/text/row.h"
#include "traces/text/timestamps.h"

namespace ampflow::traces {
namespace {

using enum DecimalMark;

TEST(Numbers, ReadAsSpreadsheetsWriteThem) {
  for (const char* text : {"1234.5", "1,234.5", "1 234.5", "1'234.5", "+1234.50", "1.2345E3",
                           "1.23450000000000E 003", "123450%"})
    EXPECT_EQ(parse_number(text, kPoint), 1234.5) << text;
  for (const char* text : {"1234,5", "1.234,5", "1\u00a0234,5", "1,2345e+3"})
    EXPECT_EQ(parse_number(text, kComma), 1234.5) << text;
}

TEST(Numbers, AreWholeAndFiniteOrNothing) {
  for (const char* text :
       {"", "%", "-", "nan", "inf", "1e999", "12 s", "1,23", "1,2345", "0,123", "1.2.3", "0x10"})
    EXPECT_EQ(parse_number(text, kPoint), std::nullopt) << text;
}

TEST(Numbers, IntegersKeepEveryDigit) {
  EXPECT_EQ(parse_integer("900,000,000,000,000,001", kPoint), 900'000'000'000'000'001);
  EXPECT_EQ(parse_integer("4.0", kPoint), 4);
  EXPECT_EQ(parse_integer("1E6", kPoint), 1'000'000);
  EXPECT_EQ(parse_integer("4.5", kPoint), std::nullopt);
  EXPECT_EQ(parse_integer("9.0E+17", kPoint), std::nullopt) << "its last digits are lost";
}

TEST(Numbers, SecondsAreExactEvenAsUnixTimes) {
  EXPECT_EQ(parse_seconds("0.000000001", kPoint, limits::kArrivalNs), 1);
  EXPECT_EQ(parse_seconds("1750000000.123456789", kPoint, limits::kArrivalNs), 1'750'000'000'123'456'789);
  EXPECT_EQ(parse_seconds("1750000000,999999999", kComma, limits::kArrivalNs), 1'750'000'000'999'999'999);
  EXPECT_EQ(parse_seconds("-1", kPoint, kDay), std::nullopt);
  EXPECT_EQ(parse_seconds("86400.5", kPoint, kDay), std::nullopt);
}

std::optional<Nanos> utc_ns(std::string_view text, DateOrder order = DateOrder::kUnknown) {
  const std::optional<Timestamp> stamp = parse_timestamp(text, order);
  return stamp ? std::optional(stamp->utc_ns()) : std::nullopt;
}

TEST(Timestamps, ManySpellingsAreOneInstant) {
  // The Unix time 1,000,000,000 is 2001-09-09 01:46:40 UTC, and this is ten days and twelve hours later.
  constexpr Nanos kInstantNs = (1'000'000'000 + 10 * 86'400 + 12 * 3'600) * kSecond + 250 * kMillisecond;
  for (const char* text : {"2001-09-19 13:46:40.25", "2001/09/19 13:46:40.250000", "2001-09-19T13:46:40.25Z",
                           "2001-09-19 08:46:40.25-05:00", "2001-09-19 19:16:40.25+0530",
                           "9/19/2001 1:46:40.25 PM", "19/09/2001 13:46:40.25", "19.09.2001 13:46:40,25",
                           "19-Sep-2001 13:46:40.25", "September 19, 2001 13:46:40.25"}) {
    EXPECT_EQ(utc_ns(text), kInstantNs) << text;
  }
}

// A T in place of the blank takes the general way.
TEST(Timestamps, TheUsualLayoutReadsAsAnyOther) {
  const std::string usual = "2024-02-29 23:59:58.123456";
  for (std::size_t at = 0; at < usual.size(); ++at) {
    for (const char slip : std::string_view("0369/:-. x")) {
      if (at == 10) continue;
      std::string text = usual;
      text[at] = slip;
      for (const std::size_t size : {19, 20, 22, 26}) {
        std::string general = text.substr(0, size);
        general[10] = 'T';
        EXPECT_EQ(utc_ns(text.substr(0, size)), utc_ns(general)) << general;
      }
    }
  }
}

TEST(Timestamps, ADateAndATimeMayStandAlone) {
  for (const char* text : {"1970-01-14", "1970/01/14", "1/14/1970", "14.01.1970", "1/14/1970 12:00:00 AM"})
    EXPECT_EQ(parse_date(text, DateOrder::kUnknown), 13 * kDay) << text;
  EXPECT_EQ(parse_date("26/03/14", DateOrder::kDayFirst), std::nullopt);

  const std::array columns = {Column{"TheTime"}};
  Header header;
  header.schema = columns;
  const Spelling spelling;
  Row row(header, spelling);
  for (const char* text :
       {"01:10:05", "1:10:05 AM", "11005", "011005", "11,005.00", "1.10050000000000E 004"}) {
    row.set(0, text);
    EXPECT_EQ(row.time_of_day(0), 4205 * kSecond) << text;
  }
}

TEST(Numbers, ARowReadsShortOnesAsTheGeneralParserDoes) {
  const std::array columns = {Column{"x"}};
  Header header;
  header.schema = columns;
  const Spelling spelling{.decimal_mark = DecimalMark::kPoint};
  Row row(header, spelling);
  test::Dice dice(1);
  const auto digits = [&](int count) {
    std::string text(count, '0');
    for (char& digit : text) digit = static_cast<char>(dice.between<int>('0', '9'));
    return text;
  };
  for (int trial = 0; trial < 20'000; ++trial) {
    const std::string whole = digits(dice.between(1, 9));
    const std::string text = whole + "." + digits(dice.between(0, 9));
    row.set(0, text);
    ASSERT_EQ(row.number(0, 1e9), std::stod(text)) << text;
    ASSERT_EQ(row.seconds(0, limits::kArrivalNs),
              parse_seconds(text, DecimalMark::kPoint, limits::kArrivalNs))
        << text;
    row.set(0, whole);
    ASSERT_EQ(row.integer(0, 0, 1'000'000'000), std::stoll(whole));
  }
}

TEST(Timestamps, TwelveIsMidnightOrNoon) {
  EXPECT_EQ(utc_ns("1970-01-02 12:00:00 AM"), kDay);
  EXPECT_EQ(utc_ns("1970-01-02 12:00:00 PM"), kDay + kDay / 2);
}

TEST(Timestamps, ADateThatReadsTwoWaysNeedsItsOrder) {
  EXPECT_EQ(utc_ns("01/02/1970 00:00:00"), std::nullopt);
  EXPECT_EQ(utc_ns("01/02/1970 00:00:00", DateOrder::kMonthFirst), kDay);
  EXPECT_EQ(utc_ns("01/02/1970 00:00:00", DateOrder::kDayFirst), 31 * kDay);
}

TEST(Timestamps, ImpossibleOrPartialOnesDoNotRead) {
  for (const char* text :
       {"2025-02-29 00:00:00", "2025-06-20 24:00:00", "2025-06-20 10:15", "58:05.3", "45828.99",
        "1969-12-31 23:59:59", "2100-01-01 00:00:00", "25-06-20 10:15:00", "2025-06-20 10:15:00 EST"}) {
    EXPECT_EQ(utc_ns(text), std::nullopt) << text;
  }
}

TEST(Timestamps, AFarYearIsToldFromWhatIsNoDate) {
  for (const char* text : {"1969-12-31 23:59:59", "0001-01-01", "12/31/9999 00:00:00", "01-Jan-1900"})
    EXPECT_TRUE(has_far_year(text)) << text;
  for (const char* text : {"2025-02-29 00:00:00", "45828.99", "1750000000", "58:05.3", ""})
    EXPECT_FALSE(has_far_year(text)) << text;
}

}  // namespace
}  // namespace ampflow::traces
