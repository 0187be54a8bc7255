#include "core/text.h"
#include "traces/log/rows/cells.h"
#include "traces/log/rows/query_rows.h"
#include "traces/log/tables.h"

// The rows of the step log.
namespace ampflow::traces {
namespace {

using namespace step_column;

// The log does not say which steps move rows, except by the names of FastExport's.
StepKind kind_of(std::string_view name) {
  if (equal_ignoring_case(name, "edt")) return StepKind::kEnd;
  const bool moves_rows = equal_ignoring_case(name, "exphr") || equal_ignoring_case(name, "expvr");
  return moves_rows ? StepKind::kRedistribute : StepKind::kAll;
}

// One with a stray date goes to no time at all, so that the join finds its request to lack a step.
LoggedWork step_of(const Row& row) try {
  constexpr std::int64_t kLevelMax = 1'000'000'000;
  const Nanos from_ns = timestamp_of(row, kStartTime).utc_ns();
  // Until the join, io_mb is a count of I/Os, and target_tables tells parallel steps apart.
  return {.from_ns = from_ns,
          .to_ns = end_after(row, kStopTime, from_ns, "the stop", "StepStartTime"),
          .cpu_ns = row.seconds(kCpuTime),
          .busiest_cpu_ns = row.seconds(kMaxCpuTime),
          .io_mb = static_cast<float>(row.number(kIoCount, 1e20)),
          .amps = static_cast<std::uint16_t>(row.integer(kActiveAmps, 0, limits::kAmps, kEveryAmp)),
          .busiest_amp = amp_number(row, kMaxCpuAmp),
          .level = static_cast<std::uint8_t>(row.integer(kLevel1, 0, kLevelMax)),
          .kind = kind_of(row.raw(kName)),
          .target_tables = static_cast<std::uint8_t>(row.integer(kLevel2, 0, kLevelMax))};
} catch (const StrayDate&) {
  return {.from_ns = -kNever, .to_ns = -kNever};
}

}  // namespace

void QueryRows::read_steps(ByteStream& text, const Header& header, const Spelling& spelling) {
  read_rows(text, header, {.spelling = spelling}, [&](const Row& row) { add_step(row); });
}

void QueryRows::add_step(const Row& row) {
  if (!row.has(kStartTime) || !row.has(kStopTime)) {
    ++counts.skipped[kUnfinishedStep];
    return;
  }
  labels_.clear();
  const std::string_view id = append_id(labels_, row, kQueryId);
  if (id.empty() || id.find("E+") != std::string_view::npos) {
    ++counts.skipped[kOrphanStep];
    return;
  }
  const LoggedWork step = step_of(row);
  const std::uint64_t key = id_key(id);
  steps.add(key, {bytes_of(key), bytes_of(step)});
  ++counts.steps;
}

}  // namespace ampflow::traces
