#include "traces/export_script.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/log/tables.h"

namespace ampflow::traces {
namespace {

struct Source {
  LogTable table;
  std::string_view file;
  std::string_view dbc;
  std::string_view pdcr;
  std::string_view condition;  // with {from} and {to}, their {days}, and the {requests} of the period
};

constexpr auto kSources = std::to_array<Source>({
    {LogTable::kRequests, "requests", "QryLogV", "DBQLogTbl_Hst", "StartTime >= {from} AND StartTime < {to}"},
    {LogTable::kSteps, "steps", "DBQLStepTbl", "DBQLStepTbl_Hst",
     "QueryID IN (\n  SELECT QueryID {requests})"},
    {LogTable::kUtilities, "utilities", "DBQLUtilityTbl", "DBQLUtilityTbl_Hst",
     "JobStartTime >= {from} AND JobStartTime < {to}"},
    {LogTable::kSummary, "summary", "DBQLSummaryTbl", "DBQLSummaryTbl_Hst",
     "CollectTimeStamp >= {from} AND CollectTimeStamp < {to}"},
    {LogTable::kSawt, "sawt", "ResUsageSawt", "ResUsageSawt_Hst", "TheDate BETWEEN {days}"},
    {LogTable::kSpma, "spma", "ResUsageSpma", "ResUsageSpma_Hst", "TheDate BETWEEN {days}"},
    {LogTable::kSystem, "system", "ResUsageSpma", "ResUsageSpma_Hst",
     "TheDate BETWEEN {days} AND VprocType1 = 'AMP' AND Vproc1 > 0\nHAVING COUNT(*) > 0"},
});

// These are read only where a better column is absent, or where SQL text was joined.
constexpr auto kStandIns =
    std::to_array<std::string_view>({"ElapsedTime", "TotalFirstRespTime", "ReqIOKB", "SQLRowNo"});
// Older releases lack these, and the query is then sent again without them.
constexpr auto kNewerColumns = std::to_array<std::string_view>({"ReqAWTTime", "IterationCount"});

class Script {
 public:
  explicit Script(const ExportChoices& choices) : choices_(choices) {
    if (!choices.period) return;
    const auto timestamp = [](Nanos at_ns) {
      return fmt::format("TIMESTAMP '{}'", WallClock(0, at_ns).to_second());
    };
    const auto date = [](Nanos at_ns) { return fmt::format("DATE '{}'", WallClock(0, at_ns).date()); };
    from_ = timestamp(choices.period->from_ns);
    to_ = timestamp(choices.period->to_ns);
    first_day_ = date(choices.period->from_ns);
    last_day_ = date(choices.period->to_ns - 1);
  }

  [[nodiscard]] std::string sql() const {
    std::string text = fmt::format("/* Save each result in one folder. An older release may lack {}. */\n",
                                   fmt::join(kNewerColumns, " and "));
    for (const Source& source : kSources)
      text += fmt::format("\n/* {}.csv */\n{}", source.file, query(source));
    return text;
  }

  [[nodiscard]] std::string bteq() const {
    std::string text =
        "/* Start `bteq -c UTF8` in an empty folder, log on, and enter .RUN FILE = and this file's name.\n"
        "   It only reads, and exports no SQL text. A table that cannot be read leaves an empty file. */\n"
        ".SET WIDTH 65531\n.SET FORMAT OFF\n.SET TITLEDASHES ON\n.SET SEPARATOR 2\n";
    for (const Source& source : kSources) {
      text += fmt::format("\n.EXPORT REPORT FILE = {}.txt\n{}", source.file, query(source));
      if (source.table == LogTable::kRequests) {
        text += fmt::format(
            ".IF ERRORCODE = 0 THEN .GOTO EXPORTED\n/* Again, for an older release. */\n{}.LABEL EXPORTED\n",
            query(source, kNewerColumns));
      }
      text += ".EXPORT RESET\n";
    }
    return text + "\n.LOGOFF\n.QUIT\n";
  }

 private:
  [[nodiscard]] std::string query(const Source& source,
                                  std::span<const std::string_view> lacking = {}) const {
    return fmt::format("LOCKING ROW FOR ACCESS\nSELECT\n  {}\n{};\n",
                       fmt::join(columns(source.table, lacking), ",\n  "), rows(source));
  }

  [[nodiscard]] std::string rows(const Source& source) const {
    // PDCR's tables are partitioned by the day on which a row was logged, which may be the next.
    const std::string table = choices_.pdcr
                                  ? fmt::format("PDCRINFO.{}\nWHERE LogDate BETWEEN {} AND {} + 1\n  AND",
                                                source.pdcr, first_day_, last_day_)
                                  : fmt::format("DBC.{}\nWHERE", source.dbc);
    const std::string requests = source.table == LogTable::kSteps ? rows(kSources[0]) : "";
    return fmt::format(
        "FROM {} {}", table,
        fmt::format(fmt::runtime(source.condition), fmt::arg("from", from_), fmt::arg("to", to_),
                    fmt::arg("days", first_day_ + " AND " + last_day_), fmt::arg("requests", requests)));
  }

  [[nodiscard]] std::vector<std::string> columns(LogTable table,
                                                 std::span<const std::string_view> lacking) const {
    if (table == LogTable::kSystem)
      return {R"(COUNT(DISTINCT NodeID) AS "Nodes")", R"(HASHAMP() + 1 AS "AMPs")",
              R"(MAX(NCPUs) AS "NCPUs")"};
    std::vector<std::string> names;
    for (const Column& column : log_schema(table)) {
      const auto is_it = [&](std::string_view name) { return equal_ignoring_case(name, column.name); };
      // DBC.QryLogV has the workload's name in place of its number.
      if (std::ranges::any_of(kStandIns, is_it) || std::ranges::any_of(lacking, is_it) ||
          std::ranges::any_of(choices_.without, is_it) ||
          (table == LogTable::kRequests && !choices_.pdcr && is_it("WDID")))
        continue;
      names.push_back(column.type == Column::Type::kDate
                          ? fmt::format("CAST({0} AS DATE FORMAT 'YYYY-MM-DD') AS {0}", column.name)
                          : std::string(column.name));
    }
    // A report pads every column but the last, and this one may be thousands of characters wide.
    std::ranges::stable_partition(names, [](const std::string& name) { return name != "QueryBand"; });
    return names;
  }

  const ExportChoices& choices_;
  std::string from_ = "CAST(CURRENT_DATE - 1 AS TIMESTAMP(0))";
  std::string to_ = "CAST(CURRENT_DATE AS TIMESTAMP(0))";
  std::string first_day_ = "CURRENT_DATE - 1";
  std::string last_day_ = first_day_;
};

void check_optional(const std::string& name) {
  std::vector<std::string> known;
  for (const Schema schema : log_schemas()) {
    for (const Column& column : schema) {
      known.emplace_back(column.name);
      if (equal_ignoring_case(column.name, name) && (column.required || column.name == "FirstRespTime"))
        throw InputError({"--without", "this column is required", excerpt(name), "keep it"});
    }
  }
  if (!equal_ignoring_case(nearest(name, known), name))
    throw InputError(
        {"--without", "no such column is exported", excerpt(name), "the nearest is " + nearest(name, known)});
}

}  // namespace

std::string export_script(const ExportChoices& choices) {
  std::ranges::for_each(choices.without, check_optional);
  const Script script(choices);
  return choices.plain_sql ? script.sql() : script.bteq();
}

}  // namespace ampflow::traces
